{% snapshot flights_boundary_history %}
{{ quartiles.boundary_history(flights(), ref('flights_boundaries')) }}
{% endsnapshot %}

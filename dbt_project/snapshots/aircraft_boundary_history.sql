{% snapshot aircraft_boundary_history %}
{{ quartiles.boundary_history(aircraft(), ref('aircraft_boundaries')) }}
{% endsnapshot %}

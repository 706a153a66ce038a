{% macro flights() %}
  {{ return({
    'name': 'flights',
    'relation': ref('departures'),
    'attributes': ['dep_delay', 'arr_delay', 'air_time', 'distance'],
    'time': 'flight_date',
    'every': 'day',
    'slices': ['carrier', 'origin'],
  }) }}
{% endmacro %}

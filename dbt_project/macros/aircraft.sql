{% macro aircraft() %}
  {{ return({
    'name': 'aircraft',
    'relation': ref('aircraft_activity'),
    'attributes': [{'column': 'recency', 'low_is_good': true}, 'frequency', 'miles'],
    'key': 'tailnum',
  }) }}
{% endmacro %}

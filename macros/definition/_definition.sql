{# Check a user's definition and fill in its defaults. It sends no query, so mistakes surface as dbt parses. #}
{% macro _definition(given, stateless=false) %}
  {%- if model.name == '_definition' -%}
    {#- Only the Python package of release 0.1.0 calls this macro directly. It has no check of its own. -#}
    {%- do quartiles._refuse('the project has the dbt package quartiles ' ~ quartiles._release()
      ~ ', and this command is 0.1.0. Upgrade the Python package') -%}
  {%- endif -%}
  {%- set defaults = {
    'name': none, 'relation': none, 'attributes': [], 'key': none, 'time': none, 'every': 'day', 'group_by': [],
    'min_group_rows': 20, 'fit_batches': 90, 'lookback': 7, 'delay_minutes': 0, 'rare_share': 0.001,
    'columns': none, 'bins': false, 'outlier_score': false, 'segments': {}, 'monitor': {},
    'slices': [], 'time_zone': 'UTC', 'holidays': [], 'week_start': 'monday',
  } -%}
  {%- do quartiles._check_keys(given, defaults, 'the definition') -%}
  {%- set definition = dict(defaults, **given) -%}

  {%- if not stateless and not modules.re.fullmatch('[a-z][a-z0-9_]{0,29}', (definition.name or '') | string) -%}
    {%- do quartiles._refuse("the definition needs a 'name' of up to 30 lower-case letters, digits and underscores") -%}
  {%- elif definition.relation is none -%}
    {%- do quartiles._refuse("the definition needs a 'relation', such as ref('orders')") -%}
  {%- endif -%}
  {%- do quartiles._check_count('min_group_rows', definition.min_group_rows, 1, 10 ** 9) -%}
  {%- do quartiles._check_share('rare_share', definition.rare_share) -%}
  {%- do quartiles._check_switch('bins', definition.bins) -%}
  {%- do quartiles._check_switch('outlier_score', definition.outlier_score) -%}

  {%- set keys = quartiles._name_list('key', definition.key) -%}
  {%- do definition.update({
    'attributes': quartiles._attributes(definition.attributes),
    'key': keys if keys | length > 1 else keys[0] if keys else none,
    'group_by': quartiles._name_list('group_by', definition.group_by),
    'columns': none if definition.columns is none else quartiles._name_list('columns', definition.columns),
  }) -%}
  {%- do definition.update(quartiles._calendar(definition)) -%}
  {%- do definition.update(quartiles._slices(definition.slices)) -%}
  {%- do definition.update({
    'is_monitored': definition.monitor is not false,
    'monitor': quartiles._monitor_settings(definition),
  }) -%}

  {#- `quartiles merge` writes this macro. -#}
  {%- if 'segments' not in given and not stateless -%}
    {%- do definition.update({'segments': quartiles._optional_macro(definition.name ~ '_named_segments') or {}}) -%}
  {%- endif -%}
  {%- do definition.update({'segments': quartiles._named_segments(definition)}) -%}
  {{ return(definition) }}
{% endmacro %}

{# The dictionary that the project's macro called `name` returns, or none if the project has no such macro.
   It travels as pairs, because dbt 2 sorts the keys of JSON. #}
{% macro _optional_macro(name) %}
  {%- set result = render('{{ tojson(' ~ name ~ '().items() | list) if ' ~ name ~ " is defined else '' }}") -%}
  {{ return(dict(fromjson(result)) if result else none) }}
{% endmacro %}

{# The names of the slices, and the SQL of those that are expressions. #}
{% macro _slices(given) %}
  {%- set slices = {} -%}
  {%- for entry in quartiles._as_list(given) -%}
    {%- set slice = quartiles._column_or_expression(entry, 'slice ' ~ loop.index) -%}
    {%- if slice.name | lower in slices | map('lower') | list -%}
      {%- do quartiles._refuse("the slice '" ~ slice.name ~ "' is given twice. List it once") -%}
    {%- endif -%}
    {%- do slices.update({slice.name: slice.sql}) -%}
  {%- endfor -%}
  {%- do quartiles._check_count("the number of 'slices'", slices | length, 0, 20) -%}
  {{ return({'slices': slices | list, 'slice_sql': slices}) }}
{% endmacro %}

{% macro _monitor_settings(definition) %}
  {%- set monitor = {} if definition.monitor is boolean else definition.monitor -%}
  {%- set switches = ['every_new_cluster', 'every_rare_cluster', 'by_group'] -%}
  {%- do quartiles._check_keys(monitor, ['false_alarm_rate', 'watch'] + switches, "'monitor'") -%}
  {%- for name in switches if name in monitor -%}
    {%- do quartiles._check_switch(name, monitor[name]) -%}
  {%- endfor -%}
  {%- if 'false_alarm_rate' in monitor -%}
    {%- do quartiles._check_share('false_alarm_rate', monitor.false_alarm_rate) -%}
  {%- endif -%}
  {%- if monitor.by_group and not definition.group_by -%}
    {%- do quartiles._refuse("'by_group' needs a 'group_by' in the definition") -%}
  {%- endif -%}

  {%- set watched = [] -%}
  {%- for watch in quartiles._as_list(monitor.get('watch')) -%}
    {%- do quartiles._check_keys(watch, ['pattern', 'max_rows', 'max_share'], "an entry of 'watch'") -%}
    {%- set pattern = quartiles._pattern(definition, watch.get('pattern')) -%}
    {%- if 'max_share' in watch -%}
      {%- do quartiles._check_share('max_share of ' ~ pattern, watch.max_share) -%}
    {%- endif -%}
    {%- if 'max_rows' in watch or 'max_share' not in watch -%}
      {%- do quartiles._check_count('max_rows (or a max_share) of ' ~ pattern, watch.get('max_rows'), 0, 10 ** 15) -%}
    {%- endif -%}
    {%- do watched.append(dict(watch, pattern=pattern)) -%}
  {%- endfor -%}
  {{ return(dict(monitor, watch=watched) if 'watch' in monitor else monitor) }}
{% endmacro %}

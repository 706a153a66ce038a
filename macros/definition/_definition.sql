{# Check a user's definition and fill in its defaults. It sends no query, so mistakes surface as dbt parses. #}
{% macro _definition(given, stateless=false) %}
  {%- set defaults = {
    'name': none, 'relation': none, 'attributes': [], 'key': none, 'time': none, 'every': 'day', 'group_by': [],
    'min_group_rows': 20, 'fit_batches': 90, 'lookback': 7, 'delay_minutes': 0, 'rare_share': 0.001,
    'columns': none, 'bins': false, 'outlier_score': false, 'segments': {}, 'monitor': {},
    'slices': [], 'time_zone': 'UTC', 'holidays': [], 'week_start': 'monday',
  } -%}
  {%- do quartiles._check_keys(given, defaults, 'the definition') -%}
  {%- set definition = dict(defaults, **given) -%}

  {%- if not stateless and not modules.re.fullmatch('[a-z][a-z0-9_]{0,29}', definition.name or '') -%}
    {%- do quartiles._refuse("the definition needs a 'name' of up to 30 lower-case letters, digits and underscores") -%}
  {%- elif definition.relation is none -%}
    {%- do quartiles._refuse("the definition needs a 'relation', such as ref('orders')") -%}
  {%- elif definition.every not in ['hour', 'day', 'week', 'month'] -%}
    {%- do quartiles._refuse("'every' is " ~ definition.every ~ '. Use hour, day, week or month') -%}
  {%- endif -%}
  {%- for key, least in {'min_group_rows': 1, 'fit_batches': 1, 'lookback': 0, 'delay_minutes': 0}.items() -%}
    {%- do quartiles._check_count(key, definition[key], least) -%}
  {%- endfor -%}
  {%- do quartiles._check_share('rare_share', definition.rare_share) -%}

  {%- do definition.update({
    'attributes': quartiles._attributes(definition.attributes),
    'group_by': [definition.group_by] if definition.group_by is string else (definition.group_by or []) | list,
    'every': definition.every if definition.time else none,
  }) -%}
  {%- do quartiles._check_monitor(definition) -%}
  {#- `quartiles merge` writes this macro. -#}
  {%- set merged = context.get(definition.name ~ '_named_segments') if 'segments' not in given -%}
  {%- do definition.update({'segments': merged()}) if merged -%}
  {%- if definition.segments is not mapping -%}
    {%- do quartiles._refuse("'segments' must map names to patterns, as in {'champions': 'Q4Q4F'}") -%}
  {%- endif -%}
  {%- for pattern in definition.segments.values() -%}
    {%- do quartiles._allowed_tokens(definition, pattern) -%}
  {%- endfor -%}
  {{ return(definition) }}
{% endmacro %}

{% macro _check_monitor(definition) %}
  {%- set monitor = definition.monitor -%}
  {%- do quartiles._check_keys(
    monitor, ['false_alarm_rate', 'every_new_cluster', 'every_rare_cluster', 'watch', 'by_group'], "'monitor'") -%}
  {%- if 'false_alarm_rate' in monitor -%}
    {%- do quartiles._check_share('false_alarm_rate', monitor.false_alarm_rate) -%}
  {%- endif -%}
  {%- if monitor.by_group and not definition.group_by -%}
    {%- do quartiles._refuse("'by_group' needs a 'group_by' in the definition") -%}
  {%- endif -%}
  {%- for watch in monitor.get('watch', []) -%}
    {%- do quartiles._check_keys(watch, ['pattern', 'max_rows', 'max_share'], "an entry of 'watch'") -%}
    {%- do quartiles._allowed_tokens(definition, watch.get('pattern')) -%}
    {%- if 'max_share' in watch -%}
      {%- do quartiles._check_share('max_share of ' ~ watch.pattern, watch.max_share) -%}
    {%- endif -%}
    {%- if 'max_rows' in watch or 'max_share' not in watch -%}
      {%- do quartiles._check_count('max_rows (or a max_share) of ' ~ watch.pattern, watch.get('max_rows'), 0) -%}
    {%- endif -%}
  {%- endfor -%}
{% endmacro %}

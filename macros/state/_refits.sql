{# When boundaries are fitted, and on which rows. #}

{# A version that was fitted on fewer rows than this is provisional. #}
{% macro _enough_rows() %}
  {{ return(30) }}
{% endmacro %}

{% macro _is_recluster_asked(definition) %}
  {%- set asked = var('quartiles_recluster', []) -%}
  {{ return(asked is true or definition.name in quartiles._as_list(asked)) }}
{% endmacro %}

{# When a version of `as_of` comes into force: at that time, but later than the `current` one did. #}
{% macro _in_force_from(current, as_of) %}
  {%- set second = modules.datetime.timedelta(seconds=1) -%}
  {{ return([as_of, [current.in_force_from, quartiles._now()] | min + second] | max if current else as_of) }}
{% endmacro %}

{% macro _is_fit_due(definition, current, as_of) %}
  {%- if not current -%}
    {{ return(true) }}
  {%- endif -%}
  {%- set is_wanted = quartiles._is_recluster_asked(definition) or not quartiles._is_cut_alike(definition, current) -%}
  {%- if as_of < current.as_of -%}
    {%- do quartiles._say(definition.name ~ ' is not refitted, because the as-of ' ~ as_of
      ~ ' is earlier than that of version ' ~ current.number ~ ', ' ~ current.as_of) if is_wanted -%}
    {{ return(false) }}
  {%- elif is_wanted or current.rows >= quartiles._enough_rows() or not quartiles._is_building() -%}
    {{ return(is_wanted) }}
  {%- endif -%}
  {%- set period = quartiles._fit_period(definition, as_of) -%}
  {%- set rows = run_query(
    'select count(*) from ' ~ quartiles._source(definition, period.since, period.until))[0][0] -%}
  {{ return(rows >= quartiles._enough_rows()) }}
{% endmacro %}

{# The rows to fit on at `as_of`: for an event table, the complete batches that end with the last one that has rows. #}
{% macro _fit_period(definition, as_of) %}
  {%- if not definition.time -%}
    {{ return({'since': none, 'until': none}) }}
  {%- endif -%}
  {%- set complete = quartiles._complete_until(definition, as_of) -%}
  {%- set latest = quartiles._latest_batch(definition, none, complete) -%}
  {%- if latest is none -%}
    {{ return({'since': none, 'until': complete}) }}
  {%- endif -%}
  {{ return({
    'since': quartiles._batch_start(definition, latest, 1 - definition.fit_batches),
    'until': quartiles._batch_start(definition, latest, 1)}) }}
{% endmacro %}

{# The part of a definition that decides the boundaries, as it is stored with each version. #}
{% macro _definition_text(definition) %}
  {%- set attributes = [] -%}
  {%- for attribute in definition.attributes -%}
    {%- do attributes.append(dict(column=attribute.name, grain=attribute.grain, max_levels=attribute.max_levels,
      low_is_good=attribute.low_is_good, **({'sql': attribute.sql} if attribute.sql else {}))) -%}
  {%- endfor -%}
  {{ return(definition.stored_text or tojson({
    'attributes': attributes,
    'group_by': definition.group_by,
    'min_group_rows': definition.min_group_rows if definition.group_by else none,
  })) }}
{% endmacro %}

{# Whether `version` cuts what `definition` asks for. Words, letter case and the source's address do not matter. #}
{% macro _is_cut_alike(definition, version) %}
  {{ return(quartiles._what_is_cut(quartiles._definition_text(definition))
    == quartiles._what_is_cut(version.definition)) }}
{% endmacro %}

{% macro _what_is_cut(definition_text) %}
  {%- set stored = fromjson(definition_text) -%}
  {%- set cut = [stored.group_by, stored.min_group_rows] -%}
  {%- for attribute in stored.attributes -%}
    {%- do cut.append(
      [attribute.get('sql', '').split() or attribute.column | lower, attribute.grain, attribute.max_levels]) -%}
  {%- endfor -%}
  {{ return(cut) }}
{% endmacro %}

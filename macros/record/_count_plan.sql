{# What this run adds to the record, or none: its `revision`, the `complete_until` that it reaches, and its `counts`,
   one for each version to count. `is_news` says that there is something to store even if no row has changed.

   Besides the version in force, it counts that of each open alert, so that the alert is held to its own thresholds.
   The write of a recluster also counts the version before, so that what the data did meanwhile can be judged. #}
{% macro _count_plan(definition, boundaries, version, journal) %}
  {%- set state = quartiles._record_state(journal) -%}
  {%- set last = state.builds[-1] if state.builds else {} -%}
  {%- set as_of, revision = quartiles._as_of(), last.get('revision', 0) + 1 -%}
  {%- set until = quartiles._complete_until(definition, as_of) if definition.time else as_of -%}
  {%- set complete_until = [until, last.complete_until] | max if last else until -%}
  {%- set shape = quartiles._record_shape(definition, state.accepted) -%}
  {%- set continued = {} -%}
  {%- for build in state.builds if build.build_id.startswith(shape) -%}
    {%- do continued.update({build.version: build}) -%}
  {%- endfor -%}
  {%- if not definition.time and until < complete_until and version.number == last.version -%}
    {#- An entity table has no past to count. -#}
    {{ return(none) }}
  {%- endif -%}

  {%- set counts = [] -%}
  {%- set bridge = [last.version] if last and (last.version in continued or not definition.time) else [] -%}
  {%- set held = state.open | map(attribute='version') | list + [version.number] -%}
  {%- for number in (held + bridge) | unique | sort -%}
    {%- set own = version if number == version.number else quartiles._previous_version(boundaries, version, number) -%}
    {%- if own and definition.time and number not in held and own.rows < quartiles._enough_rows() -%}
      {#- A provisional version is no yardstick for the rows that replace it. -#}
    {%- elif own and number in continued -%}
      {%- do counts.append(dict(quartiles._recount(definition, continued[number], until, state.open), version=own)) -%}
    {%- elif own -%}
      {%- set since = quartiles._record_start(definition, own, state, complete_until) -%}
      {%- do counts.append({
        'version': own, 'build_id': [shape, number, revision] | join('-'), 'is_first': true,
        'counted_from': since, 'since': since, 'until': complete_until}) -%}
    {%- endif -%}
  {%- endfor -%}
  {#- An entity table's state is a new batch if it has changed, and otherwise once a day. -#}
  {%- set has_moved_on = last and (
    complete_until > last.complete_until if definition.time else complete_until.date() > last.complete_until.date()) -%}
  {{ return({
    'revision': revision, 'complete_until': complete_until, 'counts': counts, 'last_size': last.get('size'),
    'is_news': has_moved_on or counts | selectattr('is_first') | list | length > 0}) }}
{% endmacro %}

{# The next count after `build`. It reads the lookback, and every batch of an open alert that a mend or a late load
   would end. If it began during a `restated` alert it holds the fault throughout, so it reads all of its batches. #}
{% macro _recount(definition, build, until, open_alerts) %}
  {%- set count = {'build_id': build.build_id, 'is_first': false, 'counted_from': build.counted_from} -%}
  {%- if not definition.time -%}
    {{ return(dict(count, since=build.complete_until, until=[until, build.complete_until] | max)) }}
  {%- endif -%}
  {%- set anchor = [until, build.complete_until] | min -%}
  {%- set earliest = quartiles._batch_start(definition, anchor, -quartiles._history_batches(definition)) -%}
  {%- set first_revision = build.build_id.rpartition('-')[2] | int -%}
  {%- set starts = [quartiles._batch_start(definition, anchor, -1 - definition.lookback)] -%}
  {%- for alert in open_alerts if alert.since -%}
    {%- set is_throughout = alert.kind == 'restated' and alert.revision < first_revision -%}
    {%- set since = earliest if is_throughout else [alert.since, earliest] | max -%}
    {%- do starts.append(quartiles._batch_start(definition, since)) -%}
  {%- endfor -%}
  {{ return(dict(count, since=[starts | min, build.counted_from] | max, until=until)) }}
{% endmacro %}

{# Where a first count starts: with the history of the next batch to judge, and for a new version with its fit.
   An entity table's count has no start, which tells its builds from an event table's. #}
{% macro _record_start(definition, version, state, until) %}
  {%- if not definition.time -%}
    {{ return(none) }}
  {%- endif -%}
  {%- set is_new = version.number not in state.builds | map(attribute='version') -%}
  {%- set counted = state.builds | map(attribute='complete_until') | list -%}
  {%- set next = [until, state.judged, version.fit_until if is_new] + counted -%}
  {%- set history = quartiles._batch_start(definition, next | select | min, -quartiles._history_batches(definition)) -%}
  {{ return([history, version.fit_from if is_new] | select | min) }}
{% endmacro %}

{# All but the version that decides what a batch's summary holds. When it changes, the history is counted again, since
   the old summaries are no baseline for the new. So it is when a `restated` alert has been accepted.
   The source's address is left out: a deploy can point it at a faulty model, which must be held to the record. #}
{% macro _record_shape(definition, accepted) %}
  {%- set monitor, time = definition.monitor, definition.time_column -%}
  {{ return(local_md5(tojson([
    time.value if time else none, definition.every, definition.time_zone, definition.week_start, definition.key,
    definition.slice_columns | map(attribute='value') | list,
    monitor.get('by_group'), monitor.get('every_new_cluster') or monitor.get('every_rare_cluster'),
    monitor.get('watch', []) | map(attribute='pattern') | map('string') | sort,
    accepted]))[:8]) }}
{% endmacro %}

{# All that the Python layer may ask of the macros. It calls only the two in this file, so any macro that is not listed
   here can change without a look at the Python. #}

{# The Python package works with the macros of its own release alone. #}
{% macro _release() %}
  {{ return('0.2.0') }}
{% endmacro %}

{% macro _from_python(name, arguments) %}
  {%- set offered = {
    'definitions': [
      '_definition', '_with_columns', '_carried_columns', '_column_types', '_is_cut_alike', '_what_is_cut'],
    'times': ['_as_of', '_batch', '_batch_start', '_batch_times', '_complete_until', '_in_utc'],
    'stored tables': [
      '_select', '_insert', '_undo_late_writes', '_no_rows', '_is_ready', '_built_state',
      '_boundaries_table', '_summary_columns', '_journal_entries', '_is_wanted_revision', '_earlier_record'],
    'queries of the source': [
      '_alert_rows', '_cluster_totals', '_marker_numbers', '_proposed_rows', '_recluster_preview', '_sample',
      'invalid_combinations'],
    'init': ['_table_to_segment', '_table_sample', '_is_key'],
    'backfill': ['_backfill_plan', '_backfill_step', '_backfill_finish'],
  } -%}
  {%- for macro in offered.values() | sum(start=[]) if macro.lstrip('_') == name -%}
    {{ return(quartiles[macro](**arguments)) }}
  {%- endfor -%}
  {%- do exceptions.raise_compiler_error('macros/python/interface.sql does not offer ' ~ name ~ ' to Python.') -%}
{% endmacro %}

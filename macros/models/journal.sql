{# All that the Python layer records, appended and never changed: each judged batch with its alerts, and each
   acknowledgement, mute and delivery. One table lets one statement store a verdict whole, on any engine. #}
{% macro journal(definition, boundaries) -%}
  {%- do quartiles._history(definition, 'journal') -%}
{{ quartiles._no_rows('journal') }}
{%- endmacro %}

{# The writes that judge batches or end alerts are numbered by `step`. Of two that start from the same state, and so
   take the same number, only one is stored. #}
{% macro _journal_table() %}
  {{ return({'format': 2, 'key': ['step'], 'columns': {
    'entry': 'text', 'step': 'bigint', 'batch': 'timestamp', 'version': 'bigint', 'revision': 'bigint',
    'row_count': 'bigint', 'note': 'text', 'alert_id': 'text', 'kind': 'text', 'severity': 'text', 'status': 'text',
    'opened': 'timestamp', 'since': 'timestamp', 'group_key': 'text', 'slice_column': 'text', 'slice_value': 'text',
    'region': 'text', 'pattern': 'text', 'label': 'text', 'observed': 'bigint', 'expected': 'double',
    'rows_sql': 'text', 'memory': 'text', 'channel': 'text', 'muted_from': 'timestamp', 'muted_until': 'timestamp',
    'recorded_at': 'timestamp', 'recorded_by': 'text',
  }}) }}
{% endmacro %}

{# A query for new rows of the journal. Each of `entries` maps columns to text. #}
{% macro _journal_entries(entries) -%}
  {%- set used = entries | map('list') | sum(start=[]) | unique | list -%}
  {%- set texts = [] -%}
  {%- for entry in entries -%}
    {%- for name in used -%}
      {%- do texts.append(entry.get(name)) -%}
    {%- endfor -%}
  {%- endfor -%}
  {%- set sql = quartiles._dialect() -%}
select
  {%- for name, type in quartiles._journal_table().columns.items() %}
  cast({{ name if name in used else 'null' }} as {{ sql[type] }}) as {{ name }}{{ ',' if not loop.last }}
  {%- endfor %}
from (
{{ quartiles._inline_rows(used, quartiles._strings(texts) | batch(used | length) | list) }}
) as entries
{%- endmacro %}

{# All that the Python layer records, appended and never changed: each judged batch with its alerts, and each
   acknowledgement, mute and delivery. One table lets one statement store a verdict whole, on any engine. #}
{% macro journal(definition, boundaries) -%}
  {%- do quartiles._node(definition, is_history=true) -%}
  {%- set sql = quartiles._dialect() -%}
{{ quartiles._plan('keep') }}
select
  {%- for name, type in quartiles._journal_columns().items() %}
  cast(null as {{ sql[type] }}) as {{ name }}{{ ',' if not loop.last }}
  {%- endfor %}
from {{ boundaries }}
where 1 = 0
{%- endmacro %}

{% macro _journal_columns() %}
  {{ return({
    'entry': 'text', 'batch': 'timestamp', 'version': 'bigint', 'row_count': 'bigint', 'note': 'text',
    'alert_id': 'text', 'kind': 'text', 'severity': 'text', 'status': 'text', 'opened': 'timestamp',
    'group_key': 'text', 'region': 'text', 'pattern': 'text', 'label': 'text', 'observed': 'bigint', 'expected': 'double',
    'rows_sql': 'text', 'memory': 'text', 'channel': 'text', 'recorded_at': 'timestamp', 'muted_until': 'timestamp',
    'muted_from': 'timestamp', 'slice': 'text', 'recorded_by': 'text',
  }) }}
{% endmacro %}

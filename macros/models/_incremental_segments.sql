{# `segments` as an incremental model, which keeps the rows that its source drops. #}

{# Without a `unique_key` of the user's, rows are replaced by the entity's key, or a batch at a time. dbt ignores
   these settings unless the model is incremental. #}
{% macro _default_unique_key(definition) %}
  {%- set strategy = quartiles._dialect().upsert_strategy -%}
  {%- set key = definition.key if not definition.time else quartiles._batch_key() if strategy == 'delete+insert' -%}
  {%- if key and not quartiles._config_so_far().get('unique_key') -%}
    {{ config(unique_key=key, incremental_strategy=strategy) }}
  {%- endif -%}
{%- endmacro %}

{# A null would match nothing, and rows with no time would then be added again in every run. #}
{% macro _batch_key() %}
  {{ return('coalesce(batch, ' ~ quartiles._timestamp(modules.datetime.datetime.min) ~ ')') }}
{% endmacro %}

{# The source, and with it the kept rows that this run must write again: those of an older version, to be tagged anew,
   and those of a batch that the source holds only the end of. #}
{% macro _with_kept_rows(definition, version) -%}
  {%- set key, stored = config.get('unique_key'), quartiles._column_names(this) -%}
  {%- set names = definition.source_columns | map(attribute='name') | list -%}
  {%- set present, kept = [], [] -%}
  {%- for name in names -%}
    {%- set is_renamed = 'source_' ~ name | lower in stored and 'source_' ~ name | lower not in names | map('lower') -%}
    {%- do present.append(quartiles._quote(name)) -%}
    {%- do kept.append('source.' ~ quartiles._quote('source_' ~ name if is_renamed else name)
      if name | lower in stored else 'null') -%}
  {%- endfor -%}
  {%- if not key -%}
    {%- do quartiles._refuse(this.identifier ~ ' is incremental, and needs a unique_key on this engine') -%}
  {%- elif definition.columns is not none -%}
    {%- do quartiles._refuse(this.identifier
      ~ " is incremental, and must carry every column to tag its kept rows again. Remove 'columns'") -%}
  {%- endif -%}
(
  select {{ present | join(', ') }} from {{ definition.relation }}
  union all
  select {{ kept | join(', ') }}
  from {{ this }} as source
  {%- if key == quartiles._batch_key() %}
  cross join (
    select min({{ definition.time_column.value }}) as first_time, min({{ quartiles._batch(definition) }}) as first_batch
    from {{ quartiles._source(definition) }}
  ) as source_start
  left join (
    select distinct {{ quartiles._batch(definition) }} as present_batch from {{ quartiles._source(definition) }}
  ) as source_batches on present_batch = source.batch
  where (source.version <> {{ version.number }} and source.batch is not null and present_batch is null)
    or (source.batch = source_start.first_batch and {{ definition.time_column.value }} < first_time)
  {%- else %}
  where source.version <> {{ version.number }} and not exists (
    select 1 from (select * from {{ definition.relation }}) as present
    where {% for name in ([key] if key is string else key) -%}
      {{ ' and ' if not loop.first }}present.{{ name }} = source.{{ name }}
    {%- endfor %}
  )
  {%- endif %}
) as present_and_kept
{%- endmacro %}

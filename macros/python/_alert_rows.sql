{# For each request, a query that selects some rows from the source by literal values, under the version `number`.
   `relation` is what the queries name in place of the source. A request holds:
     periods     pairs of a first batch (or none) and a last one; an entity table has only its present rows
     group       a group's key, or none
     where       a slice's column and value, or none
     regions     each one maps names of attributes to bands; the rows lie in one of them
     condition   in place of the regions: what `_meets` takes, on the `attributes` named; or `repeated` #}
{% macro _alert_rows(given, boundaries, number, requests, relation=none) %}
  {%- set definition = quartiles._with_columns(quartiles._definition(given)) -%}
  {%- do definition.update({'relation': relation} if relation else {}) -%}
  {%- set cuts = quartiles._literals_of_groups(definition, boundaries, number, may_join=not relation) -%}
  {%- set queries, known = [], {} -%}
  {%- for request in requests -%}
    {%- set period, key = request.periods | string, dict(request, periods=none) | string -%}
    {%- if period not in known -%}
      {%- do known.update({period: [quartiles._in_batches(definition, request.periods)]}) -%}
    {%- endif -%}
    {%- if key not in known -%}
      {%- do known.update({key: quartiles._in_selection(definition, cuts, request)}) -%}
    {%- endif -%}
    {%- set filter = (known[period] + known[key]) | select | join('\n  and ') -%}
    {%- set rows = 'from ' ~ definition.relation ~ ' as source' ~ ('\n' ~ cuts.all.joins if cuts.all.joins)
      ~ ('\nwhere ' ~ filter if filter) -%}
    {%- if request.get('condition') == 'repeated' -%}
      {%- set identity = quartiles._row_identity(definition).values() | join(',\n  ') -%}
      {%- do queries.append('select * from (\nselect source.*, row_number() over (partition by\n  ' ~ identity
        ~ '\n  order by ' ~ definition.attributes[0].value ~ ') as copy_number\n' ~ rows
        ~ '\n) as copies\nwhere copy_number > 1') -%}
    {%- else -%}
      {%- do queries.append('select source.* ' ~ rows) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(queries) }}
{% endmacro %}

{# The cuts of each group, and of `all`. With hundreds of groups the literals would bury a query, so then there is
   only `all`, which joins the stored boundaries. #}
{% macro _literals_of_groups(definition, boundaries, number, may_join) %}
  {%- set count = 'select count(distinct group_key) from ' ~ boundaries ~ ' where version = ' ~ number -%}
  {%- if definition.group_by and may_join and run_query(count)[0][0] > 200 -%}
    {{ return({'all': quartiles._cuts(definition, boundaries, quartiles._stored_version(boundaries, number))}) }}
  {%- endif -%}
  {%- set bins = quartiles._stored_version(boundaries, number, all_groups=true).bins -%}
  {%- set groups, cuts = dict(bins | groupby('group_key', case_sensitive=true)), {} -%}
  {%- for key, own in groups.items() -%}
    {%- set numbers = own | map(attribute='attribute_number') | list -%}
    {%- set pooled = groups.all | rejectattr('attribute_number', 'in', numbers) -%}
    {%- do cuts.update({key: quartiles._literal_cuts(definition, number, own + pooled | list)}) -%}
  {%- endfor -%}
  {{ return(cuts) }}
{% endmacro %}

{% macro _in_batches(definition, periods) %}
  {%- set conditions = [] -%}
  {%- for first, last in periods if definition.time -%}
    {%- do conditions.append(quartiles._in_period(definition, first, quartiles._batch_start(definition, last, 1))) -%}
    {%- do conditions.append(definition.time_column.value ~ ' is null') if first is none -%}
  {%- endfor -%}
  {{ return(quartiles._any_of(conditions)) }}
{% endmacro %}

{% macro _any_of(conditions) %}
  {{ return('(' ~ conditions | join('\n    or ') ~ ')' if conditions | length > 1 else conditions | join) }}
{% endmacro %}

{# A list of conditions for all that a request asks but its batches. #}
{% macro _in_selection(definition, cuts, request) %}
  {%- set conditions = [definition.group_key ~ ' = ' ~ quartiles._string(request.group) if request.group] -%}
  {%- for column in definition.slice_columns if request.where and column.name == request.where[0] -%}
    {%- set value = request.where[1] -%}
    {%- do conditions.append(column.text ~ (' is null' if value is none else ' = ' ~ quartiles._string(value))) -%}
  {%- endfor -%}
  {%- set own = quartiles._in_regions(definition, cuts.get(request.group, cuts.all), request) -%}
  {%- set branches = [] -%}
  {%- for key in cuts if key != 'all' and not request.group -%}
    {%- set other = quartiles._in_regions(definition, cuts[key], request) -%}
    {%- do branches.append('\n    when ' ~ quartiles._string(key) ~ ' then ' ~ other) if other != own -%}
  {%- endfor -%}
  {%- set by_group = 'case ' ~ definition.group_key ~ branches | join ~ '\n    else ' ~ own ~ '\n  end' -%}
  {{ return(conditions + [by_group if branches else own]) }}
{% endmacro %}

{% macro _in_regions(definition, cuts, request) %}
  {%- set conditions, attributes = [], [] -%}
  {%- for name in request.get('attributes', []) -%}
    {%- do attributes.extend(definition.attributes | selectattr('name', '==', name)) -%}
  {%- endfor -%}
  {%- if attributes -%}
    {{ return(quartiles._meets(request.condition, attributes, cuts.attributes[attributes[0].number - 1])) }}
  {%- endif -%}
  {%- for spans in request.regions if spans and not request.get('condition') -%}
    {%- do conditions.append(quartiles._in_region(definition, cuts, spans)) -%}
  {%- endfor -%}
  {{ return(quartiles._any_of(conditions)) }}
{% endmacro %}

{% macro _in_region(definition, cuts, spans) %}
  {%- set conditions = [] -%}
  {%- for attribute in definition.attributes if attribute.name in spans -%}
    {%- set bands, own = spans[attribute.name] | list, cuts.attributes[attribute.number - 1] -%}
    {%- set may_be_nan = attribute.kind in ['float', 'decimal'] -%}
    {%- set is_range = bands[0] > 0 and bands[-1] - bands[0] + 1 == bands | length -%}
    {%- if attribute.bins and is_range and 'null' not in own.edges -%}
      {%- do conditions.append(attribute.value ~ ' > ' ~ own.edges[bands[0] - 2]) if bands[0] > 1 -%}
      {%- if bands[-1] <= own.edges | length -%}
        {%- do conditions.append(attribute.value ~ ' <= ' ~ own.edges[bands[-1] - 1]) -%}
      {%- elif bands[0] == 1 or may_be_nan -%}
        {%- do conditions.append(attribute.is_present) -%}
      {%- endif -%}
    {%- elif bands == [0] -%}
      {%- do conditions.append(
        'not coalesce(' ~ attribute.is_present ~ ', false)' if may_be_nan else attribute.value ~ ' is null') -%}
    {%- elif not attribute.bins and bands | length == 1 and bands[0] in range(2, own.levels | length + 2) -%}
      {%- do conditions.append(attribute.text ~ ' = ' ~ own.levels[bands[0] - 2]) -%}
    {%- else -%}
      {%- do conditions.append(quartiles._band(attribute, own) ~ ' in (' ~ bands | join(', ') ~ ')') -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(conditions | join('\n  and ') or 'true') }}
{% endmacro %}

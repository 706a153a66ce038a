{% macro _attributes(given) %}
  {%- if given is string or given is mapping or given is not iterable or not given -%}
    {%- do quartiles._refuse("'attributes' must be a list of columns, such as ['amount', 'items:half']") -%}
  {%- endif -%}
  {%- set attributes = [] -%}
  {%- set grid = namespace(cells=1) -%}
  {%- for entry in given -%}
    {%- set attribute = quartiles._attribute(entry, loop.index) -%}
    {%- if attribute.name | lower in attributes | map(attribute='name') | map('lower') | list -%}
      {%- do quartiles._refuse("the attribute '" ~ attribute.name ~ "' is given twice. List it once") -%}
    {%- endif -%}
    {%- set grid.cells = grid.cells * (attribute.bins or attribute.max_levels + 1) -%}
    {%- if grid.cells > 4 ** 12 -%}
      {%- do quartiles._refuse(
        "with the attribute '" ~ attribute.name ~ "' the grid has " ~ '{:,}'.format(grid.cells)
        ~ ' cells, over the limit of ' ~ '{:,}'.format(4 ** 12)
        ~ ' (12 attributes at quartiles). Drop an attribute, or use a coarser grain such as half') -%}
    {%- endif -%}
    {%- do attributes.append(attribute) -%}
  {%- endfor -%}
  {{ return(attributes) }}
{% endmacro %}

{# An attribute is 'column', 'column:grain', or a dictionary. `bins` is 0 for a category. #}
{% macro _attribute(entry, number) %}
  {%- if entry is string -%}
    {%- set column, colon, grain = entry.rpartition(':') -%}
    {%- set entry = {'column': column, 'grain': grain} if colon else {'column': entry} -%}
  {%- endif -%}
  {%- set named = quartiles._column_or_expression(
    entry, 'attribute ' ~ number, ['grain', 'max_levels', 'low_is_good']) -%}
  {%- do quartiles._check_switch('low_is_good', entry.get('low_is_good')) -%}

  {%- set grain = entry.get('grain', 'quartile') | string | trim -%}
  {%- set named_grains = {'half': 2, 'quartile': 4, 'decile': 10, 'category': 0} -%}
  {%- set bins = named_grains.get(grain, grain | int(-1) if grain.isdigit() else -1) -%}
  {%- if grain != 'category' and (bins < 2 or bins > 10) -%}
    {%- do quartiles._refuse(
      "the attribute '" ~ named.name ~ "' has the unknown grain '" ~ grain
      ~ "'. Use half, quartile, decile, a number of bins from 2 to 10, or category") -%}
  {%- endif -%}
  {%- set max_levels = none if bins else entry.get('max_levels', 20) -%}
  {%- if not bins -%}
    {%- do quartiles._check_count("max_levels of '" ~ named.name ~ "'", max_levels, 1, 50) -%}
  {%- endif -%}

  {%- set letter = {0: 'C', 2: 'H', 4: 'Q', 10: 'D'}.get(bins, 'B') -%}
  {%- set tokens = [] -%}
  {%- for bin in (range(1, bins + 1) if bins else range(max_levels + 1)) -%}
    {%- do tokens.append(letter ~ bin) -%}
  {%- endfor -%}
  {{ return({
    'number': number,
    'name': named.name,
    'sql': named.sql,
    'grain': {0: 'category', 2: 'half', 4: 'quartile', 10: 'decile'}.get(bins, grain),
    'bins': bins,
    'tokens': tokens,
    'max_levels': max_levels,
    'low_is_good': true if entry.get('low_is_good') else false,
  }) }}
{% endmacro %}

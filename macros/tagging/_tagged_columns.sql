{# The select list of tagged rows: the source's columns, `marker`, what the definition asks for, then `more` (SQL by
   name). A source column that has one of those names keeps its values, with `source_` before its name. #}
{% macro _tagged_columns(definition, cuts, more) %}
  {%- set tokens = quartiles._tokens(definition, cuts) -%}
  {%- set added = {'marker': quartiles._concat(tokens)} -%}
  {%- if definition.segments -%}
    {%- do added.update({'segment': quartiles._segment(definition, tokens)}) -%}
  {%- endif -%}
  {%- do added.update(quartiles._outlier_columns(definition, cuts) if definition.outlier_score else {}) -%}
  {%- do added.update(more) -%}
  {%- set selected = [] -%}
  {%- for name, value in added.items() -%}
    {%- do selected.append(value ~ ' as ' ~ name) -%}
  {%- endfor -%}
  {%- set taken = added | list -%}
  {%- for attribute in definition.attributes if definition.bins -%}
    {%- do selected.append(tokens[loop.index0] ~ ' as ' ~ quartiles._bin_column(attribute)) -%}
    {%- do taken.append(attribute.name | lower ~ '_bin') -%}
  {%- endfor -%}
  {%- set carried = quartiles._carried_columns(definition, taken) -%}
  {#- Where the source's columns are unknown, ours go first: an engine that allows a name twice renames the second. -#}
  {{ return((carried + selected if definition.source_columns else selected + carried) | join(',\n  ')) }}
{% endmacro %}

{% macro _bin_column(attribute) %}
  {%- set name = attribute.name ~ '_bin' -%}
  {{ return(name if modules.re.fullmatch('[a-z_][a-z0-9_]*', name) else quartiles._quote(name)) }}
{% endmacro %}

{% macro _carried_columns(definition, taken) %}
  {%- set all_names = definition.source_columns | map(attribute='name') | list -%}
  {%- if definition.columns is none and not all_names | map('lower') | select('in', taken) | list -%}
    {{ return(['source.*']) }}
  {%- endif -%}
  {%- set used = all_names | map('lower') | list -%}
  {%- set carried = [] -%}
  {%- for name in (all_names if definition.columns is none else definition.columns) -%}
    {%- set column = 'source.' ~ quartiles._column(definition, definition.source_columns, name, 'column').quoted -%}
    {%- set renamed = namespace(name='source_' ~ name) -%}
    {%- for _ in used if renamed.name | lower in used -%}
      {%- set renamed.name = 'source_' ~ renamed.name -%}
    {%- endfor -%}
    {%- do carried.append(column ~ ' as ' ~ quartiles._quote(renamed.name) if name | lower in taken else column) -%}
  {%- endfor -%}
  {{ return(carried) }}
{% endmacro %}

{# The score adds up log(1 + distance outside the box, in box widths) over the ordered attributes. #}
{% macro _outlier_columns(definition, cuts) %}
  {%- set zero = 'cast(0 as ' ~ quartiles._dialect().double ~ ')' -%}
  {%- set ordered = definition.attributes | selectattr('bins') | list -%}
  {%- set terms = [] -%}
  {%- for attribute in ordered -%}
    {%- do terms.append(quartiles._outlier_term(attribute, cuts.attributes[attribute.number - 1].box)) -%}
  {%- endfor -%}
  {%- set largest -%}
  case greatest(
    {{ ([zero] + (terms or [zero])) | join(',\n    ') }}
  )
    when 0 then {{ quartiles._string(none) }}
    {%- for attribute, term in zip(ordered, terms) %}
    when {{ term }} then {{ quartiles._string(attribute.name) }}
    {%- endfor %}
  end
  {%- endset -%}
  {{ return({'outlier_score': terms | join('\n  + ') or zero, 'outlier_attribute': largest}) }}
{% endmacro %}

{% macro _outlier_term(attribute, box) -%}
  {%- set value = 'least(greatest(' ~ quartiles._magnitude(attribute, attribute.value) ~ ', -1e150), 1e150)' -%}
    case
      when {{ attribute.is_present }} then coalesce(
        ln({{ box.spread }} + greatest(
          {{ box.box_low }}
          - {{ value }},
          {{ value }}
          - {{ box.box_high }},
          0
        )) - ln({{ box.spread }}),
        0
      )
      else 0
    end
{%- endmacro %}

{# A pattern as checked text. It may be given by attribute, as in {'spend': 'Q4'}, where the others are `F`. #}
{% macro _pattern(definition, given) %}
  {%- if given is not mapping -%}
    {%- do quartiles._allowed_tokens(definition, given) -%}
    {{ return(given) }}
  {%- endif -%}
  {%- set names = definition.attributes | map(attribute='name') | list -%}
  {%- set tokens = {} -%}
  {%- for name in names -%}
    {%- do tokens.update({name | lower: 'F'}) -%}
  {%- endfor -%}
  {%- for name, token in given.items() -%}
    {%- if name | lower not in tokens -%}
      {%- do quartiles._refuse(
        "a pattern names '" ~ name ~ "', which is not an attribute. Use one of: " ~ names | join(', ')) -%}
    {%- elif quartiles._split_pattern(token) | length > 1 -%}
      {%- do quartiles._refuse("a pattern gives '" ~ name ~ "' the tokens " ~ token ~ '. Give one, such as Q2-3') -%}
    {%- endif -%}
    {%- do tokens.update({name | lower: token}) -%}
  {%- endfor -%}
  {%- set pattern = tokens.values() | join -%}
  {%- do quartiles._allowed_tokens(definition, pattern) -%}
  {{ return(pattern) }}
{% endmacro %}

{% macro _split_pattern(pattern) %}
  {%- set tokens = modules.re.findall('[QDB][0-9]+(?:-[0-9]+)?|C[0-9]+(?:[+][0-9]+)*|H[12]|F|X', pattern | string) -%}
  {%- if pattern is not string or not tokens or tokens | join != pattern.split() | join -%}
    {%- do quartiles._refuse(
      "the pattern '" ~ pattern ~ "' is not made of tokens such as Q4, H1, D1-3, C1+2, X and F") -%}
  {%- endif -%}
  {{ return(tokens) }}
{% endmacro %}

{# The marker tokens that one token of a pattern stands for in `attribute`; none if it does not suit. #}
{% macro _covered_tokens(attribute, token) %}
  {%- set own = attribute.tokens -%}
  {%- if token == 'F' -%}
    {{ return(own + ['X']) }}
  {%- elif token == 'X' or token in own -%}
    {{ return([token]) }}
  {%- elif token[0] == 'H' -%}
    {%- set half = attribute.bins // 2 -%}
    {{ return([] if not half or attribute.bins is odd else own[:half] if token == 'H1' else own[half:]) }}
  {%- endif -%}
  {%- set numbers = modules.re.findall('[0-9]+', token) | map('int') | list -%}
  {%- set covered = [] -%}
  {%- for number in (range(numbers[0], [numbers[1], 11] | min + 1) if '-' in token else numbers) -%}
    {%- do covered.append(token[0] ~ number) -%}
  {%- endfor -%}
  {{ return([] if covered | reject('in', own) | list else covered) }}
{% endmacro %}

{# For each attribute, the marker tokens that `pattern` allows. #}
{% macro _allowed_tokens(definition, pattern) %}
  {%- set tokens = quartiles._split_pattern(pattern) -%}
  {%- if tokens | length != definition.attributes | length -%}
    {%- do quartiles._refuse(
      "the pattern '" ~ pattern ~ "' has " ~ tokens | length ~ ' tokens, but needs one for each attribute: '
      ~ definition.attributes | map(attribute='name') | join(', ')) -%}
  {%- endif -%}
  {%- set allowed = [] -%}
  {%- for attribute, token in zip(definition.attributes, tokens) -%}
    {%- do allowed.append(quartiles._covered_tokens(attribute, token)) -%}
    {%- if not allowed[-1] -%}
      {%- do quartiles._refuse(
        "in the pattern '" ~ pattern ~ "', " ~ token ~ " does not suit '" ~ attribute.name ~ "', whose tokens are "
        ~ attribute.tokens[0] ~ ' to ' ~ attribute.tokens[-1]) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ return(allowed) }}
{% endmacro %}

{# A condition that the marker in `column` is one of `alternatives`: a list of allowed tokens for each attribute. #}
{% macro _marker_matches(column, alternatives) -%}
  regexp_replace({{ column }}, '^{% for tokens in alternatives %}({{ tokens | join('|') }}){% endfor %}$', '') = ''
{%- endmacro %}

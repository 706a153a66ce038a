{% macro redshift___dialect() %}
  {#- A bare varchar holds 256 bytes, and concat takes two arguments. -#}
  {{ return(quartiles._dialect_with({
    'text': 'varchar(65535)',
    'backslash_escapes': true,
    'has_concat': false,
    'add_seconds': 'dateadd(second, {seconds}, {value})',
    'join_texts': quartiles._listagg(),
  })) }}
{% endmacro %}

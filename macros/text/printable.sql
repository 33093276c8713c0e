{# Users' text for a terminal, with each control character as U+FFFD. #}
{% macro printable(text) %}
    {{ return(modules.re.sub("[\\x00-\\x1f\\x7f-\\x9f]", "\ufffd", text)) }}
{% endmacro %}

{# The chance for `log_odds`, which is not null. It stays about 1e-6 from 0 and from 1. #}
{% macro sigmoid(log_odds) -%}
    1 / (1 + exp(- least(13.8e0, greatest(-13.8e0, {{ log_odds }}))))
{%- endmacro %}

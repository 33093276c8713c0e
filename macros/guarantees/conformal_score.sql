{#
    How badly an option of probability `p` fits its prediction. `aps` is the mass of the likelier
    options and half its own: with all of its own, each option of [1, 0, 0] would score 1.
#}
{% macro conformal_score(p) -%}
    {%- set likelier = dbt_confidence.list_filter("probabilities", "_p", "_p > " ~ p) -%}
    case
        when conformal <> 'aps'
        then 1 - {{ p }}
        else
            {{ dbt_confidence.aps_score("coalesce(" ~ dbt_confidence.list_sum(likelier) ~ ", 0)", p) }}
    end
{%- endmacro %}


{# Rounded, so that the order in which the mass was added up breaks no tie. #}
{% macro aps_score(likelier, p) -%}
    {{ dbt_confidence.rounded(likelier ~ " + " ~ p ~ " / 2", 10) }}
{%- endmacro %}


{# The same for the option `true` or `false` of a yes-or-no prediction, which has no lists. #}
{% macro noul_conformal_score(is_yes) -%}
    {%- set other = {"true": "(1 - probability)", "false": "probability"}[is_yes] -%}
    case
        when conformal <> 'aps'
        then {{ other }}
        when {{ other }} > 0.5e0
        then {{ dbt_confidence.aps_score(other, "(1 - " ~ other ~ ")") }}
        else {{ dbt_confidence.aps_score(0, "(1 - " ~ other ~ ")") }}
    end
{%- endmacro %}


{# The most that an option outside a short list can have: what it leaves, and its least item. #}
{% macro unlisted_probability() -%}
    least(
        greatest(0, 1 - {{ dbt_confidence.list_sum("probabilities") }}),
        {{ dbt_confidence.list_min("probabilities") }}
    )
{%- endmacro %}

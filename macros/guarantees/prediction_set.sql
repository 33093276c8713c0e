{#
    The options that may be the outcome, for a prediction beside its row of int_confidence__cutoffs.
    Null if an option outside a short list may be: a set of the listed ones would claim too much.
#}
{% macro prediction_set() -%}
    {%- set p = dbt_confidence.list_item("probabilities", "_i") -%}
    {%- set class_cutoff = dbt_confidence._class_cutoff(dbt_confidence.list_item("options", "_i")) -%}
    case
        when probability is null
        then null
        when kind = 'noul'
        then
            case
                when
                    answer = 'true'
                    and {{ dbt_confidence.noul_conformal_score("false") }} > no_cutoff
                then {{ dbt_confidence.list_of(["'true'"]) }}
                when
                    answer = 'false'
                    and {{ dbt_confidence.noul_conformal_score("true") }} > yes_cutoff
                then {{ dbt_confidence.list_of(["'false'"]) }}
                else {{ dbt_confidence.list_of(["'false'", "'true'"]) }}
            end
        when
            case
                when option_count > {{ dbt_confidence.list_length("probabilities") }}
                then
                    {{ dbt_confidence.let("_rest", dbt_confidence.unlisted_probability(), dbt_confidence._may_be_unlisted("_rest")) }}
            end
        then null
        when conformal = 'aps' and cutoff is not null
        then
            {{ dbt_confidence.let("_least", dbt_confidence._least_in_aps_set(), dbt_confidence._options_where(p ~ " >= _least")) }}
        else
            {{ dbt_confidence._options_where("1 - " ~ p ~ " <= coalesce(cutoff, " ~ class_cutoff ~ ", 1)") }}
    end
{%- endmacro %}


{# The answer, and each option at a position `_i` for which `condition` holds. #}
{% macro _options_where(condition) -%}
    {%- set all = dbt_confidence.list_range(1, dbt_confidence.list_length("probabilities")) -%}
    {%- set is_in = dbt_confidence.list_item("options", "_i") ~ " = answer\nor " ~ condition -%}
    {{ dbt_confidence.list_map(dbt_confidence.list_filter(all, "_i", is_in), "_j", dbt_confidence.list_item("options", "_j")) }}
{%- endmacro %}


{% macro _class_cutoff(option) -%}
    {{ dbt_confidence.list_item("class_cutoffs", dbt_confidence.list_position("classes", option)) }}
{%- endmacro %}


{# By class, every unlisted option must have a cutoff of its own that rules it out. #}
{% macro _may_be_unlisted(p) -%}
    {%- set is_ruled_out -%}
        1 - {{ p }} > {{ dbt_confidence.list_item("class_cutoffs", "_i") }}
        and {{ dbt_confidence.list_position("options", dbt_confidence.list_item("classes", "_i")) }} is null
    {%- endset -%}
    {%- set all = dbt_confidence.list_range(1, dbt_confidence.list_length("classes")) -%}
    coalesce(
        case
            when conformal = 'by_class'
            then
                {{ dbt_confidence.list_length(dbt_confidence.list_filter(all, "_i", is_ruled_out)) }}
                < option_count - {{ dbt_confidence.list_length("options") }}
            else {{ dbt_confidence.conformal_score(p) }} <= cutoff
        end,
        true
    )
{%- endmacro %}


{# The least probability whose score is within the cutoff, in one pass from the likeliest down. #}
{% macro _least_in_aps_set() -%}
    {%- set steps = dbt_confidence.list_map(
        dbt_confidence.list_sort_descending("probabilities"), "_p", dbt_confidence.record({"mass": "_p", "p": "_p"})
    ) -%}
    {%- set least_so_far -%}
        case
            when {{ dbt_confidence.aps_score("_before.mass", "_next.p") }} <= cutoff
            then _next.p
            else _before.p
        end
    {%- endset -%}
    (
        {{ dbt_confidence.list_fold(
            steps,
            dbt_confidence.record({"mass": "0e0", "p": "2e0"}),
            dbt_confidence.record({"mass": "_before.mass + _next.p", "p": least_so_far}),
        ) }}
    ).p
{%- endmacro %}

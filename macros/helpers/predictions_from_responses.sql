{% macro predictions_from_responses(
    relation, id_column="id", answers_column="answers", truths_column=none, levels={}, model_column=none, keep=[]
) -%}
    {%- set quote, item, as_map = dbt_confidence.quote_name, dbt_confidence.map_item, dbt_confidence.text_map -%}
    {%- set each, position = dbt_confidence.list_map, dbt_confidence.list_position -%}
    {%- set named_levels = [] -%}
    {%- for question, names in levels.items() -%}
        {%- do named_levels.append({"_question": question | string, "_levels": names | map("string") | list}) -%}
    {%- endfor -%}
    {%- set questions = dbt_confidence.ordered_keys("_answers") -%}
    with
        responses as (
            select
                {%- for name in keep %} {{ quote(name) }}, {% endfor %}
                {{ quote(id_column) }} as _id,
                {%- if model_column is none and "model" not in keep | map("lower") %}
                    -- A column called `model` is read if there is one, and else this alias.
                    null as model,
                {%- endif %}
                cast(
                    {{ "model" if model_column is none else quote(model_column) if model_column else "null" }}
                    as string
                ) as _model,
                {{ as_map(quote(answers_column)) }} as _answers,
                {{ as_map(quote(truths_column) if truths_column else "cast(null as string)") }}
                as _truths
            from {{ relation }}
        ),

        -- A response with no answers, such as a failed call, stays as one invalid prediction.
        questions as (
            select
                *,
                {{ dbt_confidence.unnest(
                    "case when " ~ dbt_confidence.list_length(questions) ~ " > 0 then " ~ questions
                    ~ " else " ~ dbt_confidence.list_of(["'unanswered'"]) ~ " end"
                ) }} as _question
            from responses
        ),

        answers as (
            select
                *,
                {{ as_map(item("_answers", "_question")) }} as _answer,
                {{ as_map(item("_answer", "'probabilities'")) }} as _probabilities,
                {{ as_map(item("_answer", "'legend'")) }} as _legend,
                {{ item("_answer", "'type'") }} as _kind,
                {{ item("_truths", "_question") }} as _truth
            from questions
            left join
                (
                    {{ dbt_confidence.literal_rows({"_question": "string", "_levels": "string[]"}, named_levels) }}
                ) as named_levels using (_question)
        ),

        keyed as (
            select
                *,
                coalesce(
                    {{ each(dbt_confidence.list_range(0, dbt_confidence.list_length("_levels") ~ " - 1"), "_level", "cast(_level as string)") }},
                    case
                        when _kind = 'score' and cardinality(_legend) > cardinality(_probabilities)
                        then {{ dbt_confidence.ordered_keys("_legend") }}
                    end,
                    {{ dbt_confidence.ordered_keys("_probabilities") }}
                ) as _keys
            from answers
        ),

        described as (
            select
                *,
                {{ each("_keys", "_key", "coalesce(" ~ item("_legend", "_key") ~ ", _key)") }}
                as _names
            from keyed
        ),

        named as (
            select
                *,
                coalesce(_levels, case when _kind = 'score' then _names else _keys end) as _options,
                {{ dbt_confidence.option_key("_truth") }} as _truth_key
            from described
        )

        {#- A truth may be an option, a name in the legend or a level's number, in that order. #}
        {%- set places = [] %}
        {%- for names in ["_options", "_names", "_keys"] %}
            {%- do places.append(position(each(names, "_name", dbt_confidence.option_key("_name")), "_truth_key")) %}
        {%- endfor %}
    select
        {{ dbt_confidence.kept_and(keep, {
            "model_id": "coalesce(_model || '/', '') || _question",
            "question": "_question",
            "prediction_id": "_id",
            "kind": "_kind",
            "probability": item("_answer", "'noul'"),
            "answer": item("_answer", "'choice'"),
            "options": "_options",
            "probabilities": dbt_confidence.numbers_under("_probabilities", "_keys"),
            "reported_confidence": "try_cast(" ~ item("_answer", "'confidence'") ~ " as double)",
            "outcome": "coalesce(" ~ dbt_confidence.list_item("_options", "coalesce(" ~ places | join(",\n") ~ ")") ~ ", _truth)",
            "invalid_reason": "case when _answer is null then 'the response has no answer' end",
        }) }}
    from named
{%- endmacro %}

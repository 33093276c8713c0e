{# What a low signal says of a row, as a clause. Both arguments are SQL. #}
{% macro signal_words(signal, method) -%}
    case
        {{ signal }}
        when 'confidence'
        then 'the model is not sure enough'
        when 'lead'
        then 'the runner-up is close'
        when 'answer_frequency'
        then 'the model gives this answer unusually often or rarely'
        when 'answer_confidence'
        then 'this answer is one of the more doubtful'
        when 'data_quality'
        then 'features are missing, at their defaults or stale'
        when 'neighbor_vote'
        then 'similar training cases do not clearly back the answer'
        when 'neighbor_distance'
        then 'few training cases are like this one'
        when 'draws'
        then 'the draws do not clearly back the answer'
        else
            'the second opinion'
            || coalesce(' "' || nullif({{ method }}, 'default') || '"', '')
            || ' does not clearly back the answer'
    end
{%- endmacro %}

{# The first day of the period that holds a date. Weeks start on Monday. #}
{% macro period_start(period, date) -%}
    cast(
        case
            {{ period }}
            {% for name in ["day", "week", "month", "quarter", "year"] %}
                when '{{ name }}' then date_trunc('{{ name }}', {{ date }})
            {% endfor %}
        end as date
    )
{%- endmacro %}


{# The last day of the period that begins on `first_day`. #}
{% macro period_end(period, first_day) -%}
    case
        {{ period }}
        when 'day'
        then {{ first_day }}
        when 'week'
        then {{ first_day }} + 6
        when 'month'
        then last_day({{ first_day }})
        when 'quarter'
        then last_day({{ first_day }} + 70)
        when 'year'
        then last_day({{ first_day }} + 350)
    end
{%- endmacro %}

{# A value that has a zone or offset, as a timestamp in UTC; null if it cannot be read. #}
{% macro zoned_to_utc(value) -%}
    {{ return(adapter.dispatch("zoned_to_utc", "dbt_confidence")(value)) }}
{%- endmacro %}

{% macro default__zoned_to_utc(value) -%}
    make_timestamp(epoch_us(try_cast({{ value }} as timestamptz)))
{%- endmacro %}

{% macro spark__zoned_to_utc(value) -%}
    timestampadd(
        microsecond,
        unix_micros(try_cast({{ value }} as timestamp)),
        timestamp_ntz '1970-01-01 00:00:00'
    )
{%- endmacro %}


{# A timestamp as days since 1970, with the fraction. #}
{% macro epoch_days(value) -%}
    {{ return(adapter.dispatch("epoch_days", "dbt_confidence")(value)) }}
{%- endmacro %}

{% macro default__epoch_days(value) -%} (epoch_us({{ value }}) / 86400e6) {%- endmacro %}

{% macro spark__epoch_days(value) -%}
    (timestampdiff(microsecond, timestamp_ntz '1970-01-01 00:00:00', {{ value }}) / 86400e6)
{%- endmacro %}


{# A timestamp moved by a whole number of minutes. #}
{% macro add_minutes(value, minutes) -%}
    {{ return(adapter.dispatch("add_minutes", "dbt_confidence")(value, minutes)) }}
{%- endmacro %}

{% macro default__add_minutes(value, minutes) -%}
    ({{ value }} + to_minutes({{ minutes }}))
{%- endmacro %}

{% macro spark__add_minutes(value, minutes) -%}
    timestampadd(minute, {{ minutes }}, {{ value }})
{%- endmacro %}

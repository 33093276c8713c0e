{# A value of some `family` of types as a timestamp in UTC; null if it cannot be read. #}
{% macro read_timestamp(value, family) -%}
    {%- set type = dbt_confidence.engine_type("timestamp") -%}
    {%- if family not in ["zoned", "time"] -%}
        {{ return(dbt_confidence._parse_timestamp("trim(cast(" ~ value ~ " as string))", type)) }}
    {%- endif -%}
    {%- set timestamp = dbt_confidence.zoned_to_utc(value) if family == "zoned" else "try_cast(" ~ value ~ " as " ~ type ~ ")" -%}
    case
        when
            {{ timestamp }}
            between cast('1000-01-01' as {{ type }}) and cast('9999-01-01' as {{ type }})
        then {{ timestamp }}
    end
{%- endmacro %}


{#
    Engines and their releases differ in the spellings that they take, so they are given only the
    plain date and time. The year comes first, since 01/02/24 has three readings. A zone is an offset
    or a name such as Europe/London, never an abbreviation: BST is British, and Bangladesh's too.
#}
{% macro _parse_timestamp(text, type) -%}
    {%- set matches, part = dbt_confidence.matches, dbt_confidence.matched_part -%}
    {%- set year, hour = "^[1-8][0-9]{3}", "([01]?[0-9]|2[0-3])" -%}
    {%- set iso = [year ~ "-[0-9]{2}-[0-9]{2}", "[ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]+)?"] -%}
    {%- set minutes = ":[0-5][0-9](:[0-5][0-9]([.,][0-9]+)?)?" -%}
    {%- set offset = "[-+]([01][0-9](:?[0-5][0-9])?|[0-9](:[0-5][0-9])?)" -%}
    {%- set in_any_style = [
        "(?i)" ~ year ~ "[-/][0-9]{1,2}[-/][0-9]{1,2}([ T](",
        hour ~ minutes,
        "|(0?[1-9]|1[0-2])" ~ minutes ~ " ?[AP]M)",
        " ?(Z|UTC|GMT|(UTC|GMT)?" ~ offset,
        "( [A-Z]+| [(][A-Z ]+[)]|\\[[A-Z_/]+\\])?)?)?$",
    ] -%}
    {%- set offset_parts = ":[^-+]*([-+])([0-9]{1,2}):?([0-9]{2})?" -%}
    {%- set sign = part(text, offset_parts, 1) -%}
    {%- set local -%}
        try_cast(
            translate(
                upper({{ part(text, "^[-/0-9]+([ Tt][0-9:.,]+)?") }}), '/,', '-.'
            ) as {{ type }}
        )
    {%- endset -%}
    {%- set minutes_to_utc -%}
        case
            when {{ matches(text, "(?i)[ T]12:[0-9:.,]+ ?AM") }}
            then -720
            when {{ matches(text, "(?i)[ T](0?[1-9]|1[01]):[0-9:.,]+ ?PM") }}
            then 720
            else 0
        end
        - case when {{ sign }} = '-' then -1 else 1 end
        * (
            60 * coalesce(try_cast({{ part(text, offset_parts, 2) }} as int), 0)
            + coalesce(try_cast({{ part(text, offset_parts, 3) }} as int), 0)
        )
    {%- endset -%}
    case
        when {{ matches(text, [iso[0], "(" ~ iso[1] ~ "(Z|[+]00:00)?)?$"]) }}
        then try_cast({{ text }} as {{ type }})
        when {{ matches(text, in_any_style) }}
        then {{ dbt_confidence.add_minutes(local, minutes_to_utc) }}
        when {{ matches(text, iso + [" [A-Za-z]+(/[A-Za-z_-]+)+$"]) }}
        then {{ dbt_confidence.zoned_to_utc(text) }}
    end
{%- endmacro %}

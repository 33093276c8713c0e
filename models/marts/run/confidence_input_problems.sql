{{ config(enabled=is_enabled(), post_hook="{{ dbt_confidence.print_problems() }}") }}

select input, model_id, row_id, code, problem, value
from {{ ref("dbt_confidence", "int_confidence__problems") }}

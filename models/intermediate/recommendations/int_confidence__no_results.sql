{{ config(enabled=is_enabled(), materialized="view") }}

{{ literal_rows({
    "recommendation_id": "string",
    "setting": "string",
    "assumption": "string",
    "scenarios": "bigint",
    "wins": "bigint",
    "losses": "bigint",
    "expected_gain": "double",
    "value_at_risk": "double",
    "cvar": "double",
    "gain_quantiles": list_type("double"),
    "probability_of_loss": "double",
    "probability_best": "double",
    "daily_probability_of_loss": "double",
    "elasticity": "double",
    "break_even_elasticity": "double",
    "history_days": "bigint",
    "usual_spend_low": "double",
    "usual_spend_high": "double",
    "unattributed_share": "double",
    "recent_shift": "double",
}) }}

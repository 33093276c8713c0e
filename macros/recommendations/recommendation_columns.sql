{# The columns of `confidence_recommendations` that scoring gives, with their SQL types. #}
{% macro recommendation_columns() %}
    {{ return({
        "recommended_spend": "double",
        "verdict": "string",
        "reason": "string",
        "outranked_by": "string",
        "scenarios": "bigint",
        "confidence": "double",
        "confidence_low": "double",
        "confidence_high": "double",
        "tie_share": "double",
        "probability_of_loss": "double",
        "daily_probability_of_loss": "double",
        "expected_gain": "double",
        "value_at_risk": "double",
        "cvar": "double",
        "probability_best": "double",
        "gain_quantiles": "double[]",
        "elasticity": "double",
        "elasticity_source": "string",
        "break_even_elasticity": "double",
        "active_share": "double",
        "backtests": "bigint",
        "backtest_error": "double",
        "history_days": "bigint",
        "history_through": "date",
    }) }}
{% endmacro %}

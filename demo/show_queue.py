"""Print what the demo certifies, and the top of its review queue."""

import duckdb

QUERIES = {
    "confidence_thresholds": "select model_id, status, reason from {} order by all",
    "confidence_review_queue": """
        select priority, prediction_id, answer, confidence_score as score, human_review_reason
        from {}
        order by priority
        limit 12
    """,
}

with duckdb.connect("demo.duckdb", read_only=True) as warehouse:
    for table, query in QUERIES.items():
        print(f"\nFrom main_confidence.{table} in demo.duckdb:")
        rows = warehouse.sql(query.format(f"main_confidence.{table}"))
        rows.show(max_width=180, max_col_width=120)

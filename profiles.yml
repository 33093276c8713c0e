dbt_confidence:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: demo.duckdb
      threads: 2

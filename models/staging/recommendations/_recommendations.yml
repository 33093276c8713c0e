models:
  - name: stg_confidence__scenarios
    description: Each row of `confidence_scenarios`, typed, with its problem if it has one.
  - name: stg_confidence__proposals
    description: Each different row of `confidence_proposals`, typed, with its problem if it has one.
  - name: stg_confidence__demand_history
    description: One row for each entity and date of `confidence_demand_history`, and each bad row.

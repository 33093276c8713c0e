models:
  - name: confidence_recommendations
    description: >-
      One row for each recommendation and proposed setting: whether the change beats doing nothing.
      A scenario's gain is the profit at the proposed setting less the profit at `current`. A
      recommendation with an input problem has the verdict `review` and no statistics.
    columns:
      - name: recommendation_id
        data_type: string
        description: The recommendation, as text.
      - name: setting
        data_type: string
        description: >-
          The proposed setting; `recommended` for a proposal. A recommendation that names no proposed
          setting has one review row, with `current` or null here.
      - name: entity_id
        data_type: string
        description: >-
          The campaign or other entity whose spend would change. Null for supplied
          scenarios and for a move between entities.
      - name: current_spend
        data_type: double
        description: Spend per calendar day now; of a move, the total. Proposals only.
      - name: recommended_spend
        data_type: double
        description: >-
          Spend per calendar day after the change; of a move, the total. For a best budget, the spend
          that was found, or null if none passes every bar. Proposals only.
      - name: verdict
        data_type: string
        description: >-
          `recommend`, `review` (a person should decide), `outranked` (a rival is better) or
          `leave_alone`.
      - name: reason
        data_type: string
        description: Why it got this verdict, with the numbers.
      - name: outranked_by
        data_type: string
        description: The better rival's `setting`, or for a proposal its `recommendation_id`.
      - name: scenarios
        data_type: bigint
        description: The number of paired scenarios.
      - name: confidence
        data_type: double
        description: The share of scenarios with a gain of 0 or more.
      - name: confidence_low
        data_type: double
        description: The lower end of the 95% Wilson interval of `confidence`.
      - name: confidence_high
        data_type: double
        description: The upper end of the 95% Wilson interval of `confidence`.
      - name: tie_share
        data_type: double
        description: The share of scenarios with a gain of exactly 0.
      - name: probability_of_loss
        data_type: double
        description: >-
          The share of scenarios in which the profit at `current` is below 0. It says nothing of the
          change, and is not one minus `confidence`.
      - name: daily_probability_of_loss
        data_type: double
        description: >-
          The share of the history's days on that lose money at the current spend. Only for a proposal
          of one entity with daily rows.
      - name: expected_gain
        data_type: double
        description: The mean gain; for a proposal, over `horizon_days`.
      - name: value_at_risk
        data_type: double
        description: The gain at the edge of the worst `tail` of scenarios. A loss is negative.
      - name: cvar
        data_type: double
        description: The mean gain over the worst `tail` of scenarios. A loss is negative.
      - name: probability_best
        data_type: double
        description: >-
          The share of scenarios in which this change gains the most, of all its rivals and doing
          nothing. Those that tie share the scenario.
      - name: gain_quantiles
        data_type: "double[]"
        description: Percentiles 0 to 100 of the gain, as a list of 101 numbers.
      - name: elasticity
        data_type: double
        description: >-
          Revenue grows as spend to this power: the value given, or the mean of the estimate.
          Only for a proposal of one entity.
      - name: elasticity_source
        data_type: string
        description: "`given` or `estimated`. Only for a proposal of one entity."
      - name: break_even_elasticity
        data_type: double
        description: >-
          The elasticity at which the mean gain is 0. A raise pays above it and a cut below it. Null
          for a pause, a restart or a move, and when there is none up to 2.
      - name: active_share
        data_type: double
        description: The share of days on which the spend is taken to fall; under 1 for flights.
      - name: backtests
        data_type: bigint
        description: >-
          From how many past weeks the same method forecast `horizon_days` ahead; of a move, the
          fewest. Their horizons overlap.
      - name: backtest_error
        data_type: double
        description: >-
          The mean size of those forecasts' errors, as a share of the demand that came; of a move,
          the largest. Null when there are none.
      - name: history_days
        data_type: bigint
        description: The days with real spend that the simulation used; of a move, the fewest.
      - name: history_through
        data_type: date
        description: The last day of that history. The horizon starts after it.
      - name: horizon_days
        data_type: int
        description: The days over which gains are counted. Proposals only.
      - name: is_best_budget
        data_type: boolean
        description: Whether `recommended_spend` was left for the package to find. Proposals only.
      - name: changes
        data_type: "struct(entity_id string, current_spend double, recommended_spend double)[]"
        description: >-
          A list of `entity_id`, `current_spend` and `recommended_spend`, with an item for each entity.
          Proposals only.
      - name: input_hash
        data_type: bigint
        description: A fingerprint of all that a simulated row depends on, by which the next run reuses it.

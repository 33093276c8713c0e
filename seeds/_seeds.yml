seeds:
  - name: demo_families
    description: Synthetic families of a school co-op, each with a trained model's risk that it leaves.
    config: &demo_only
      enabled: "{{ (project_name == 'dbt_confidence') | as_bool }}"
  - name: demo_training_cases
    description: The synthetic families that the model was trained on.
    config: *demo_only
  - name: demo_second_opinions
    description: A random forest's opinion of the same families, and one made-up dissent.
    config: *demo_only
  - name: demo_draws
    description: The risk of this term's families under ten bootstrap refits.
    config: *demo_only
  - name: demo_outcomes
    description: Who left, what each ticket turned out to be, and reviewers' answers. Add a row here to close an item of the queue.
    config: *demo_only
  - name: demo_tickets
    description: Synthetic support tickets, with one probability column per queue and per urgency.
    config: *demo_only
  - name: demo_proposals
    description: Synthetic proposals to change the daily budgets of ad campaigns.
    config: *demo_only
  - name: demo_demand_history
    description: The synthetic daily spend and revenue of those campaigns.
    config: *demo_only
  - name: demo_scenarios
    description: Synthetic profits of an open day at four budgets, from a toy simulator.
    config: *demo_only

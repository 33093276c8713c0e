models:
  - name: demo_predictions
    description: The demo's synthetic families and tickets, as a user would shape them.

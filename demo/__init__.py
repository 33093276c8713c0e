"""Makes the demo's seeds. All of the data is synthetic."""

"""Write the seeds again: `python -m demo`."""

from pathlib import Path

import pandas as pd

from demo import campaigns, families, tickets

SEEDS = Path(__file__).parents[1] / "seeds"

parts = [part.tables() for part in (families, tickets, campaigns)]
for name in set().union(*parts):
    table = pd.concat(part[name] for part in parts if name in part)
    table.to_csv(SEEDS / f"demo_{name}.csv", index=False, float_format="%.10g")

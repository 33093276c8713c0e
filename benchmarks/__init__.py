"""Side-by-side measurements on synthetic data. The figures are in docs/benchmarks.md."""

import sys
from pathlib import Path

# Projects are set up as the tests set them up.
sys.path += [str(Path(__file__).parents[1] / "tests" / name) for name in ("suite", "spark")]

"""Python models share a process, in which two threads that import SciPy at once can deadlock."""

import re
import subprocess
import sys

from harness import ROOT

LOADED_AFTER_THE_ENGINE = """
import sys
import dbt_confidence.engine
before = set(sys.modules)
{imports}
print([name for name in sys.modules if name.startswith("scipy") and name not in before])
"""


def test_the_engine_is_imported_first_and_loads_all_of_scipy_that_is_used():
    imports = []
    for model in (ROOT / "models").rglob("*.py"):
        lines = re.findall(r"from dbt_confidence(?! import __version__).*", model.read_text())
        assert re.match(r"from dbt_confidence(\.| import )engine\b", lines[0]), model
        imports += lines
    script = LOADED_AFTER_THE_ENGINE.format(imports="\n".join(imports))
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

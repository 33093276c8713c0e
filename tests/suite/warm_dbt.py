"""Runs dbt in forks of a process that has imported it and read its macros once.

That is half of a small run. Each line of input is a request in JSON; each line of output is that
run's exit code.
"""

import atexit
import gc
import json
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from dbt.cli.main import cli, dbtRunner
from dbt_common.clients.jinja import get_template
from dbt_common.tests import enable_test_caching
from jinja2 import Environment

LIBRARIES = ["numba", "pandas", "pyarrow.compute", "pyarrow.dataset", "scipy.optimize"]
"""What Python models would import in each run."""


def compile_each_template_once():
    compile_anew, known = Environment.compile, {}

    def compile_once(environment, source, *more, **named):
        if more or named or not isinstance(source, str):
            return compile_anew(environment, source, *more, **named)
        key = type(environment), source
        return known.get(key) or known.setdefault(key, compile_anew(environment, source))

    Environment.compile = compile_once


def warm_up():
    for name in LIBRARIES:
        import_module(name)
    compile_each_template_once()
    enable_test_caching()  # Keyed by each macro's text, so nothing in it can be stale.
    root = Path(__file__).parents[2]
    with TemporaryDirectory() as scratch:
        places = [f"--project-dir={root}", f"--profiles-dir={root}", f"--target-path={scratch}"]
        quiet = ["--log-level=none", "--log-level-file=none", f"--log-path={scratch}"]
        # The static parser starts threads, which a fork would wait for in vain.
        manifest = dbtRunner().invoke(["parse", "--no-static-parser", *places, *quiet]).result
    for macro in manifest.macros.values():
        get_template(macro.macro_sql, {})
    gc.disable()  # A fork is too short-lived to need it.


def run(folder, arguments, environment, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    file = os.open(output, os.O_WRONLY)
    os.dup2(file, 1)
    os.dup2(file, 2)
    sys.argv[1:] = arguments
    try:
        cli()
    except SystemExit as end:
        atexit._run_exitfuncs()  # dbt closes the database in one of these.
        sys.stdout.flush()
        # A full exit would wait for threads that DuckDB 1.4 started before the fork.
        os._exit(end.code)


if __name__ == "__main__":
    warm_up()
    # The only other threads are native libraries' idle ones.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
    for request in sys.stdin:
        if not (child := os.fork()):
            run(**json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

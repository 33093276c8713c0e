"""Compile a function once, and again whenever any file of the search changes."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba

SOURCES = sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """`function` must allocate nothing: reference counting is off, as it is slow to compile."""
    options |= {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    # Numba watches only the function's own file, though the machine code holds constants and
    # layouts from others. It files that code under the function's name.
    function.__qualname__ += f"_{SOURCES.hexdigest()[:16]}"
    try:
        return numba.jit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.jit(**options)(function)


inlined = partial(compiled, forceinline=True, no_cpython_wrapper=True)

"""What the kernels take from Numba's private modules: its cache of machine code, and its code generator."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from llvmlite import ir as ir
from numba import types as types
from numba.core import cgutils as cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

njit = partial(numba.njit, error_model="numpy")

_KERNELS = Path(__file__).parent
_IMPORTED = re.compile(rb"^from tallytree\.kernels\.([\w.]+) import", re.MULTILINE)


@cache
def _digest(path: Path) -> str:
    """Changes with the file, and with any kernel file that it imports names from."""
    source = path.read_bytes()
    imported = (_KERNELS / (name.decode().replace(".", "/") + ".py") for name in _IMPORTED.findall(source))
    return hashlib.sha256(source + "".join(map(_digest, filter(Path.exists, imported))).encode()).hexdigest()


def _cache_folder(function: Callable[..., object]) -> str:
    """Numba notices a change to a kernel's own file only, so the folder is named after all that it uses."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111, a user may have no home
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(caches, "tallytree", "kernels")
    return str(Path(root, _digest(Path(function.__code__.co_filename))[:16]))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first loads its whole compiler, which costs every short command half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        try:
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)
        except (EOFError, UnpicklingError):  # a power cut left the file short, so compile again
            self.flush()
            return None


def cached(compiled: Any) -> Any:
    """Keep its machine code between runs. Where no folder can be written, each process compiles it again."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder(compiled.py_func)
    try:
        with suppress(RuntimeError, OSError):
            compiled._cache = _QuickCache(compiled.py_func)
    finally:
        numba.config.CACHE_DIR = theirs
    return compiled

"""Compiles kernels with Numba, and keeps the machine code between runs."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., object])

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
    caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(caches, "tallytree", "kernels")
    return str(Path(root, _digest(Path(function.__code__.co_filename))[:16]))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first loads its whole compiler, which costs every short command half a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call. The function runs without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder(function)
    try:
        compiled._cache = _QuickCache(function)
    finally:
        numba.config.CACHE_DIR = theirs
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A step that kernels share, compiled into each caller."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))

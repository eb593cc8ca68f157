"""Makes a process of tallytree's own start and end quickly. Run alone, it then runs the module that is named.

The library leaves these settings to the program that imports it.
"""

import atexit
import gc
import os
import runpy
import sys

# Imports and Numba make many lasting objects, and searching them for garbage is a quarter of a start.
_OBJECTS_PER_COLLECTION = 200_000
_OBJECTS_PER_COLLECTION_LATER = 2_000  # as in Python 3.13


class _WithoutPandas:
    """We need no pandas. Where it is installed, Arrow loads it only to see that a list is no Series."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def start_quickly() -> None:
    """Call this before the large imports."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it reads every package's metadata
    sys.meta_path.insert(0, _WithoutPandas())


def settle() -> None:
    """For a process that has started and lives long: collect garbage as usual, but among new objects only."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION_LATER)


if __name__ == "__main__":
    start_quickly()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

"""How large input may be. Each limit is set by the variable `TALLYTREE_` plus its name."""

import os
from functools import cache

from pydantic import BaseModel, Field, PositiveInt

from tallytree.errors import LimitError
from tallytree.machine import usable_memory

MIB = 1 << 20
GIB = 1 << 30
# Kernels number vertices and edges in 32 bits.
_LARGEST_INDEX = 2**31 - 1
# The sparse kernels number candidates in 24 bits.
_MOST_CANDIDATES = 2**24


class Limits(BaseModel, frozen=True):
    max_upload_bytes: PositiveInt = 8 * GIB
    max_unpacked_bytes: PositiveInt = 32 * GIB
    max_parsed_bytes: PositiveInt = 256 * MIB  # formats that become Python objects, such as JSON
    max_gpu_bytes: PositiveInt = 1024 * GIB  # lower it to share a GPU with other programs
    max_candidates: int = Field(16_000_000, gt=0, le=_MOST_CANDIDATES)
    max_matrix_candidates: PositiveInt = 131_072  # in any count that is not sparse
    max_vertices: int = Field(1_000_000_000, gt=0, le=_LARGEST_INDEX)
    max_edges: int = Field(2_000_000_000, gt=0, le=_LARGEST_INDEX)
    max_resampling_seconds: PositiveInt = 3600  # by an estimate, before the work starts
    max_name_length: PositiveInt = 4096
    max_nesting: PositiveInt = 100  # levels of JSON, XML or GML, one inside another


@cache
def limits() -> Limits:
    """The limits in force, read from the environment once."""
    given = {name.lower(): value for name, value in os.environ.items()}
    return Limits.model_validate(
        {name: given[key] for name in Limits.model_fields if (key := f"tallytree_{name}") in given}
    )


def check_limit(name: str, amount: int, what: str, line: int | None = None) -> None:
    """Refuse `amount` of `what` (a plural, such as "candidates") where it is past the limit `name`."""
    most: int = getattr(limits(), name)
    if amount > most:
        raise LimitError(
            f"{amount:,} {what} is past the limit of {most:,}, which TALLYTREE_{name.upper()} sets", line
        )


def check_memory(num_bytes: int, what: str, line: int | None = None) -> None:
    """Refuse work that needs more memory than the machine has, before any of it is allocated."""
    installed = usable_memory()
    if num_bytes > installed:
        raise LimitError(
            f"{what} would need {num_bytes / GIB:,.1f} GiB of memory, "
            f"and this machine has {installed / GIB:,.1f} GiB",
            line,
        )

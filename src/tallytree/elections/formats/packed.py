"""`Ballots` or `Pairwise`, as the client sends them."""

from typing import IO, Any

import numpy as np
from pydantic import Field

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots, BattleLog
from tallytree.elections.battle_arrays import checked_battles
from tallytree.elections.candidates import Numbered
from tallytree.elections.formats import REGISTRY, own_rules
from tallytree.elections.formats.builder import repeated_marks
from tallytree.elections.options import Unranked
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.voter_counts import EXACT_DIGITS
from tallytree.io.packed import PACKED_MAGIC, Arrays, Header, damaged, pack, unpack
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.kernels.schulze.marks import NO_OPINION, Marks
from tallytree.kernels.sparse.pairs import Battles

_TYPES = {"offsets": np.int64, "choices": np.int32, "places": np.int32, "counts": np.int64}


class _Header(Header):
    candidates: tuple[str, ...]
    unranked: Unranked | None = None
    withdrawn: tuple[str, ...] = ()
    decimals: int = Field(0, ge=0, le=EXACT_DIGITS)
    are_battles: bool = False
    rules: dict[str, Any] = Field({})


def write(election: Ballots | Pairwise, file: IO[bytes]) -> None:
    names = election.candidates
    numbers = names.numbers if isinstance(names, Numbered) and isinstance(election, BattleLog) else None
    header = _Header(candidates=tuple(names) if numbers is None else (), warnings=list(election.warnings))
    header.decimals, header.rules = election.decimals, election.reading.rules if election.reading else {}
    if isinstance(election, BattleLog):
        return pack(header, {**election.battles._asdict(), "numbers": numbers}, file)
    if isinstance(election, Pairwise):
        return pack(header, {"matrix": election.matrix}, file)
    header.unranked, header.withdrawn = election.unranked, election.withdrawn
    header.are_battles = election.are_battles
    arrays = {name: np.asarray(getattr(election.marks, name), _TYPES[name]) for name in _TYPES}
    return pack(header, arrays, file)


def read(source: Source, options: BallotOptions) -> Ballots | Pairwise:
    header, arrays = unpack(source.data, _Header)
    size, warnings = len(header.candidates), tuple(header.warnings)
    own_rules.take(header.rules, source.findings)
    source.findings.layout = "battles" if header.are_battles else None
    if "winners" in arrays:
        return _battle_log(header, arrays)
    if "matrix" in arrays and len(arrays["matrix"]) == size**2:
        return Pairwise(
            arrays["matrix"].reshape(size, size),
            header.candidates,
            warnings=warnings,
            decimals=header.decimals,
        )
    return Ballots(
        header.candidates,
        _marks(arrays, size),
        header.unranked,
        header.withdrawn,
        warnings=warnings,
        decimals=header.decimals,
    )


def _battle_log(header: _Header, arrays: Arrays) -> Ballots:
    numbers = arrays.pop("numbers", None)
    if arrays.keys() != set(Battles._fields):
        raise damaged()
    tied, counts = (arrays[name] if len(arrays[name]) else None for name in ("tied", "counts"))
    given = header.candidates if numbers is None else len(numbers)
    names, battles = checked_battles(arrays["winners"], arrays["losers"], given, counts, tied)
    if numbers is not None:
        ordered = np.sort(numbers)
        if numbers.dtype != np.int32 or ordered[0] < 0 or (ordered[1:] == ordered[:-1]).any():
            raise damaged()
        names = Numbered(numbers)
    return BattleLog.of(names, battles, tuple(header.warnings), header.decimals)


def _marks(arrays: Arrays, size: int) -> Marks:
    """Kernels trust their marks, so these are held to all that `Marks` promises."""
    if {name: array.dtype.type for name, array in arrays.items()} != _TYPES:
        raise damaged()
    offsets, choices, places, counts = marks = Marks(**arrays)
    sound = (
        len(offsets) == len(counts) + 1
        and offsets[0] == 0
        and offsets[-1] == len(choices) == len(places)
        and (offsets[1:] >= offsets[:-1]).all()
        and min(counts.min(initial=0), choices.min(initial=0)) >= 0
        and places.min(initial=0) >= NO_OPINION
        and max(choices.max(initial=0), places.max(initial=0)) < size
    )
    if not sound or len(repeated_marks(offsets, choices)):
        raise damaged()
    return marks


REGISTRY.register(Format("packed", lambda *_: Match.NO, read, binary=True, magic=(PACKED_MAGIC,)))

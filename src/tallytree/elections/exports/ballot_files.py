"""The ballots as they were counted, merged and sorted, as JSON, BLT, ABIF or PrefLib."""

import io
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tallytree.elections.ballots import Ballot, Ballots
from tallytree.elections.exports import Writer
from tallytree.elections.exports.counted import Counted
from tallytree.elections.formats import read_ballots
from tallytree.elections.merged_ballots import merged
from tallytree.elections.spelling import tidy
from tallytree.errors import InputError, quoted
from tallytree.kernels.schulze.marks import NO_OPINION

_TITLE = "Ballots, merged and sorted"
_INSTEAD = "ballots.json can"
_json = partial(json.dumps, ensure_ascii=False)

# Takes the ballots and the number of seats.
Lines = Callable[[Ballots, int], Iterator[str]]


def prepare(counted: Counted, name: str) -> Writer:
    tally, report = counted.tally, counted.report
    if not isinstance(tally.election, Ballots):
        raise InputError("this election was given as a pairwise matrix, which holds no ballots")
    title, lines = _FORMATS[name]
    own_rule = tally.election.unranked if tally.election.unranked == tally.unranked else None
    ballots = replace(merged(tally.election), unranked=own_rule)
    if title != "JSON":
        _check_marks(ballots, title)
        _check_names(ballots.candidates, title, lines)
    return lambda file: file.writelines(
        f"{line}\n".encode() for line in lines(ballots, report.options.seats or 1)
    )


def _check_marks(ballots: Ballots, title: str) -> None:
    if (ballots.marks.places == NO_OPINION).any():
        raise InputError(f"{title} cannot hold No opinion, which these ballots use; {_INSTEAD}")
    if ballots.unranked == "ignored" and (np.diff(ballots.marks.offsets) < len(ballots.candidates)).any():
        cause = "the file's rule that the unranked are not compared, which is No opinion on them"
        raise InputError(f"{title} cannot hold {cause}; {_INSTEAD}")


def _check_names(names: tuple[str, ...], title: str, lines: Lines) -> None:
    """These formats have few escapes, so the names must be seen to come back from the reader."""

    def survive(some: tuple[str, ...]) -> bool:
        sample = Ballots.from_ranks([range(len(some))], some)
        try:
            back = read_ballots(io.BytesIO("\n".join(lines(sample, 1)).encode()), format=title)
        except InputError:
            return False
        return back.candidates == tuple(map(tidy, some))

    if survive(names):
        return
    while len(names) > 1:
        first, second = names[: len(names) // 2], names[len(names) // 2 :]
        names = second if survive(first) else first
    raise InputError(f"{title} cannot hold the name {quoted(names[0])}; {_INSTEAD}")


def _json_lines(ballots: Ballots, seats: int) -> Iterator[str]:
    names = ballots.candidates
    yield f'{{"candidates": {_json(names)},\n "ballots": ['
    for row, (tiers, aside, voters) in enumerate(ballots, 1):
        if ballots.unranked == "ignored":
            aside = sorted(set(range(len(names))).difference(*tiers))
        ranking = [names[tier[0]] if len(tier) == 1 else [names[at] for at in tier] for tier in tiers]
        fields = {"count": voters, "ranking": ranking} | (
            {"no_opinion": [names[at] for at in aside]} if aside else {}
        )
        yield f"  {_json(fields)}{',' * (row < len(ballots))}"
    yield "]}"


def _blt_lines(ballots: Ballots, seats: int) -> Iterator[str]:
    yield f"{len(ballots.candidates)} {seats}"
    for ballot in ballots:
        yield " ".join([str(ballot.voters), *map("=".join, _numbered(ballot)), "0"])
    yield "0"
    for name in (*ballots.candidates, _TITLE):
        yield '"' + name.replace('"', '""') + '"'


def _abif_lines(ballots: Ballots, seats: int) -> Iterator[str]:
    yield _json({"title": _TITLE})
    yield _json({"ballotcount": ballots.num_voters})
    for number, name in enumerate(ballots.candidates, 1):
        yield f"=c{number}:" + (f"[{name}]" if "]" not in name and name.isprintable() else _json(name))
    for ballot in ballots:
        yield f"{ballot.voters}:" + ">".join("=".join(tier) for tier in _numbered(ballot, "c"))


def _preflib_lines(ballots: Ballots, seats: int) -> Iterator[str]:
    yield f"# FILE NAME: ballots.toi\n# TITLE: {_TITLE}\n# DATA TYPE: toi"
    yield f"# NUMBER ALTERNATIVES: {len(ballots.candidates)}"
    yield f"# NUMBER VOTERS: {ballots.num_voters}\n# NUMBER UNIQUE ORDERS: {len(ballots)}"
    for number, name in enumerate(ballots.candidates, 1):
        yield f"# ALTERNATIVE NAME {number}: {name}"
    for ballot in ballots:
        places = (tier[0] if len(tier) == 1 else "{" + ",".join(tier) + "}" for tier in _numbered(ballot))
        yield f"{ballot.voters}: {','.join(places)}"


def _numbered(ballot: Ballot, prefix: str = "") -> list[list[str]]:
    return [[f"{prefix}{position + 1}" for position in tier] for tier in ballot.tiers]


_FORMATS: dict[str, tuple[str, Lines]] = {
    "ballots.json": ("JSON", _json_lines),
    "ballots.blt": ("BLT", _blt_lines),
    "ballots.abif": ("ABIF", _abif_lines),
    "ballots.toi": ("PrefLib", _preflib_lines),
}

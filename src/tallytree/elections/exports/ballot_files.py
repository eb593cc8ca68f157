"""The ballots as they were counted, merged and sorted, as JSON, BLT, ABIF or PrefLib."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tallytree.elections.ballots import Ballots
from tallytree.elections.count.tally import Tally
from tallytree.elections.exports.ballot_text import Spelling, count_texts, joined, written
from tallytree.elections.finished import FinishedElection, Writer, ballots_as
from tallytree.elections.formats.own_rules import title_with
from tallytree.elections.merged_ballots import merged
from tallytree.elections.options import Unranked
from tallytree.elections.read import read_ballots
from tallytree.elections.spelling import tidy
from tallytree.errors import InputError, quoted
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

_USUAL_NAME = re.compile(r"\w[\w .,'’()&/:-]*")
_MOST_NAMES_TRIED = 1000
_INSTEAD = "ballots.json can"
_json = partial(json.dumps, ensure_ascii=False)

Recount = dict[str, Any]
# Takes the ballots, and the options that recount them.
Text = Callable[[Ballots, Recount], Iterator[bytes]]


def prepare(finished: FinishedElection, name: str) -> Writer:
    tally, report = finished.tally, finished.report
    if not isinstance(tally.election, Ballots):
        raise InputError("this election was given as a pairwise matrix, which holds no ballots")
    title, text = _FORMATS[name]
    ballots = replace(merged(tally.election), unranked=_own_rule(tally))
    if title != "JSON":
        if beyond := _beyond(title, ballots, ballots.unranked):
            raise InputError(f"{title} cannot hold {beyond}; {_INSTEAD}")
        _check_names(ballots.candidates, title, text)
    return lambda file: file.writelines(text(ballots, report.options.for_a_recount()))


def unfit_formats(tally: Tally) -> Iterator[str]:
    """The traits that take away the links to downloads which would be refused."""
    if not isinstance(ballots := tally.election, Ballots):
        return
    for name, (title, text) in _FORMATS.items():
        if title != "JSON" and (
            _beyond(title, ballots, _own_rule(tally)) or _changes_a_name(ballots, title, text)
        ):
            yield ballots_as(name).unless


def _own_rule(tally: Tally) -> Unranked | None:
    return tally.unranked if tally.ballots().unranked == tally.unranked else None


def _beyond(title: str, ballots: Ballots, own_rule: Unranked | None) -> str | None:
    """What these ballots have that a text format cannot hold, apart from names."""
    if ballots.decimals and title != "BLT":
        return "counts with decimals, which these ballots have"
    if ballots.are_battles and own_rule and len(ballots.candidates) > 2:
        return "battles, which give No opinion on all who were not in them"
    if (ballots.marks.places == NO_OPINION).any():
        return "No opinion, which these ballots use"
    if own_rule == "ignored" and (np.diff(ballots.marks.offsets) < len(ballots.candidates)).any():
        return "the file's rule that the unranked are not compared, which is No opinion on them"
    return None


def _changes_a_name(ballots: Ballots, title: str, text: Text) -> bool:
    """Only unusual names are tried, since every job asks."""
    unusual = list(islice(filterfalse(_USUAL_NAME.fullmatch, ballots.candidates), _MOST_NAMES_TRIED))
    try:
        if unusual:
            _check_names(unusual, title, text)
    except InputError:
        return True
    return False


def _check_names(names: Sequence[str], title: str, text: Text) -> None:
    """These formats have few escapes, so the names must be seen to come back from the reader."""

    def survive(some: Sequence[str]) -> bool:
        sample = Ballots.from_ranks([range(len(some))], some)
        try:
            back = read_ballots(io.BytesIO(b"".join(text(sample, {}))), format=title)
        except InputError:
            return False
        return back.candidates == tuple(map(tidy, some))

    if survive(names):
        return
    while len(names) > 1:
        first, second = names[: len(names) // 2], names[len(names) // 2 :]
        names = second if survive(first) else first
    raise InputError(f"{title} cannot hold the name {quoted(names[0])}; {_INSTEAD}")


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _numbers(ballots: Ballots, prefix: str = "") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, len(ballots.candidates) + 1)]


def _json_text(ballots: Ballots, recount: Recount) -> Iterator[bytes]:
    spelling = Spelling(list(map(_json, ballots.candidates)), ", ", ", ", "[]")

    def lines_of(run: Marks) -> pa.Array:
        rows, ranked = np.repeat(np.arange(len(run.counts)), np.diff(run.offsets)), run.places != NO_OPINION
        silent_rows, silent = rows[~ranked], run.choices[~ranked]
        starts = np.arange(len(run.offsets))
        order = spelling.of(np.searchsorted(rows[ranked], starts), run.choices[ranked], run.places[ranked])
        aside = spelling.of(
            np.searchsorted(silent_rows, starts), silent, np.arange(len(silent), dtype=np.int32)
        )
        aside = pc.if_else(pc.equal(aside, ""), "", joined(', "no_opinion": [', aside, "]"))
        counts = count_texts(run.counts, ballots.decimals)
        return joined(',\n  {"count": ', counts, ', "ranking": [', order, "]", aside, "}")

    rows = written(ballots.marks, lines_of)
    yield f'{{"recount_with": {_json(recount)},\n '.encode() if recount else b"{"
    yield b'"unranked": "ignored",\n ' * (ballots.unranked == "ignored")
    yield f'"candidates": {_json(list(ballots.candidates))},\n "ballots": ['.encode()
    yield next(rows).removeprefix(b",")
    yield from rows
    yield b"\n]}\n"


def _blt_text(ballots: Ballots, recount: Recount) -> Iterator[bytes]:
    spelling = Spelling(_numbers(ballots), " ", "=")

    def lines_of(run: Marks) -> pa.Array:
        ends = pc.if_else(np.diff(run.offsets) > 0, " 0\n", "0\n")
        return joined(count_texts(run.counts, ballots.decimals), " ", spelling.of(*run[:3]), ends)

    yield _lines(f"{len(ballots.candidates)} {recount.get('seats', 1)}")
    yield from written(ballots.marks, lines_of)
    names = (name.replace('"', '""') for name in (*ballots.candidates, title_with(recount)))
    yield _lines("0", *(f'"{name}"' for name in names))


def _abif_text(ballots: Ballots, recount: Recount) -> Iterator[bytes]:
    tokens = _numbers(ballots, "c")
    spelling = Spelling(tokens, ">", "=")
    yield _lines(_json({"title": title_with(recount)}), _json({"ballotcount": ballots.num_voters}))
    for token, name in zip(tokens, ballots.candidates, strict=True):
        yield _lines(f"={token}:" + (f"[{name}]" if "]" not in name and name.isprintable() else _json(name)))
    yield from written(ballots.marks, lambda run: joined(run.counts, ":", spelling.of(*run[:3]), "\n"))


def _preflib_text(ballots: Ballots, recount: Recount) -> Iterator[bytes]:
    spelling = Spelling(_numbers(ballots), ",", ",", "{}")
    yield _lines(
        f"# FILE NAME: ballots.toi\n# TITLE: {title_with(recount)}\n# DATA TYPE: toi",
        f"# NUMBER ALTERNATIVES: {len(ballots.candidates)}",
        f"# NUMBER VOTERS: {ballots.num_voters}\n# NUMBER UNIQUE ORDERS: {len(ballots)}",
        *(f"# ALTERNATIVE NAME {number}: {name}" for number, name in enumerate(ballots.candidates, 1)),
    )
    yield from written(ballots.marks, lambda run: joined(run.counts, ": ", spelling.of(*run[:3]), "\n"))


_FORMATS: dict[str, tuple[str, Text]] = {
    "ballots.json": ("JSON", _json_text),
    "ballots.blt": ("BLT", _blt_text),
    "ballots.abif": ("ABIF", _abif_text),
    "ballots.toi": ("PrefLib", _preflib_text),
}

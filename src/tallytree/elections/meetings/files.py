"""A meeting's downloads. Tables are made a group of contests at a time on all cores, and written in order."""

import io
from collections.abc import Callable, Iterator
from itertools import groupby, product
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tallytree.cores import in_order
from tallytree.elections.api import tally_of
from tallytree.elections.count.tie_break import borda_margins
from tallytree.elections.exports.ranking_csv import ranking_columns
from tallytree.elections.finished import Writer
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.elections.method_table import METHODS
from tallytree.elections.report import status_of
from tallytree.io.tables.csv_output import write_table_csv
from tallytree.kernels.contests.batch import groups_of
from tallytree.progress import advance

# A report that is longer than this is no longer read, and takes minutes to make.
MOST_SECTIONS, _MOST_CANDIDATES_REPORTED = 200, 50_000
_SEATS = (None, "elected", "undecided")


def page(meeting: FinishedMeeting, name: str) -> Writer:
    from tallytree.elections.exports.html_report import meeting_page

    together, shown = meeting.agenda.together, len(meeting)
    if together:
        shown = min(
            int(np.searchsorted(together.first_candidates[:-1], _MOST_CANDIDATES_REPORTED)), MOST_SECTIONS
        )
    sections = map(meeting.election, range(shown))
    written = meeting_page(meeting.title, sections, len(meeting), together.warnings if together else ())
    return lambda file: file.write(written)


def ranking_csv(meeting: FinishedMeeting, name: str) -> Writer:
    """Each contest's rows are those of its own `ranking.csv`."""
    empty = _ranking_schema(meeting).empty_table()

    def text_of(contests: range) -> memoryview:
        tables = [empty]
        for own, are_batched in _runs(meeting, contests):
            tables += [_batched_rows(meeting, own)] if are_batched else (_rows(meeting, each) for each in own)
        table = pa.concat_tables(tables, promote_options="permissive")
        write_table_csv(table, text := io.BytesIO(), header=contests.start == 0)
        return text.getbuffer()

    return _in_groups(meeting, text_of)


def run_trec(meeting: FinishedMeeting, name: str) -> Writer:
    """trec_eval sorts by score and ignores the rank, so the scores count down to 1 and never tie."""
    tag = _text(f"tallytree-{meeting.agenda.options.method}\n")

    def text_of(contests: range) -> memoryview:
        parts = [part for run in _runs(meeting, contests) for part in _fused(meeting, *run)]
        sizes = np.concatenate([sizes for sizes, _ in parts])
        contest, ranks = _positions(sizes)
        numbers = pa.array(np.arange(sizes.max() + 1)).cast(pa.large_string())
        lines = pc.binary_join_element_wise(
            _questions(meeting, contests).take(contest),
            _text("Q0"),
            pa.concat_arrays([names for _, names in parts]) if len(parts) > 1 else parts[0][1],
            numbers.take(ranks + 1),
            numbers.take(sizes[contest] - ranks),
            tag,
            _text(" "),
        )
        _, offsets, characters = lines.buffers()
        return memoryview(characters)[: np.frombuffer(offsets, np.int64)[len(lines)]]

    return _in_groups(meeting, text_of)


def _in_groups(meeting: FinishedMeeting, text_of: Callable[[range], memoryview]) -> Writer:
    together = meeting.agenda.together
    groups = (
        [range(*span) for span in groups_of(together.first_candidates)] if together else [range(len(meeting))]
    )

    def write(file: IO[bytes]) -> None:
        for group, text in zip(groups, in_order(text_of, groups, alone=1), strict=True):
            file.write(text)
            advance(group.stop / len(meeting))

    return write


def _runs(meeting: FinishedMeeting, contests: range) -> Iterator[tuple[range, bool]]:
    """Adjacent contests, with whether they were counted in the batch."""
    start = contests.start
    for are_alone, own in groupby(contests, meeting.alone.__contains__):
        yield range(start, start := start + len(list(own))), not are_alone


def _ranking_schema(meeting: FinishedMeeting) -> pa.Schema:
    agenda = meeting.agenda
    usual = next((contest for contest in range(len(meeting)) if contest not in agenda.own_options), 0)
    rules = [agenda.options_of(contest) for contest in (usual, *agenda.own_options)]
    scored = [each for each in rules if METHODS[each.method].score_title]
    text, number, whole = pa.large_string(), pa.float64(), pa.int64()
    columns = {"question": text, "place": whole, "candidate": text, "status": text}
    columns |= {"score": number} if scored else {}
    columns |= {"low": number, "high": number} if any(each.resamples for each in scored) else {}
    if any(each.resamples for each in rules):
        columns |= {"best_place": whole, "worst_place": whole, "first": number}
    return pa.schema(columns)


def _rows(meeting: FinishedMeeting, contest: int) -> pa.Table:
    columns = ranking_columns(meeting.contest_report(contest))
    return pa.table({"question": [meeting.agenda.questions[contest]] * len(columns["place"]), **columns})


def _batched_rows(meeting: FinishedMeeting, contests: range) -> pa.Table:
    together, standings, options = meeting.agenda.together, meeting.standings, meeting.agenda.options
    assert together and standings
    firsts = together.first_candidates[contests.start : contests.stop + 1]
    own, (contest, _) = slice(firsts[0], firsts[-1]), _positions(np.diff(firsts))
    starts = firsts[contest] - firsts[0]
    unbroken = starts + standings.tiers[own]  # numbers that no two contests share
    tiers = starts + standings.by_borda[own] if options.tie_break == "borda" else unbroken
    order, sizes = np.argsort(tiers, kind="stable"), np.bincount(tiers)
    tiers, unbroken = tiers[order], unbroken[order]
    last = np.cumsum(sizes)[tiers] - starts
    first = last - sizes[tiers] + 1
    seats = np.select([last <= options.seats, first <= options.seats], [1, 2]) if options.seats else 0
    statuses = [status_of(*kind) for kind in product(_SEATS, (None, options.tie_break), (False, True))]
    kinds = 4 * seats + 2 * (np.bincount(unbroken)[unbroken] > sizes[tiers]) + (first < last)
    columns = {
        "question": _questions(meeting, contests).take(contest),
        "place": first,
        "candidate": together.names_at(own.start + order),
        "status": pa.array(statuses, pa.large_string()).take(kinds),
    }
    return pa.table(columns | {"score": standings.scores[own][order]} if len(standings.scores) else columns)


def _fused(
    meeting: FinishedMeeting, contests: range, are_batched: bool
) -> Iterator[tuple[NDArray[np.int64], pa.LargeStringArray]]:
    """Some contests' sizes, and their documents by tier, by Borda's count and by name."""
    together, standings = meeting.agenda.together, meeting.standings
    if together and standings and are_batched:  # a query's documents are numbered by name
        firsts = together.first_candidates[contests.start : contests.stop + 1]
        order = np.repeat(firsts[:-1], np.diff(firsts)) + standings.order[firsts[0] : firsts[-1]]
        yield np.diff(firsts), together.names_at(order)
        return
    for contest in contests:
        report = meeting.contest_report(contest)
        tally, _ = tally_of(meeting.agenda.ballots(contest), report.options, {})
        tier_of = report.tier_by_name()
        keys = zip(
            map(tier_of.__getitem__, tally.candidates),
            (-borda_margins(tally)).tolist(),
            tally.candidates,
            strict=True,
        )
        yield np.array([tally.size]), pa.array([name for *_, name in sorted(keys)], pa.large_string())


def _positions(sizes: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each row of some contests, which one it is in and its position there."""
    contest = np.repeat(np.arange(len(sizes)), sizes)
    return contest, np.arange(len(contest)) - (np.cumsum(sizes) - sizes)[contest]


def _questions(meeting: FinishedMeeting, contests: range) -> pa.LargeStringArray:
    return pa.array(meeting.agenda.questions[contests.start : contests.stop], pa.large_string())


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())

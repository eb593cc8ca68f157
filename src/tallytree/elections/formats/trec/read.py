"""From the rows of TREC runs to each query's ballots.

The scores order a run's documents, as in trec_eval, and equal scores tie. Runs are voters, so a message gives
a line and never a run's name.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions, EveryQuestion
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.formats.trec.rows import Stretches, rows_of
from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import Findings
from tallytree.io.source import Source
from tallytree.io.tables.table import strings_of
from tallytree.kernels.contests import run_marks
from tallytree.kernels.contests.run_marks import DROPPED, FINDINGS, Lists, Rows, fill_marks
from tallytree.kernels.runs import joined
from tallytree.kernels.schulze.marks import Marks
from tallytree.kernels.threads import in_parallel
from tallytree.words import counted

_STEPS_PER_ROW = 100
_FUSE_ALL = "fuse them for every query with --all-questions, all_questions=true or rank_questions"


def read(source: Source, options: BallotOptions) -> Ballots | Contests:
    rows, stretches = rows_of(source)
    findings, questions = source.findings, stretches.questions
    if isinstance(options, EveryQuestion):
        return _contests(rows, stretches, None, options, findings)
    if options.question not in questions and (options.question is not None or len(questions) > 1):
        several = f"the runs answer {len(questions):,} queries"
        cause = several if options.question is None else f"no run answers {quoted(options.question)}"
        remedy = f"{_FUSE_ALL}, or set question to one of: {listed(questions)}"
        raise InputError(cause, None, "question", questions, remedy)
    findings.questions, findings.question = questions, options.question or questions[0]
    return _contests(rows, stretches, questions.index(findings.question), options, findings).ballots(0)


def _contests(
    rows: Rows, stretches: Stretches, only: int | None, options: BallotOptions, findings: Findings
) -> Contests:
    lists = _lists(stretches, len(rows.scores), only)
    questions = stretches.questions if only is None else [stretches.questions[only]]
    offsets, by_rank = lists.first_marks[lists.first_stretches], options.best == "lowest"
    choices, places = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int32)
    sizes, found = np.zeros(len(questions) + 1, np.int64), np.full((len(offsets) - 1, len(FINDINGS)), -1)
    steps = _STEPS_PER_ROW * len(choices) // len(questions)
    naming = in_parallel(
        fill_marks, len(questions), steps, rows, lists, by_rank, choices, places, sizes[1:], found
    )
    _report(found, lists, stretches, questions, options, findings)
    if (found[:, run_marks.REPEAT] >= 0).any():
        repeats = np.flatnonzero(choices == DROPPED)
        findings.repairs["repeated marks dropped"] = len(repeats)
        offsets -= np.searchsorted(repeats, offsets)
        choices, places = np.delete(choices, repeats), np.delete(places, repeats)
    marks = Marks(offsets, choices, places, np.ones(len(found), np.int64))
    names = strings_of(rows.name_offsets, rows.names)
    return Contests(
        questions, names, joined(naming, np.int64), np.cumsum(sizes), lists.first_ballots, marks, "last"
    )


def _lists(stretches: Stretches, num_rows: int, only: int | None) -> Lists:
    keys = stretches.queries.astype(np.int64) << 32 | stretches.runs
    order = np.argsort(keys, kind="stable")
    order = order if only is None else order[stretches.queries[order] == only]
    lengths = np.diff(stretches.first_rows, append=num_rows)[order]
    first_stretches = _changes(keys := keys[order])
    first_ballots = _changes(keys[first_stretches[:-1]] >> 32)
    return Lists(
        stretches.first_rows[order], np.append(0, np.cumsum(lengths)), first_stretches, first_ballots
    )


def _changes(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each run of equal keys starts, and where the last ends."""
    return np.flatnonzero(np.diff(keys, prepend=-1, append=-1))


def _report(
    found: NDArray[np.int64],
    lists: Lists,
    stretches: Stretches,
    questions: list[str],
    options: BallotOptions,
    findings: Findings,
) -> None:
    def first_with(finding: int) -> tuple[str, str, int] | None:
        """How many lists have it, and the question and the line of the first."""
        if not len(ballots := np.flatnonzero(found[:, finding] >= 0)):
            return None
        query = np.searchsorted(lists.first_ballots, ballots[0], "right") - 1
        return (
            counted(len(ballots), "list"),
            quoted(questions[query]),
            stretches.line_of(found[ballots[0], finding]),
        )

    if where := first_with(run_marks.SECOND_START):
        cause = f"in the question {where[1]}, a run repeats itself here, so two runs seem to share a name"
        raise InputError(f"{cause}; give each its own in the sixth field", where[2])
    deciding, other = ("ranks", "scores") if options.best == "lowest" else ("scores", "ranks")
    instead = f"best={'highest' if options.best == 'lowest' else 'lowest'} follows the {other}"
    said = {run_marks.REPEAT: ("a document is repeated", "its best place counted")}
    said[run_marks.NO_ORDER] = f"all {deciding} are equal", f"those documents tie, and {instead}"
    if options.best is None:
        said[run_marks.CONTRADICTION] = (
            "the ranks contradict the scores",
            f"the scores counted, as in trec_eval, and {instead}",
        )
    for finding, (fact, effect) in said.items():
        if where := first_with(finding):
            findings.warnings.append(f"{fact} in {where[0]}, as on line {where[2]} for {where[1]}; {effect}")
    num_runs = int(stretches.runs.max()) + 1
    findings.notes.append(
        f"{counted(num_runs, 'run')}, in the order of {'its' if num_runs == 1 else 'their'} {deciding}"
    )
    if num_runs == 1:
        findings.warnings.append("the sixth field names only one run, so there is nothing to fuse")
    if len(lacking := np.flatnonzero(np.diff(lists.first_ballots) < num_runs)):
        which = f"{len(lacking):,} of the queries: {listed(questions[query] for query in lacking)}"
        findings.warnings.append(
            f"only the runs that list documents for a query vote on it, and some list none for {which}"
        )

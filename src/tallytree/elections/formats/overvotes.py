"""What an overvote or a skipped rank does to its ballot. Marks keep neither, so the reader decides."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.io.reading import Findings
from tallytree.words import counted

Mask = NDArray[np.bool_]


def has_rules(options: BallotOptions) -> bool:
    """Without them, a format that can hold equal ranks keeps them equal, and its gaps mean nothing."""
    return options.overvote is not None or options.max_skipped_ranks is not None


def marks_that_count(
    ballots: NDArray[Any],
    ranks: NDArray[Any],
    voters: NDArray[np.int64],
    options: BallotOptions,
    findings: Findings,
    overvoted: Mask | None = None,
) -> Mask:
    """Each mark has its ballot and its rank as written, from 1. They are sorted by both.

    `voters` is by ballot. `overvoted` is by mark; by default, equal ranks are where `overvote` is given.
    """
    opens = np.diff(ballots, prepend=-1) > 0
    steps = np.where(opens, ranks, np.diff(ranks, prepend=0))
    is_new = opens | (steps > 0)
    if overvoted is None:
        overvoted = share_a_rank(ballots, ranks) & bool(options.overvote)
    skipped, most = np.maximum(steps - 1, 0), options.max_skipped_ranks
    too_many = skipped > (np.inf if most is None else most)
    ends = too_many | (overvoted & (options.overvote == "exhaust"))
    before = np.cumsum(ends) - ends
    reached = before == np.maximum.accumulate(np.where(opens, before, 0))

    def held(times: NDArray[Any]) -> int:
        return int((voters[ballots[times > 0]].astype(object) * times[times > 0].astype(int)).sum())

    report_overvotes(held(overvoted & is_new), options, findings)
    findings.repairs["skipped ranks passed over"] += held(skipped * (reached & ~too_many))
    if most is not None:
        what = f"ballots ended by more than {counted(most, 'skipped rank')} in a row"
        findings.repairs[what] += held(reached & too_many)
    return np.asarray(reached & ~ends & ~overvoted)


def share_a_rank(ballots: NDArray[Any], ranks: NDArray[Any]) -> Mask:
    as_the_last = (np.diff(ballots, prepend=-1) == 0) & (np.diff(ranks, prepend=0) == 0)
    return np.asarray(as_the_last | np.roll(as_the_last, -1))


def report_overvotes(count: int, options: BallotOptions, findings: Findings) -> None:
    ended = options.overvote == "exhaust"
    findings.repairs["overvotes that end their ballot" if ended else "overvotes read as no mark"] += count
    if count and not options.overvote:
        findings.warnings.append(
            f"{counted(count, 'overvote')}, with several candidates in one place, counted as no mark; "
            "if your rules end the ballot there, set overvote to exhaust"
        )

"""Schulze and Bradley–Terry on a game's log, from arrays of winners and losers to the report.

    python benchmarks/sparse_rankings.py [--players N] [--battles M] [--backend cuda] [--peer FILE.py]

A few players play most games, against others of about their strength, and their numbers say nothing. Both
answers are checked against their definitions, off the clock, which needs SciPy. A peer is a Python file with
`tally(n, winners, losers)`, and with `tiers(n, tallied)` and `scores(n, tallied)`, which are timed in turn.
"""

import argparse
import resource
import runpy
from time import process_time

import numpy as np
from numpy.typing import NDArray

import tallytree as tt
from tallytree.cores import in_order
from tallytree.elections.api import warm_up
from tallytree_app.bench.timing import hardware, timed

Positions = NDArray[np.int32]

ROWS = 1 << 20  # are drawn and checked at a time
SEATS_EACH = 16  # on average, in the row from which opponents are drawn


def game_log(players: int, battles: int) -> tuple[Positions, Positions]:
    random = np.random.default_rng(0)
    skill, activity = random.normal(0, 1.2, players), random.lognormal(0, 1.3, players)
    by_skill = np.argsort(skill).astype(np.int32)
    seats = np.repeat(by_skill, np.ceil(activity / activity.mean() * SEATS_EACH).astype(np.int64))
    winners, losers = np.empty((2, battles), np.int32)

    def play(start: int) -> None:
        random, rows = np.random.default_rng([1, start]), slice(start, min(start + ROWS, battles))
        at = random.integers(len(seats), size=rows.stop - start)
        near = at + random.normal(0, 0.08 * len(seats), len(at)).astype(np.int64)
        one, other = seats[at], seats[near % len(seats)]
        won = random.logistic(size=len(at)) < skill[one] - skill[other]
        winners[rows], losers[rows] = np.where(won, one, other), np.where(won, other, one)

    list(in_order(play, range(0, battles, ROWS)))
    return winners, losers


def check_tiers(tiers: NDArray[np.int64], winners: Positions, losers: Positions) -> None:
    """Each is one tier below the lowest who, at some threshold, reaches it and is not reached by it."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    shape, expected = (len(tiers),) * 2, np.zeros_like(tiers)
    votes = csr_array((np.ones(len(winners), np.int32), (winners, losers)), shape)
    links = votes.multiply(votes > votes.T).tocoo()
    tails, heads, strengths = links.row, links.col, links.data
    while len(strengths):
        _, component = connected_components(
            csr_array((strengths, (tails, heads)), shape), connection="strong"
        )
        lowest, below = np.zeros((2, len(tiers)), np.int64)
        np.maximum.at(lowest, component, tiers)
        upper, lower = component[tails], component[heads]
        np.maximum.at(below, lower[upper != lower], lowest[upper[upper != lower]] + 1)
        np.maximum(expected, below[component], out=expected)
        stronger = strengths > strengths.min()
        tails, heads, strengths = tails[stronger], heads[stronger], strengths[stronger]
    assert np.array_equal(tiers, expected)


def check_scores(result: tt.ElectionResult, winners: Positions, losers: Positions) -> None:
    """Everyone wins as often as the scores expect, with the tie against an average opponent."""
    from scipy.optimize import brentq
    from scipy.special import expit

    rows, size = result.finished().load_rows(), result.num_candidates
    logs = np.empty(size)
    logs[np.asarray(rows["candidate"].cast("int64"))] = (np.asarray(rows["score"]) - 1000) * np.log(10) / 400
    surplus, games, step = np.zeros(size), np.ones(size), max(ROWS, size)
    if any("average opponent" in warning or "never met" in warning for warning in result.warnings):
        surplus += 0.5 - expit(
            logs + brentq(lambda shift: expit(logs + shift).mean() - 0.5, -9, 9, xtol=1e-14)
        )
    for start in range(0, len(winners), step):
        one, other = winners[start : start + step], losers[start : start + step]
        upsets = expit(logs[other] - logs[one])
        surplus += np.bincount(one, upsets, size) - np.bincount(other, upsets, size)
        games += np.bincount(one, minlength=size) + np.bincount(other, minlength=size)
    assert np.abs(surplus / games).max() < 2e-9  # scores are rounded by up to 3e-9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--players", type=int, default=1_000_000)
    parser.add_argument("--battles", type=int, default=20_000_000)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--peer")
    given = parser.parse_args()
    print(hardware(), f"{given.players:,} players, {given.battles:,} battles", sep="\n", flush=True)
    warm_up(given.backend)
    winners, losers = game_log(given.players, given.battles)

    def count(method: str) -> tt.ElectionResult:
        result = tt.rank(
            tt.Ballots.from_battles(winners, losers, given.players), method, backend=given.backend
        )
        result.report()
        return result

    results, times = {}, {}
    for method in ("schulze", "bradley_terry"):
        started = process_time()
        results[method], times[method] = timed(lambda: count(method))  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        stages = ", ".join(f"{name} {seconds:.2f}" for name, seconds in results[method].timings.items())
        facts = f"{stages}; {process_time() - started:.1f} s of CPU; peak so far {peak:.2f} GB"
        print(f"{method:14} {times[method]:6.2f} s  ({facts})", flush=True)
    check_tiers(results["schulze"].tiers, winners, losers)
    check_scores(results["bradley_terry"], winners, losers)
    print("both meet their definitions", flush=True)
    if given.peer:
        peer, differ = runpy.run_path(given.peer), winners != losers
        peer["tiers"](3, peer["tally"](3, np.arange(3), np.roll(np.arange(3), 1)))  # it may compile
        sides = winners[differ], losers[differ]
        tallied, to_tally = timed(lambda: peer["tally"](given.players, *sides))
        for method, step in (("schulze", "tiers"), ("bradley_terry", "scores")):
            seconds = to_tally + timed(lambda: peer[step](given.players, tallied))[1]  # noqa: B023
            print(
                f"peer's {step:7} {seconds:6.2f} s, {seconds / times[method]:.1f} times as long", flush=True
            )


if __name__ == "__main__":
    main()

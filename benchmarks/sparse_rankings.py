"""Schulze and Bradley–Terry on a game's log, from arrays of winners and losers to the report.

    python benchmarks/sparse_rankings.py [--players N] [--battles M] [--backend cuda] [--peer FILE.py]

A few players play most games, against others of about their strength, and their numbers say nothing. Both
answers are checked against their definitions, off the clock, with SciPy. A peer is a Python file with
`tally(n, winners, losers)`, and with `tiers(n, tallied)` and `scores(n, tallied)`, which are timed in turn.
"""

import argparse
import resource
import runpy
from functools import partial
from statistics import median

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

import tallytree as tt
from tallytree.cores import in_order
from tallytree_app.bench.timing import hardware, timed

Positions = NDArray[np.int32]

ROWS = 1 << 20  # are drawn and checked at a time
SEATS_EACH = 16  # on average, in the row from which opponents are drawn
WARM_UP = 150_000  # players, enough for a report that lists only the top
STEPS_OF_A_PEER = {"schulze": "tiers", "bradley_terry": "scores"}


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


def matrix_of(size: int, sides: tuple[Positions, Positions]) -> csr_array:
    """SciPy is far quicker where the cells come in order."""
    cells = sides[0].astype(np.int64) << 32 | sides[1]
    cells.sort()
    return csr_array(
        (np.ones(len(cells), np.int32), ((cells >> 32).astype(np.int32), cells.astype(np.int32))),
        (size, size),
    )


def check_tiers(tiers: NDArray[np.int64], winners: Positions, losers: Positions) -> None:
    """Each is one tier below the lowest who, at some threshold, reaches it and is not reached by it."""
    votes, against = in_order(partial(matrix_of, len(tiers)), [(winners, losers), (losers, winners)], alone=0)
    links, expected = votes.multiply(votes > against), np.zeros_like(tiers)
    while links.nnz:
        _, component = connected_components(links, connection="strong")
        lowest, below = np.zeros((2, len(tiers)), np.int64)
        np.maximum.at(lowest, component, tiers)
        upper, lower = np.repeat(component, np.diff(links.indptr)), component[links.indices]
        np.maximum.at(below, lower[upper != lower], lowest[upper[upper != lower]] + 1)
        np.maximum(expected, below[component], out=expected)
        links.data *= links.data > links.data.min()
        links.eliminate_zeros()
    assert np.array_equal(tiers, expected)


def check_scores(result: tt.ElectionResult, winners: Positions, losers: Positions) -> None:
    """Everyone wins as often as the scores expect, with the tie against an average opponent."""

    def sums(start: int) -> NDArray[np.float64]:
        one, other = winners[start : start + step], losers[start : start + step]
        upsets = expit(logs[other] - logs[one])
        surplus = np.bincount(one, upsets, size) - np.bincount(other, upsets, size)
        return np.array([surplus, np.bincount(one, minlength=size) + np.bincount(other, minlength=size)])

    rows, size = result.finished().load_rows(), result.num_candidates
    logs, step = np.empty(size), max(ROWS, size)
    logs[np.asarray(rows["candidate"].cast("int64"))] = (np.asarray(rows["score"]) - 1000) * np.log(10) / 400
    surplus, games = sum(in_order(sums, range(0, len(winners), step)))
    if any("average opponent" in warning or "never met" in warning for warning in result.warnings):
        shift = brentq(lambda shift: expit(logs + shift).mean() - 0.5, -9, 9, xtol=1e-14)
        surplus += 0.5 - expit(logs + shift)
    assert np.abs(surplus / (games + 1)).max() < 2e-9  # scores are rounded by up to 3e-9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--players", type=int, default=1_000_000)
    parser.add_argument("--battles", type=int, default=20_000_000)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--peer")
    given = parser.parse_args()
    print(f"{given.players:,} players, {given.battles:,} battles; {hardware([given.backend])}", flush=True)

    def count(method: str, players: int, log: tuple[Positions, Positions]) -> tt.ElectionResult:
        result = tt.rank(tt.Ballots.from_battles(*log, players), method, backend=given.backend)
        result.report()
        return result

    for method in STEPS_OF_A_PEER:
        count(method, WARM_UP, game_log(WARM_UP, 10 * WARM_UP))
    winners, losers = log = game_log(given.players, given.battles)
    results, times = {}, {}
    for method in STEPS_OF_A_PEER:
        seconds = []
        for _ in range(given.repeat):
            results[method], took = timed(partial(count, method, given.players, log))
            seconds.append(took)
        times[method], peak = median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        stages = ", ".join(f"{name} {took:.2f}" for name, took in results[method].timings.items())
        facts = f"{min(seconds):.2f} to {max(seconds):.2f}; {stages}; peak so far {peak:.2f} GB"
        print(f"{method:14} {times[method]:6.2f} s ({facts})", flush=True)
    check_scores(results["bradley_terry"], winners, losers)
    check_tiers(results["schulze"].tiers, winners, losers)
    print("both meet their definitions", flush=True)
    if given.peer:
        peer, differ = runpy.run_path(given.peer), winners != losers
        peer["tiers"](3, peer["tally"](3, np.arange(3), np.roll(np.arange(3), 1)))  # it may compile
        tallied, to_tally = timed(partial(peer["tally"], given.players, winners[differ], losers[differ]))
        for method, step in STEPS_OF_A_PEER.items():
            took = to_tally + timed(partial(peer[step], given.players, tallied))[1]
            print(f"peer's {step:7} {took:6.2f} s, {took / times[method]:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()

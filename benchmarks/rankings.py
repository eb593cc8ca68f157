"""Leaderboards and the other methods, on the CPU.

    python benchmarks/rankings.py [battles] [resamples] [pairs]

battles    10 M battles among 200, from CSV: Bradley–Terry with 1,000 resamples, beside Arrow's reading of the
           file; and one fit, beside evalica where that is installed, whose scores must agree.
resamples  Schulze with 1,000 resamples of 10,000 distinct ballots among 100 candidates.
pairs      Ranked Pairs among 2,000 candidates: with many equal wins, with those drawn, and with hardly any.

Each time is the second of two runs in one process.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
from pyarrow import csv

import tallytree as tt
from tallytree_app.bench.timing import hardware, timed

Result = TypeVar("Result")

rng = np.random.default_rng(0)


def show(title: str, work: Callable[[], Result]) -> tuple[Result, float]:
    work()
    result, seconds = timed(work)
    print(f"{title:60} {seconds:6.2f} s", flush=True)
    return result, seconds


def battles(count: int = 10_000_000, size: int = 200) -> None:
    logs, first = rng.normal(size=size), rng.integers(0, size, count)
    second = (first + rng.integers(1, size, count)) % size
    won = np.where(rng.random(count) < 0.1, 2, rng.logistic(size=count) > logs[first] - logs[second])
    names, results = pa.array([f"model-{n}" for n in range(size)]), pa.array(["model_a", "model_b", "tie"])
    table = pa.table(
        {"model_a": names.take(first), "model_b": names.take(second), "winner": results.take(won)}
    )
    with tempfile.TemporaryDirectory() as folder:
        csv.write_csv(table, path := Path(folder, "battles.csv"), csv.WriteOptions(quoting_style="none"))
        _, arrow = show("Arrow reads 10 M battles", lambda: csv.read_csv(path))
        _, whole = show(
            "CSV to a report with 1,000 resamples",
            lambda: tt.rank(tt.read_ballots(path), "bradley_terry", resamples=1000).report(),
        )
        print(f"    {whole / arrow:.1f} × Arrow's time")
        ballots, _ = show("CSV to ballots", lambda: tt.read_ballots(path))
    # A copy of the ballots holds nothing that an earlier count worked out.
    scores, fit = show("One fit", lambda: tt.rank(replace(ballots), "bradley_terry").scores or {})
    if find_spec("evalica"):
        import evalica

        kinds = [evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw]
        given = (
            table["model_a"].to_pylist(),
            table["model_b"].to_pylist(),
            [kinds[each] for each in won.tolist()],
        )
        theirs, seconds = show(
            "One fit by evalica", lambda: 400 * np.log10(evalica.bradley_terry(*given).scores)
        )
        if np.ptp([scores[name] - score for name, score in theirs.items()]) > 0.1:
            raise SystemExit("evalica and tallytree disagree")
        print(f"    {seconds / fit:.1f} × tallytree's time")


def resamples() -> None:
    ballots = tt.Ballots.from_ranks(rng.normal(size=(10_000, 100)) + np.arange(100) / 200)
    show("Schulze, 100 × 10,000, 1,000 resamples", lambda: tt.schulze(ballots, resamples=1000).report())


def pairs() -> None:
    ballots = tt.Ballots.from_ranks(rng.random((2000, 2000)))
    matrix = tt.Pairwise(rng.integers(0, 10**9, (2000, 2000)))
    show("Ranked Pairs, 2,000 × 2,000", lambda: tt.rank(ballots, "ranked_pairs").report())
    show(
        "The same, with a draw",
        lambda: tt.rank(ballots, "ranked_pairs", tie_break="random_ballot", seed=1).report(),
    )
    show("A matrix of 2,000", lambda: tt.rank(matrix, "ranked_pairs").report())


if __name__ == "__main__":
    print(hardware(["cpu"]))
    for name in sys.argv[1:] or ["battles", "resamples", "pairs"]:
        {"battles": battles, "resamples": resamples, "pairs": pairs}[name]()

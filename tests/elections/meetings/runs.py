"""Search runs for the tests."""

import io

import numpy as np


def random_runs(seed, queries=4, runs=4, depth=20, pool=40, levels=None):
    """`{query: {run: {document: score}}}`. With a few `levels` of scores, some are equal."""
    random, found = np.random.default_rng(seed), {}
    for query in range(queries):
        names = [
            f"{'long-shared-prefix-' * (number % 3)}{number}"
            for number in random.permutation(10 * pool)[:pool]
        ]
        merit = random.normal(size=pool) * random.choice([0, 0.5, 2])
        for run in range(runs):
            scores = merit + random.normal(size=pool)
            scores = np.round(scores * levels) if levels else scores
            best = np.argsort(-scores)[: random.integers(depth // 2, depth) + 1]
            found.setdefault(f"q{query}", {})[f"run{run}"] = {names[at]: float(scores[at]) for at in best}
    return found


def lines_of(runs):
    return [
        f"{query} Q0 {document} {rank} {score!r} {run}\n"
        for query, lists in runs.items()
        for run, scores in lists.items()
        for rank, (document, score) in enumerate(scores.items(), 1)
    ]


def file_of(text):
    return io.BytesIO("".join(text).encode())


def written(meeting, download):
    meeting.write(file := io.BytesIO(), download)
    return file.getvalue().decode()

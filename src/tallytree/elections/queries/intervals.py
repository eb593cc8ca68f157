"""How sure the order is: the voters are drawn again many times, and each sample is counted."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.cores import in_order, num_threads
from tallytree.elections.ballots import Ballots
from tallytree.elections.count.debian import dropped_options
from tallytree.elections.count.methods import seconds_of
from tallytree.elections.count.outcome import ranking_of
from tallytree.elections.count.tally import Tally
from tallytree.elections.count.tiers import Tiers, places_of
from tallytree.elections.merged_ballots import merged
from tallytree.elections.method_table import METHODS
from tallytree.elections.options import Rules
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.report import Interval
from tallytree.errors import InputError
from tallytree.kernels import cuda
from tallytree.kernels.backend import Backend, run_on
from tallytree.kernels.schulze.marks import Marks
from tallytree.kernels.schulze.retally import Retally
from tallytree.limits import check_limit, check_memory
from tallytree.progress import advance, listening, stage

Sample = tuple[Tiers, NDArray[Any] | None]  # and the scores

AS_BATTLES = "a pairwise matrix holds no ballots, so the resamples draw each count as a comparison of its own"

_TAIL = 40  # one in this many resamples lies beyond each end of an interval
_SECONDS_PER_DRAWN_ROW, _SECONDS_PER_SAMPLE = 1e-7, 5e-4
_GPU_SPEED_UP = 50  # of the tally
_BYTES_PER_PLACE = 32


def intervals(tally: Tally, rules: Rules, tiers: Tiers) -> list[Interval]:
    """In the order of `tiers`. They depend on the seed, the names and the votes, and not on the file's
    order."""
    if tally.decimals:
        cause = "resamples draw whole voters, and these counts have decimals"
        raise InputError(cause, option="resamples", remedy="leave resamples unset")
    count = rules.resamples or 0
    check_memory(count * tally.size * _BYTES_PER_PLACE, f"{count:,} resamples")
    election = tally.election
    distinct = merged(election if isinstance(election, Ballots) else _battles(election))
    unranked = tally.unranked if isinstance(election, Ballots) else "ignored"
    whole = Tally(distinct, tally.strength, unranked, "cpu", rrf_k=tally.rrf_k)

    def run(backend: Backend) -> list[Sample]:
        seconds = round(estimated_seconds(whole, rules, backend))
        check_limit("max_resampling_seconds", seconds, "estimated seconds of resampling")
        samples = []
        for sample in _samples(distinct, whole, rules, backend):
            samples.append(sample)
            advance(len(samples) / count)
        return samples

    with stage("resample", tally.timings):
        each = whole.tally_seconds()
        samples, _ = run_on(tally.backend, run, gpu_pays=cuda.pays_each(each) and cuda.pays(count * each))
    found = dict(zip(distinct.candidates, _summed_up(distinct.candidates, samples), strict=True))
    return [found[name] for name in tally.names(np.argsort(tiers, kind="stable"))]


def estimated_seconds(tally: Tally, rules: Rules, backend: Backend = "cpu") -> float:
    rows = len(tally.election) if isinstance(tally.election, Ballots) else tally.size**2
    each = seconds_of(METHODS[rules.method], tally) + _SECONDS_PER_SAMPLE
    if backend == "cuda" and not tally.is_sparse:
        each -= tally.tally_seconds() * (1 - 1 / _GPU_SPEED_UP)
    return (rules.resamples or 0) * (each + rows * _SECONDS_PER_DRAWN_ROW / num_threads())


def _samples(ballots: Ballots, whole: Tally, rules: Rules, backend: Backend) -> Iterator[Sample]:
    method, voters = METHODS[rules.method], ballots.total_count
    shares = ballots.marks.counts / voters
    retally = Retally(ballots.marks, whole.size, voters, whole.unranked == "last")
    together = retally.applies and backend == "cpu" and not method.needs_ballots

    def drawn(number: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """NumPy keeps the streams of PCG64 and of RandomState the same in every version."""
        random = np.random.RandomState(np.random.PCG64([rules.seed or 0, number]))
        return random.multinomial(voters, shares).astype(np.int64, copy=False), random.permutation(whole.size)

    def counted(given: tuple[Any, ...]) -> Sample:
        (counts, draw), *matrices = given
        sample = Tally(ballots.recast(counts), whole.strength, whole.unranked, backend, {}, *matrices)
        sample.rrf_k = whole.rrf_k
        with listening(lambda *_: None):
            if backend == "cuda" and not (method.needs_ballots or sample.is_sparse):
                sample.pairwise()
                sample.backend = "auto"
            ranking = ranking_of(sample, method, dropped_options(sample, rules), draw)
        return ranking.tiers, ranking.scores

    numbers, batch = range(rules.resamples or 0), max(retally.batch, 1)
    for first in numbers[::batch]:
        draws = list(in_order(drawn, numbers[first : first + batch], alone=0))
        relations = [np.less, *[np.equal] * method.uses_ties] if together else []
        matrices = [retally(np.array([counts for counts, _ in draws]), holds) for holds in relations]
        yield from in_order(counted, zip(draws, *matrices, strict=True), alone=1)


def _summed_up(names: Sequence[str], samples: list[Sample]) -> list[Interval]:
    """A tie takes up all its places, and those who tie for first share that resample."""
    firsts, lasts = np.array([places_of(tiers) for tiers, _ in samples], np.int32).swapaxes(0, 1)
    tail = len(samples) // _TAIL
    columns = {
        "candidate": names,
        "best_place": np.sort(firsts, axis=0)[tail].tolist(),
        "worst_place": np.sort(lasts, axis=0)[-1 - tail].tolist(),
        "first": ((firsts == 1) / lasts).mean(axis=0).round(12).tolist(),
    }
    if samples[0][1] is not None:
        scores = np.sort([scores for _, scores in samples], axis=0)
        columns |= {"low": scores[tail].tolist(), "high": scores[-1 - tail].tolist()}
    return [Interval(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]


def _battles(pairwise: Pairwise) -> Ballots:
    counts = pairwise.matrix * ~np.eye(len(pairwise.matrix), dtype=np.bool_)
    pairs = np.argwhere(counts).astype(np.int32)
    places = np.tile(np.arange(2, dtype=np.int32), len(pairs))
    marks = Marks(2 * np.arange(len(pairs) + 1), pairs.ravel(), places, counts[counts > 0].astype(np.int64))
    return Ballots(pairwise.candidates, marks, "ignored")

"""What the engine computes and keeps for an election."""

import io
from dataclasses import replace

import numpy as np

from tallytree.elections import api
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.count.tally import KEPT_CANDIDATES
from tallytree.elections.options import ElectionOptions
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.queries.declared import BALLOTS, PAIRWISE, SEVERAL_QUESTIONS
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError
from tallytree.kernels.backend import Backend
from tallytree.progress import stage
from tallytree_workers.tasks.job import FinishedJob, Job, Result

_WARM_UP_BYTES = 1_200_000


def perform(job: Job) -> Result:
    options = ElectionOptions.parse(job.spec.options)
    timings: dict[str, float] = {}
    try:
        with job.upload() as upload:
            ballots = api.read_election(upload, options, timings)
    except InputError:  # the release that counted it may not have asked
        if not (earlier := job.recounted(BallotOptions)):
            raise
        ballots = replace(election_of(earlier), reading=earlier.report(ElectionReport).reading)
    job.expect(api.estimated_seconds(ballots, options))
    result = api.count_election(ballots, options, timings)
    traits = (BALLOTS.name,) * (result.num_voters is not None)
    traits += (SEVERAL_QUESTIONS.name,) * bool(result.question and result.other_questions)
    if result.num_candidates > KEPT_CANDIDATES and not options.matrices:
        return Result(result.report(), traits=traits)
    with stage("store", timings):
        job.keep_matrix(PAIRWISE.name, result.candidates, result.pairwise)
    return Result(result.report(), kept=(PAIRWISE.name,), traits=traits)


def election_of(job: FinishedJob) -> Ballots | Pairwise:
    def gives_the_result(election: Ballots | Pairwise) -> bool:
        report = job.report(ElectionReport)
        tally, _ = api.tally_of(election, report.options, {})
        voters = election.num_voters if isinstance(election, Ballots) else None
        if (voters, set(tally.candidates)) != (report.num_voters, set(report.tier_by_name())):
            return False
        if PAIRWISE.name not in job.kept:
            return api.count_election(election, report.options, {}).ranking == report.ranking
        candidates, matrix = job.matrix(PAIRWISE.name)
        position = {name: at for at, name in enumerate(tally.candidates)}
        return np.array_equal(tally.counts_among([position[name] for name in candidates]), matrix)

    def has_its_size(election: Ballots | Pairwise) -> bool:
        return isinstance(election, Pairwise) or election.num_voters == job.report(ElectionReport).num_voters

    with job.upload() as upload:
        return job.read_again(
            lambda options: api.read_election(upload, ElectionOptions.parse(options), {}),
            gives_the_result,
            has_its_size,
        )


def warm_up(backend: Backend) -> None:
    api.warm_up(backend)
    # Each file is large enough for its reader's kernels.
    grid = {"columns": ["Ash", "Birch", "Cedar"], "count": "none", "best": "lowest"}
    for head, line, plan in (
        (b"", b"Ash > Birch\n", {}),
        (b"Ash,Birch,Cedar\n", b"1,30,No opinion\n2,1,3\n", grid),
    ):
        file = io.BytesIO(head + line * (_WARM_UP_BYTES // len(line)))
        api.run_election(file, ElectionOptions.parse({**plan, "backend": backend})).report()

"""What the engine computes and keeps for an election."""

import io

from tallytree.elections import counting
from tallytree.elections.options import ElectionOptions
from tallytree.elections.questions import BALLOTS, PAIRWISE, SEVERAL_QUESTIONS
from tallytree.elections.run import read_election, run_election
from tallytree.elections.tally import KEPT_CANDIDATES
from tallytree.kernels.backend import Backend
from tallytree.progress import stage
from tallytree_workers.tasks.job import Job, Result

_WARM_UP_BYTES = 1_200_000


def perform(job: Job) -> Result:
    options = ElectionOptions.parse(job.spec.options)
    timings: dict[str, float] = {}
    with job.upload() as upload:
        ballots = read_election(upload, options, timings)
    job.expect(counting.estimated_seconds(ballots, options))
    result = counting.count_election(ballots, options, timings)
    traits = (BALLOTS.name,) * (result.num_voters is not None)
    traits += (SEVERAL_QUESTIONS.name,) * bool(result.question and result.other_questions)
    if result.num_candidates > KEPT_CANDIDATES and not options.matrices:
        return Result(result.report(), traits=traits)
    with stage("store", timings):
        job.keep_matrix(PAIRWISE.name, result.candidates, result.pairwise)
    return Result(result.report(), kept=(PAIRWISE.name,), traits=traits)


def warm_up(backend: Backend) -> None:
    counting.warm_up(backend)
    # Each file is large enough for its reader's kernels.
    grid = {"columns": ["Ash", "Birch", "Cedar"], "count": "none", "best": "lowest"}
    for head, line, plan in (
        (b"", b"Ash > Birch\n", {}),
        (b"Ash,Birch,Cedar\n", b"1,30,No opinion\n2,1,3\n", grid),
    ):
        file = io.BytesIO(head + line * (_WARM_UP_BYTES // len(line)))
        run_election(file, ElectionOptions.parse({**plan, "backend": backend})).report()

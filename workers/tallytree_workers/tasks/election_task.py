"""What the engine computes and keeps for an election, and how it answers from that."""

import io
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from tallytree.elections import api
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.count.ranking_rows import read_rows, write_rows
from tallytree.elections.count.tally import KEPT_CANDIDATES, Tally
from tallytree.elections.exports import ASKABLE
from tallytree.elections.exports.ballot_files import unfit_formats
from tallytree.elections.fingerprint import sha256_of
from tallytree.elections.finished import BALLOTS, PAIRWISE, FinishedElection
from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.meetings.queries import ALL_CONTESTS
from tallytree.elections.options import ElectionOptions
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.report import ElectionReport
from tallytree.elections.voter_counts import as_vote_array
from tallytree.errors import InputError
from tallytree.io.reading import MOST_READINGS, OfferedReading
from tallytree.jobs.files import RANKING
from tallytree.jobs.matrices import keep_matrix, read_matrix
from tallytree.kernels.backend import Backend
from tallytree.progress import stage
from tallytree.queries import Askable, Download, named
from tallytree_workers.tasks.job import FinishedJob, Job, Result

_WARM_UP_BYTES = 1_200_000
_WRITTEN_NUMBERS_PER_SECOND = 2e6  # on one core
_ALL_QUERIES = OfferedReading(
    text="Fuse the runs: count each query by itself.", options={"all_questions": True}, examples=[]
)


def perform(job: Job) -> Result:
    options = _options(job.spec.options)
    timings: dict[str, float] = {}
    try:
        with job.upload() as upload:
            ballots = api.read_election(upload, options, timings)
    except InputError as refusal:
        earlier = job.recounted(BallotOptions)  # the release that counted it may not have asked
        if not earlier or ALL_CONTESTS.met_by(earlier.traits):
            is_of_runs = refusal.reading and refusal.reading.format == "trec"
            if is_of_runs and refusal.option == "question" and not options.question:
                refusal.readings = [_ALL_QUERIES, *refusal.readings][:MOST_READINGS]
            raise
        ballots = replace(election_of(earlier), reading=earlier.report(ElectionReport).reading)
    job.expect(api.estimated_seconds(ballots, options))
    result = api.count_election(ballots, options, timings)
    kept = (PAIRWISE.name,) if result.num_candidates <= KEPT_CANDIDATES or options.matrices else ()
    small_parts = {}
    if kept:
        with stage("store", timings):
            small_parts = keep_matrix(
                job.context, job.spec.id, PAIRWISE.name, result.candidates, result.pairwise
            )
    finished = result.finished()
    if finished.report.omitted:
        with stage("store", finished.report.timings), job.context.files.writing(job.spec.id, RANKING) as file:
            write_rows(finished.load_rows(), file)
    traits = tuple(trait for trait in finished.traits if trait != PAIRWISE.name)
    return Result(finished.report, kept, (*traits, *unfit_formats(finished.tally)), small_parts)


def answer(job: FinishedJob, name: str, parameters: dict[str, Any], file: IO[bytes]) -> None:
    asked = named(name, ASKABLE)
    if "question" in parameters:
        raise InputError("this job counted one contest, so leave question unset", option="question")
    if isinstance(asked, Download):
        asked.function(_finished(job, asked), name)(file)
    else:
        file.write(asked.ask(_finished(job, asked), parameters).model_dump_json().encode())


def _options(given: dict[str, Any]) -> ElectionOptions:
    """A job of one contest may have been given all_questions=false."""
    return ElectionOptions.part_of(MeetingRules.parse(given))


def _finished(job: FinishedJob, asked: Askable) -> FinishedElection:
    report = job.report(ElectionReport)

    def expect_to_write(numbers: int) -> None:
        job.expect(numbers / _WRITTEN_NUMBERS_PER_SECOND if isinstance(asked, Download) else 0)

    def load_tally() -> Tally:
        """From the kept counts where they are enough, and else from the upload."""
        if asked.needs and asked.needs.name == BALLOTS.name:
            tally, _ = api.tally_of(election_of(job), report.options, {})
            expect_to_write(len(tally.election.marks.choices) if isinstance(tally.election, Ballots) else 0)
            return tally
        expect_to_write(report.num_candidates**2)
        if PAIRWISE.name in job.kept:
            candidates, matrix = read_matrix(job.context, job.spec.id, PAIRWISE.name)
            rules = report.options.model_copy(update={"exclude": []})
            return api.tally_of(Pairwise(matrix, candidates), rules, {})[0]
        tally, _ = api.tally_of(election_of(job), report.options, {})
        job.expect(tally.ranking_seconds())
        return tally

    def load_sha256() -> str:
        with job.upload() as upload:
            return sha256_of(upload)

    def load_analysed() -> ElectionReport:
        election = election_of(job)
        options = report.options.model_copy(update={"analysis": True, "resamples": None})
        job.expect(api.estimated_seconds(election, options))
        return api.count_election(election, options, {}, again=True).report()

    def load_rows() -> pa.Table:
        with job.context.files.on_disk(job.spec.id, RANKING) as path:
            return read_rows(path)

    traits = (*job.kept, *job.traits)
    return FinishedElection(
        traits, report, load_tally, load_sha256, load_analysed, job.expect, load_rows=load_rows
    )


def election_of(job: FinishedJob) -> Ballots | Pairwise:
    def gives_the_result(election: Ballots | Pairwise) -> bool:
        report = job.report(ElectionReport)
        tally, _ = api.tally_of(election, report.options, {})
        voters = election.num_voters if isinstance(election, Ballots) else None
        has_all = set(tally.candidates).issuperset(report.tier_by_name())
        if not has_all or (voters, tally.size) != (report.num_voters, report.num_candidates):
            return False
        if PAIRWISE.name not in job.kept:
            return (
                api.count_election(election, report.options, {}, again=True).report().ranking
                == report.ranking
            )
        candidates, matrix = read_matrix(job.context, job.spec.id, PAIRWISE.name)
        position = {name: at for at, name in enumerate(tally.candidates)}
        counts = tally.counts_among([position[name] for name in candidates])
        return np.array_equal(as_vote_array(counts, tally.decimals), matrix)

    def has_its_size(election: Ballots | Pairwise) -> bool:
        return isinstance(election, Pairwise) or election.num_voters == job.report(ElectionReport).num_voters

    with job.upload() as upload:
        return job.read_again(
            lambda options: api.read_election(upload, _options(options), {}),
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

"""The answers to questions about a finished election."""

from functools import partial
from typing import IO

from tallytree.elections import counting
from tallytree.elections.analysis.why import explain
from tallytree.elections.ballots import Ballots
from tallytree.elections.exports import DOWNLOADS, Download
from tallytree.elections.exports.counted import Counted
from tallytree.elections.exports.ranking_csv import ranking_table
from tallytree.elections.fingerprint import sha256_of
from tallytree.elections.options import ElectionOptions, Pair
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.report import Analysis, ElectionReport
from tallytree.elections.run import read_election
from tallytree.elections.tally import Tally
from tallytree.io.csv_output import write_table_csv
from tallytree.options import Options
from tallytree_workers.tasks.job import Answer, FinishedJob

# What one CPU core gets through in a second.
_SEARCHED_CELLS_PER_SECOND = 2e7
_WRITTEN_NUMBERS_PER_SECOND = 2e6


def why(job: FinishedJob, pair: Pair, file: IO[bytes]) -> None:
    report = job.report(ElectionReport)
    job.expect(report.num_candidates**2 / _SEARCHED_CELLS_PER_SECOND)
    [answer] = explain(_tally(job, report), report, [(pair.a, pair.b)])
    file.write(answer.model_dump_json().encode())


def analysis(job: FinishedJob, _: Options, file: IO[bytes]) -> None:
    report = job.report(ElectionReport)
    if report.alternatives is None:
        options = ElectionOptions.parse({**job.spec.options, "analysis": True})
        election = _election(job)
        job.expect(counting.estimated_seconds(election, options))
        report = counting.count_election(election, options, {}).report()
    file.write(report.model_dump_json(include=set(Analysis.model_fields)).encode())


def ranking_csv(job: FinishedJob, _: Options, file: IO[bytes]) -> None:
    write_table_csv(ranking_table(job.report(ElectionReport)), file)


def download(wanted: Download, job: FinishedJob, _: Options, file: IO[bytes]) -> None:
    report, sha256 = job.report(ElectionReport), None
    if wanted.needs != "ballots":
        job.expect(report.num_candidates**2 / _WRITTEN_NUMBERS_PER_SECOND)
    if wanted.name == "report.html":
        with job.upload() as upload:
            sha256 = sha256_of(upload)
    tally = _tally(job, report, with_ballots=wanted.needs == "ballots")
    if wanted.needs == "ballots" and isinstance(tally.election, Ballots):
        job.expect(len(tally.election.marks.choices) / _WRITTEN_NUMBERS_PER_SECOND)
    wanted.prepare(Counted(tally, report, sha256))(file)


def _tally(job: FinishedJob, report: ElectionReport, *, with_ballots: bool = False) -> Tally:
    """From the kept counts where they are enough, and else from the upload."""
    if with_ballots or "pairwise" not in job.kept:
        tally, _ = counting.tally_of(_election(job), report.options, {})
        job.expect(0 if with_ballots else tally.ranking_seconds())
        return tally
    candidates, matrix = job.matrix("pairwise")
    return counting.tally_of(
        Pairwise(matrix, candidates), report.options.model_copy(update={"exclude": []}), {}
    )[0]


def _election(job: FinishedJob) -> Ballots | Pairwise:
    with job.upload() as upload:
        return read_election(upload, ElectionOptions.parse(job.spec.options), {})


# Each question's name, with the model of its parameters and the function that answers it.
ANSWERS: dict[str, tuple[type[Options], Answer]] = {
    **{wanted.name: (Options, partial(download, wanted)) for wanted in DOWNLOADS},
    "ranking.csv": (Options, ranking_csv),  # needs neither the counts nor the upload
    "why": (Pair, why),
    "analysis": (Options, analysis),
}

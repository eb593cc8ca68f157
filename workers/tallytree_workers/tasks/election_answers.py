"""The answers to questions about a finished election."""

import math
from typing import IO

from tallytree.elections import api
from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import OF_ONE_CONTEST, MeetingOptions, parse_per_question
from tallytree.elections.count.reasons import explain
from tallytree.elections.count.tally import Tally
from tallytree.elections.exports import DOWNLOADS, MEETING
from tallytree.elections.fingerprint import sha256_of
from tallytree.elections.finished import FinishedElection
from tallytree.elections.options import ElectionOptions
from tallytree.elections.pairwise import Pairwise
from tallytree.elections.queries.declared import ANALYSIS, BALLOTS, PAIRWISE, WHY, Pair
from tallytree.elections.report import Analysis, ElectionReport, Why
from tallytree.errors import InputError
from tallytree.options import Options
from tallytree.queries import Download
from tallytree_workers.meetings import contest_of, readings_per_question
from tallytree_workers.tasks.answers import Answers
from tallytree_workers.tasks.election_task import election_of
from tallytree_workers.tasks.job import FinishedJob

# What one CPU core gets through in a second.
_SEARCHED_CELLS_PER_SECOND = 2e7
_WRITTEN_NUMBERS_PER_SECOND = 2e6
_OF_THE_ROWS = {"format", "header", "header_line", "skip_lines", "question_column"}


def _write_download(download: Download, job: FinishedJob, parameters: Options, file: IO[bytes]) -> None:
    report = job.report(ElectionReport)
    if isinstance(parameters, MeetingOptions):
        return _write_meeting(job, report, parameters, file)

    def load_tally() -> Tally:
        if download.needs != BALLOTS:
            job.expect(report.num_candidates**2 / _WRITTEN_NUMBERS_PER_SECOND)
            return _tally(job, report)
        tally = _tally(job, report, with_ballots=True)
        if isinstance(tally.election, Ballots):
            job.expect(len(tally.election.marks.choices) / _WRITTEN_NUMBERS_PER_SECOND)
        return tally

    def load_sha256() -> str | None:
        with job.upload() as upload:
            return sha256_of(upload)

    download.function(FinishedElection(report, load_tally, load_sha256), download.name)(file)
    return None


def _write_meeting(job: FinishedJob, report: ElectionReport, asked: MeetingOptions, file: IO[bytes]) -> None:
    job.expect(math.inf)  # any contest may be a committee's
    given, per_question = job.spec.options, parse_per_question(asked.per_question)
    shared = {option: value for option, value in given.items() if option not in OF_ONE_CONTEST}
    own = {str(report.question): {option: given[option] for option in OF_ONE_CONTEST & given.keys()}}
    if "" in given.get("no_mark", ()):  # that all other texts are marks was said of this contest alone
        own[str(report.question)]["no_mark"] = given["no_mark"]
        shared["no_mark"] = list(filter(None, given["no_mark"]))
    title = asked.title or given.get("filename") or "Results"

    def write() -> None:
        merged = {name: own.get(name, {}) | per_question.get(name, {}) for name in own | per_question}
        with job.upload() as upload, readings_per_question(asked.per_question):
            MEETING.function(upload, merged, **shared, title=title).write(file)

    try:
        write()
    except InputError as refusal:  # the release that counted this contest may not have asked
        was_counted = refusal.readings and contest_of(refusal) in (None, report.question)
        if not (was_counted and (reading := election_of(job).reading)):
            raise
        own[str(report.question)] |= reading.plan
        shared |= {option: reading.plan[option] for option in _OF_THE_ROWS & reading.plan.keys()}
        write()


answers = Answers((*DOWNLOADS, MEETING), _write_download)


@answers.to(WHY)
def why(job: FinishedJob, pair: Pair) -> Why:
    report = job.report(ElectionReport)
    job.expect(report.num_candidates**2 / _SEARCHED_CELLS_PER_SECOND)
    [answer] = explain(_tally(job, report), report, [(pair.a, pair.b)])
    return answer


@answers.to(ANALYSIS)
def analysis(job: FinishedJob, _: Options) -> Analysis:
    report = job.report(ElectionReport)
    if report.other_methods is None:
        options = ElectionOptions.parse({**job.spec.options, "analysis": True}).model_copy(
            update={"resamples": None}
        )
        election = election_of(job)
        job.expect(api.estimated_seconds(election, options))
        report = api.count_election(election, options, {}).report()
    return Analysis(**{name: getattr(report, name) for name in Analysis.model_fields})


def _tally(job: FinishedJob, report: ElectionReport, *, with_ballots: bool = False) -> Tally:
    """From the kept counts where they are enough, and else from the upload."""
    if with_ballots or PAIRWISE.name not in job.kept:
        tally, _ = api.tally_of(election_of(job), report.options, {})
        job.expect(0 if with_ballots else tally.ranking_seconds())
        return tally
    candidates, matrix = job.matrix(PAIRWISE.name)
    return api.tally_of(Pairwise(matrix, candidates), report.options.model_copy(update={"exclude": []}), {})[
        0
    ]

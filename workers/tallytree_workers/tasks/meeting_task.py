"""What the engine keeps for a job that counts all contests of its file, and how it answers from that."""

import math
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any

from tallytree.elections import api
from tallytree.elections.contests import FEW_CONTESTS
from tallytree.elections.exports import ASKABLE, MEETING
from tallytree.elections.exports.ballot_files import unfit_formats
from tallytree.elections.fingerprint import sha256_of
from tallytree.elections.finished import BALLOTS, PAIRWISE, SEVERAL_QUESTIONS
from tallytree.elections.meeting_options import MeetingOptions, MeetingRules, parse_per_question
from tallytree.elections.meetings.agenda import read_agenda
from tallytree.elections.meetings.count import count_meeting, estimated_seconds
from tallytree.elections.meetings.count import warm_up as warm_up_batches
from tallytree.elections.meetings.downloads import MEETING_DOWNLOADS
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.elections.meetings.queries import (
    ALL_CONTESTS,
    CONTESTS,
    WantedContests,
    contest_page,
    positions_found,
)
from tallytree.elections.meetings.stored import open_meeting, write_meeting
from tallytree.errors import InputError
from tallytree.kernels.backend import Backend
from tallytree.progress import listening, stage
from tallytree.queries import Download, named
from tallytree_workers.tasks.job import FinishedJob, Job, Result

# The job's files.
_MEETING = "meeting"
_SHA256 = "sha256"
# On one core, beside the count itself.
_SECONDS_PER_REPORT = 0.003
_SECONDS_PER_SECTION = 0.02  # of meeting.html
_WRITTEN_NUMBERS_PER_SECOND = 2e6


def perform(job: Job) -> Result:
    timings: dict[str, float] = {}
    with job.upload() as upload:
        rules = MeetingRules.parse(job.spec.options)
        agenda = read_agenda(upload, rules, timings, is_upload=True, expect=job.expect)
    job.expect(estimated_seconds(agenda))
    meeting = count_meeting(agenda, timings)
    with stage("store", timings), _unheard(), job.context.files.writing(job.spec.id, _MEETING) as file:
        write_meeting(meeting, file)
        report = meeting.report()
    of_each = (trait.name for trait in (ALL_CONTESTS, SEVERAL_QUESTIONS, PAIRWISE, BALLOTS))
    # All contests share the links, so a format is left out only where it fits none of the first.
    firsts = range(min(len(meeting), FEW_CONTESTS))
    tallies = (api.tally_of(agenda.ballots(at), agenda.options_of(at), {})[0] for at in firsts)
    unfit = sorted(set.intersection(*(set(unfit_formats(tally)) for tally in tallies)))
    return Result(report.model_copy(update={"timings": timings}), traits=(*of_each, *meeting.traits, *unfit))


def answer(job: FinishedJob, name: str, parameters: dict[str, Any], file: IO[bytes]) -> None:
    own = {option: value for option, value in parameters.items() if option != "question"}
    with job.context.files.on_disk(job.spec.id, _MEETING) as path:
        meeting = open_meeting(path, cache(partial(_sha256, job)))
        if (question := parameters.get("question")) is not None:
            _answer_of_contest(job, meeting, meeting.position_of(question), name, own, file)
        elif name == CONTESTS.name:
            wanted = WantedContests.parse(own)
            _expect_reports(
                job, meeting, positions_found(meeting, wanted.search)[wanted.offset :][: wanted.limit]
            )
            with _unheard():
                file.write(contest_page(meeting, wanted).model_dump_json().encode())
        elif name in (download.name for download in MEETING_DOWNLOADS):
            if name == MEETING.name:
                meeting = _as_asked(job, meeting, MeetingOptions.parse(own))
                job.expect(len(meeting) * _SECONDS_PER_SECTION)
            numbers = path.stat().st_size
            job.expect(len(meeting.alone) * _SECONDS_PER_REPORT + numbers / _WRITTEN_NUMBERS_PER_SECOND)
            named(name, MEETING_DOWNLOADS).function(meeting, name)(file)
        else:
            cause = f"{name} is about one contest, and this job counted all questions"
            raise InputError(cause, option="question", remedy="name one as question")


def _unheard() -> AbstractContextManager[None]:
    """The stages of one contest among many say nothing of the job's progress."""
    return listening(lambda *_: None)


def _answer_of_contest(
    job: Job, meeting: FinishedMeeting, contest: int, name: str, parameters: dict[str, Any], file: IO[bytes]
) -> None:
    job.expect(_seconds_to_count(meeting, contest))
    asked, election = named(name, ASKABLE), replace(meeting.election(contest), expect=job.expect)
    if isinstance(asked, Download):
        job.expect(election.report.num_candidates**2 / _WRITTEN_NUMBERS_PER_SECOND)
        asked.function(election, name)(file)
    else:
        file.write(asked.ask(election, parameters).model_dump_json().encode())


def _seconds_to_count(meeting: FinishedMeeting, contest: int) -> float:
    return api.estimated_seconds(meeting.agenda.ballots(contest), meeting.agenda.options_of(contest))


def _expect_reports(job: Job, meeting: FinishedMeeting, contests: Iterable[int]) -> None:
    """A contest whose report was not stored is counted again for it."""
    seconds = 0.0
    for contest in contests if job.quick else ():
        if contest not in meeting.alone:
            job.expect(seconds := seconds + _SECONDS_PER_REPORT + _seconds_to_count(meeting, contest))


def _as_asked(job: Job, meeting: FinishedMeeting, asked: MeetingOptions) -> FinishedMeeting:
    """The meeting under another title, or counted again with more rules than the job's own."""
    rules = meeting.agenda.options
    titled = rules.model_copy(update={"title": asked.title or rules.title})
    if not asked.per_question:
        return replace(meeting, agenda=replace(meeting.agenda, options=titled))
    job.expect(math.inf)
    changed = titled.model_copy(update={"per_question": asked.per_question})
    with job.upload() as upload:
        agenda = read_agenda(upload, changed, {}, stored=parse_per_question(rules.per_question))
    origin = agenda.origin._replace(filename=meeting.agenda.origin.filename)
    return count_meeting(replace(agenda, origin=origin), {})


def _sha256(job: Job) -> str:
    """Of the upload. Each contest's report shows it, so it is kept once it is known."""
    files = job.context.files
    try:
        with files.open(job.spec.id, _SHA256) as kept:
            return kept.read().decode()
    except FileNotFoundError:
        with job.upload() as upload, files.writing(job.spec.id, _SHA256) as file:
            file.write((digest := sha256_of(upload)).encode())
        return digest


def warm_up(backend: Backend) -> None:
    if backend == "cpu":  # batches have no other
        warm_up_batches()

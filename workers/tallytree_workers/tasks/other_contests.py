"""`meeting.html` of a job that counted one contest: it counts the file's others too."""

import math
from typing import IO, Any

from tallytree.elections.meeting_options import OF_ONE_CONTEST, MeetingOptions, MeetingRules
from tallytree.elections.meetings.agenda import contest_of, read_agenda
from tallytree.elections.meetings.count import count_meeting
from tallytree.elections.meetings.meeting import Meeting
from tallytree.elections.report import ElectionReport
from tallytree.errors import InputError
from tallytree_workers.tasks.election_task import election_of
from tallytree_workers.tasks.job import FinishedJob

_OF_THE_ROWS = {"format", "header", "header_line", "skip_lines", "question_column"}


def answer(job: FinishedJob, name: str, parameters: dict[str, Any], file: IO[bytes]) -> None:
    report, asked = job.report(ElectionReport), MeetingOptions.parse(parameters)
    job.expect(math.inf)  # any contest may be a committee's
    given = job.spec.options
    shared = {option: value for option, value in given.items() if option not in OF_ONE_CONTEST}
    own = {str(report.question): {option: given[option] for option in OF_ONE_CONTEST & given.keys()}}
    if "" in given.get("no_mark", ()):  # that all other texts are marks was said of this contest alone
        own[str(report.question)]["no_mark"] = given["no_mark"]
        shared["no_mark"] = list(filter(None, given["no_mark"]))
    title = asked.title or given.get("filename") or "Results"

    def write() -> None:
        of_all = {"title": title, "all_questions": True, "per_question": asked.per_question}
        with job.upload() as upload:
            agenda = read_agenda(upload, MeetingRules.parse(shared | of_all), {}, stored=own)
        Meeting(count_meeting(agenda, {})).write(file)

    try:
        write()
    except InputError as refusal:  # the release that counted this contest may not have asked
        was_counted = refusal.readings and contest_of(refusal) in (None, report.question)
        if not (was_counted and (reading := election_of(job).reading)):
            raise
        own[str(report.question)] |= reading.plan
        shared |= {option: reading.plan[option] for option in _OF_THE_ROWS & reading.plan.keys()}
        write()

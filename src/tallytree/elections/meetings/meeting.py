"""The library's way to count every contest of one file."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any, Unpack

from tallytree.arguments import check_type, checked_path
from tallytree.elections.exports import download_for
from tallytree.elections.finished import Writer
from tallytree.elections.meeting_options import MeetingRules, PerQuestion, written_per_question
from tallytree.elections.meetings.agenda import read_agenda
from tallytree.elections.meetings.count import count_meeting
from tallytree.elections.meetings.downloads import MEETING_DOWNLOADS
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.options import ElectionOptions
from tallytree.elections.result import ElectionResult
from tallytree.errors import InputError, listed
from tallytree.io.reading import Reading, assumed_in
from tallytree.io.source import File
from tallytree.keywords import MeetingKeywords
from tallytree.options import lists_options
from tallytree.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class Meeting:
    """Every contest of one file, as `rank_questions` returns them.

    >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
    >>> {question: result.winners for question, result in meeting.results.items()}
    {'Chair': ['Okafor'], 'Board': ['Lindqvist']}
    """

    _finished: FinishedMeeting

    @property
    def title(self) -> str | None:
        """The name on the report: the option, or else the file's name."""
        return self._finished.title

    @property
    def results(self) -> Mapping[str, ElectionResult]:
        """An `ElectionResult` for each question, in the file's order. Each is made when it is read."""
        return _Results(self._finished)

    @property
    def reading(self) -> Reading | None:
        """How the file was read. None where each contest was read by itself, and so has its own."""
        return self._finished.report(0).reading

    @property
    def warnings(self) -> list[str]:
        """What was unusual in the whole file. Each result has its own too."""
        return self._finished.report(0).warnings

    def report(self) -> MeetingReport:
        """The results as the model that `--json` prints.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> [contest.question for contest in meeting.report().contests]
        ['Chair', 'Board']
        """
        return self._finished.report(None)

    def save(self, path: str | os.PathLike[str], download: str | None = None) -> None:
        """Write the report, every contest's ranking, or the fused run to a file.

        Args:
            path: The file to write. A name that ends in `.csv` gets `ranking.csv`, one that ends in `.trec`
                gets `run.trec`, and any other the report.
            download: Which download to write, whatever the file's name: `meeting.html`, `ranking.csv` or
                `run.trec`.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> meeting.save("meeting.html")
        >>> meeting.save("ranking.csv")
        """
        path = checked_path(path)
        by_name = path.name if path.suffix.lower() in (".csv", ".trec") else "meeting.html"
        write = self._writer(by_name if download is None else download)
        with path.open("wb") as file:
            write(file)

    def write(self, file: IO[bytes], download: str = "meeting.html") -> None:
        """Write one of the downloads of `save` to an open file.

        Args:
            file: A binary file.
            download: Its name.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> with open("meeting.html", "wb") as file:
        ...     meeting.write(file)
        """
        self._writer(download)(file)

    def finished(self) -> FinishedMeeting:
        """What the pages and downloads are made from. For tallytree's own use."""
        return self._finished

    def __repr__(self) -> str:
        return f"<Meeting: {counted(len(self._finished), 'contest')}{assumed_in(self.reading)}>"

    def _writer(self, download: str) -> Writer:
        check_type(download, str | os.PathLike, "download", 'a name such as "ranking.csv"')
        wanted = download_for(download, MEETING_DOWNLOADS)
        if wanted.needs and wanted.needs.name not in self._finished.traits:
            raise InputError(wanted.needs.refusal(self._finished.noun, wanted.name))
        write: Writer = wanted.function(self._finished, wanted.name)
        return write


class _Results(Mapping[str, ElectionResult]):
    def __init__(self, meeting: FinishedMeeting) -> None:
        self._meeting = meeting

    def __getitem__(self, question: str) -> ElectionResult:
        return self._meeting.result(self._meeting.positions[question])

    def __contains__(self, question: object) -> bool:
        return question in self._meeting.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._meeting.agenda.questions)

    def __len__(self) -> int:
        return len(self._meeting)

    def __repr__(self) -> str:
        return f"<results of {listed(self)}>"


@lists_options(ElectionOptions)
def rank_questions(
    file: File | Any, per_question: PerQuestion | list[str] | None = None, **options: Unpack[MeetingKeywords]
) -> Meeting:
    """Count every contest of a file: a form's questions, a long table's, or the queries of TREC runs.

    Args:
        file: As for `read_ballots`.
        per_question: Options for single contests, by the question or a part of it that only one has.
            Or a list of texts such as `Board:seats=2`, which is what a refusal's readings offer.
        **options: Those of `read_ballots` and of `rank`, for all contests. `title` names the meeting.

    >>> meeting = tt.rank_questions("examples/annual_meeting.csv", {"Board": {"seats": 2}})
    >>> meeting.results["Chair"].winners, meeting.results["Board"].elected
    (['Okafor'], ['Lindqvist', 'Haddad'])
    """
    if not isinstance(per_question, list):
        check_type(per_question, dict | None, "per_question", 'a dict such as {"Board": {"seats": 3}}')
        for own in (per_question or {}).values():
            check_type(own, dict, "each value of per_question", 'a dict such as {"seats": 3}')
        per_question = written_per_question(per_question or {})
    return run_meeting(
        file, MeetingRules.parse({**options, "all_questions": True, "per_question": per_question})
    )


def run_meeting(file: File | Any, rules: MeetingRules) -> Meeting:
    """A whole job, from file to result."""
    timings: dict[str, float] = {}
    return Meeting(count_meeting(read_agenda(file, rules, timings), timings))

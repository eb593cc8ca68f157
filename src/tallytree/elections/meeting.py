"""Every contest of one form, counted together."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any, Unpack

from tallytree.arguments import check_type, checked_path
from tallytree.elections.api import run_election
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.contests import PerQuestion, count_each, parse_per_question
from tallytree.elections.exports import MEETING
from tallytree.elections.options import ElectionOptions
from tallytree.elections.read import read_ballots
from tallytree.elections.report import MeetingReport
from tallytree.elections.result import ElectionResult
from tallytree.io.source import File
from tallytree.keywords import MeetingKeywords
from tallytree.options import lists_options


@dataclass(frozen=True)
class Meeting:
    """Every contest of one form, as `rank_questions` returns them.

    Args:
        title: The name on the report.
        results: An `ElectionResult` for each question, in the file's order.

    >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
    >>> {question: result.winners for question, result in meeting.results.items()}
    {'Chair': ['Okafor'], 'Board': ['Lindqvist']}
    """

    title: str | None
    results: dict[str, ElectionResult]

    def report(self) -> MeetingReport:
        """The results as the model that `--json` prints.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> [contest.question for contest in meeting.report().contests]
        ['Chair', 'Board']
        """
        return MeetingReport(title=self.title, contests=[result.report() for result in self.results.values()])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML report, with a section for each contest.

        Args:
            path: The file to write.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> meeting.save("meeting.html")
        """
        with io.BytesIO() as page:
            self.write(page)
            checked_path(path).write_bytes(page.getvalue())

    def write(self, file: IO[bytes]) -> None:
        """Write the report of `save` to an open file.

        Args:
            file: A binary file.

        >>> meeting = tt.rank_questions("examples/annual_meeting.csv", title="Annual meeting")
        >>> with open("meeting.html", "wb") as file:
        ...     meeting.write(file)
        """
        file.write(MEETING.function(self.title, [result.finished() for result in self.results.values()]))


@lists_options(ElectionOptions)
def rank_questions(
    file: File | Any, per_question: PerQuestion | list[str] | None = None, **options: Unpack[MeetingKeywords]
) -> Meeting:
    """Count every contest of a form's export.

    Args:
        file: As for `read_ballots`.
        per_question: Options for single contests, by the question or a part of it that only one has.
            Or a list of texts such as `Board:seats=2`, which is what a refusal's readings offer.
        **options: Those of `read_ballots` and of `rank`, for all contests. `title` names the meeting.

    >>> meeting = tt.rank_questions("examples/annual_meeting.csv", {"Board": {"seats": 2}})
    >>> meeting.results["Chair"].winners, meeting.results["Board"].elected
    (['Okafor'], ['Lindqvist', 'Haddad'])
    """
    if isinstance(per_question, list):
        per_question = parse_per_question(map(str, per_question))
    check_type(per_question, dict | None, "per_question", 'a dict such as {"Board": {"seats": 3}}')
    for own in (per_question or {}).values():
        check_type(own, dict, "each value of per_question", 'a dict such as {"seats": 3}')
    return count_meeting(file, options, per_question or {})


def count_meeting(
    file: File | Any, options: Mapping[str, Any], per_question: PerQuestion, stored: PerQuestion | None = None
) -> Meeting:
    content = read() if callable(read := getattr(file, "read", None)) else None

    def opened() -> Any:
        return io.BytesIO(content) if isinstance(content, bytes) else file

    def questions_of() -> list[str]:
        reading = {name: value for name, value in options.items() if name in BallotOptions.model_fields}
        return list(read_ballots(opened(), **reading).origin.questions)

    results = count_each(
        lambda own: run_election(opened(), ElectionOptions.parse(own)),
        questions_of,
        options,
        per_question,
        stored,
    )
    filename = next(iter(results.values())).finished().tally.election.origin.filename
    return Meeting(options.get("title") or filename, results)

"""`tallytree rank`: from a file of ballots to the ranking."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tallytree.elections.exports import DOWNLOADS, download_for
from tallytree.elections.finished import BALLOTS, PAIRWISE
from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.meetings.downloads import MEETING_DOWNLOADS
from tallytree.elections.options import ElectionOptions
from tallytree.elections.report import Why
from tallytree.errors import InputError
from tallytree.queries import Download
from tallytree_app.cli.flags import (
    FileArgument,
    JsonFlag,
    KeyFlag,
    ServerFlag,
    output_flag,
    refused_as,
    with_option_flags,
)
from tallytree_app.cli.job import LocalElection, LocalMeeting, run_job
from tallytree_app.cli.outputs import check_outputs
from tallytree_app.cli.rank_report import CONTESTS_SHOWN, print_meeting, print_ranking, print_why
from tallytree_app.cli.terminal import print_json, showing_progress

Report = Annotated[Path | None, output_flag("--report", help="Save the printable report, as one HTML file.")]
Outputs = Annotated[
    list[Path] | None,
    output_flag(
        "--output",
        "-o",
        help=f"Save the download whose name ends OUT: {', '.join(each.name for each in DOWNLOADS)}. "
        "With --all-questions: meeting.html, ranking.csv, or run.trec, which implies it. "
        "Repeat the flag for each.",
    ),
]
WhyFlag = Annotated[
    tuple[str, str] | None,
    typer.Option("--why", metavar="A B", help="Print why A beats B, or does not, instead of the ranking."),
]
AllQuestions = Annotated[
    bool,
    typer.Option("--all-questions", help="Count each contest of the file. The outputs then cover them all."),
]
PerQuestion = Annotated[
    list[str] | None,
    typer.Option(
        "--per-question",
        metavar="QUESTION:OPTION=VALUE",
        help=(
            "With --all-questions, an option for one contest, as in Board:seats=3. Repeat the flag for each."
        ),
    ),
]


@with_option_flags
def rank(
    file: FileArgument,
    options: ElectionOptions,
    as_json: JsonFlag = False,
    why: WhyFlag = None,
    report: Report = None,
    outputs: Outputs = None,
    all_questions: AllQuestions = False,
    per_question: PerQuestion = None,
    server: ServerFlag = None,
    key: KeyFlag = None,
) -> None:
    """Rank the candidates of an election by the Schulze method, or another."""
    check_outputs([*filter(None, [report]), *(outputs or [])], file)
    fuses = any(path.suffix.lower() == ".trec" for path in outputs or [])
    if fuses and options.question:
        raise InputError("run.trec holds every query of the file, so leave --question out", option="question")
    if all_questions or fuses:
        if why:
            raise InputError("--why is about one contest; choose it with --question")
        of_all = {path: download_for(path, MEETING_DOWNLOADS) for path in outputs or []}
        of_all |= {report: download_for("meeting.html", MEETING_DOWNLOADS)} if report else {}
        given = options.model_dump(exclude_unset=True) | {"per_question": per_question or []}
        return _rank_all(file, given | {"all_questions": True}, of_all, as_json, server, key)
    if per_question:
        raise InputError("--per-question has no use without --all-questions")
    saves = {path: download_for(path) for path in outputs or []}
    saves |= {report: download_for("report.html")} if report else {}
    with ExitStack() as stack, showing_progress() as show:
        local = partial(LocalElection, wants_matrices=any(each.needs == PAIRWISE for each in saves.values()))
        election = run_job(local, file, options, saves.values(), server, key, show, stack)
        result = election.report()
        with refused_as("why"):
            answer = election.ask("why", a=why[0], b=why[1]) if why else result
        for path, download in saves.items():
            election.save(download, path)
    if as_json:
        print_json(answer)
    elif isinstance(answer, Why):
        print_why(answer, result)
    else:
        with_ballots = any(each.needs and each.needs.name == BALLOTS.name for each in saves.values())
        print_ranking(answer, list(saves), with_ballots)
    return None


def _rank_all(
    file: str,
    given: dict[str, Any],
    saves: dict[Path, Download],
    as_json: bool,
    server: str | None,
    key: str | None,
) -> None:
    with ExitStack() as stack, showing_progress() as show:
        job: Any = run_job(
            LocalMeeting, file, MeetingRules.parse(given), saves.values(), server, key, show, stack
        )
        for path, download in saves.items():
            job.save(download, path)
        meeting = job.report(None if as_json else CONTESTS_SHOWN)
    if as_json:
        print_json(meeting)
    else:
        print_meeting(meeting, list(saves))

"""`tallytree rank`: from a file of ballots to the ranking."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from tallytree.elections.exports import DOWNLOADS, download_for
from tallytree.elections.options import ElectionOptions
from tallytree.elections.report import ElectionReport, Why
from tallytree.errors import listed, quoted
from tallytree_app.cli.account import print_assumptions, print_report
from tallytree_app.cli.flags import FileArgument, JsonFlag, KeyFlag, ServerFlag, input_of, with_option_flags
from tallytree_app.cli.local import LocalElection
from tallytree_app.cli.outputs import check_outputs
from tallytree_app.cli.remote import RemoteElection, cancelling, connected
from tallytree_app.cli.terminal import counted, plain, print_json, showing_progress, table_of

_ROWS_SHOWN = 2000
_WINNERS_NAMED = 20
_REPORT = "report.html"

Report = Annotated[
    Path | None,
    typer.Option(
        "--report", metavar="OUT", readable=False, help="Save the printable report, as one HTML file."
    ),
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        readable=False,
        help=f"Save the download whose name ends OUT: {', '.join(each.name for each in DOWNLOADS)}. "
        "Repeat the flag for each.",
    ),
]
WhyFlag = Annotated[
    tuple[str, str] | None,
    typer.Option("--why", metavar="A B", help="Print why A beats B, or does not, instead of the ranking."),
]


@with_option_flags
def rank(
    file: FileArgument,
    options: ElectionOptions,
    as_json: JsonFlag = False,
    why: WhyFlag = None,
    report: Report = None,
    outputs: Outputs = None,
    server: ServerFlag = None,
    key: KeyFlag = None,
) -> None:
    """Rank the candidates of an election by the Schulze method."""
    check_outputs([*filter(None, [report]), *(outputs or [])], file)
    saves = {path: download_for(path) for path in outputs or []}
    saves |= {report: download_for(_REPORT)} if report else {}
    with ExitStack() as job, showing_progress() as show:
        election: LocalElection | RemoteElection
        if server is None:
            election = LocalElection(input_of(file), options)
        else:
            client = job.enter_context(connected(server, key, show))
            election = RemoteElection(client, input_of(file), options, saves.values())
            job.enter_context(cancelling(election.job))
        result = election.report()
        answer = election.why(*why) if why else result
        for path, download in saves.items():
            election.save(download.name, path)
    if as_json:
        print_json(answer)
    elif isinstance(answer, Why):
        print_assumptions(result.reading)
        print("\n".join(map(plain, _why_lines(answer))), flush=True)
    else:
        _print_ranking(answer, list(saves))


def _print_ranking(report: ElectionReport, saved: list[Path]) -> None:
    facts = [*(("Saved", str(path)) for path in saved), *_rules(report), *_analysis(report)]
    if report.num_candidates > _ROWS_SHOWN:
        facts.insert(0, ("Shown", f"the first {_ROWS_SHOWN:,} candidates; --json gives all"))
    table = table_of(
        {"Place": "right", "Candidate": "left", "": "left"}, islice(report.places(), _ROWS_SHOWN)
    )
    print_report(report, _headline(report), table, facts)


def _headline(report: ElectionReport) -> str:
    winners = report.winners
    if report.elected is not None:
        undecided = f"; undecided: {listed(report.undecided)}" if report.undecided else ""
        return f"Elected: {listed(report.elected) or 'nobody'}{undecided}"
    if len(winners) == 1:
        return f"Winner: {winners[0]}"
    if len(winners) > _WINNERS_NAMED:
        return f"{len(winners):,} candidates are tied for first place"
    return f"Tied for first place: {listed(winners)}"


def _rules(report: ElectionReport) -> Iterator[tuple[str, str]]:
    options = report.options
    voters = "" if report.num_voters is None else ", " + counted(report.num_voters, "voter")
    if report.num_ballots is not None and report.num_voters is not None:
        voters = f", {counted(report.num_ballots, 'ballot')} carrying {counted(report.num_voters, 'vote')}"
    yield "Election", counted(report.num_candidates, "candidate") + voters
    named = {"method", "strength", "unranked", "seats", "tie_break", "seed", "quorum"}
    applied = options.model_dump(include=named, exclude_defaults=True)
    yield "Rules", ", ".join(f"{name} {value}" for name, value in applied.items())
    if options.exclude:
        yield "Excluded", listed(options.exclude)
    if options.default_option is not None:
        needs = f"; supermajority {listed(options.supermajority)}" if options.supermajority else ""
        yield "Default", quoted(options.default_option) + needs
    for option in report.dropped[:_ROWS_SHOWN]:
        yield "Dropped", f"{quoted(option.candidate)}: {option.reason}"
    for tie in report.ties_broken[:_ROWS_SHOWN]:
        yield "Drawn", listed(tie)


def _analysis(report: ElectionReport) -> Iterator[tuple[str, str]]:
    if report.condorcet_winner is not None:
        yield "Condorcet", f"{quoted(report.condorcet_winner)} wins every head-to-head"
    else:
        yield "Condorcet", "nobody wins every head-to-head"
        for label, members in (("Smith set", report.smith_set), ("Schwartz set", report.schwartz_set)):
            if members:
                yield label, "all candidates" if len(members) == report.num_candidates else listed(members)
    if report.alternatives is None:
        yield "Other rules", "not tried; --analysis tries them"
    elif report.alternatives and not any(other.differs for other in report.alternatives):
        yield "Other rules", f"give the same {'seats' if report.options.seats else 'winners'}"


def _why_lines(why: Why) -> Iterator[str]:
    yield why.sentence
    for start, end, path in ((why.a, why.b, why.path), (why.b, why.a, why.path_back)):
        yield ""
        yield f"Strongest path from {start} to {end}:" + ("" if path else " none")
        for link in path.links if path else []:
            weakest = " (weakest)" if path and link == path.weakest else ""
            yield f"  {link.winner} over {link.loser}, {link.votes:,} to {link.against:,}{weakest}"

"""Prints an election's result, or a why."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from tallytree.elections.meetings.report import MeetingReport
from tallytree.elections.method_table import METHODS
from tallytree.elections.ranking_table import ranking_table
from tallytree.elections.report import ElectionReport, Why
from tallytree.elections.wording import score
from tallytree.errors import listed, quoted
from tallytree.words import counted, plain
from tallytree_app.cli.reading_report import Fact, print_assumptions, print_report
from tallytree_app.cli.rounds import rounds_of
from tallytree_app.cli.shell import as_flags
from tallytree_app.cli.terminal import table_of

_ROWS_SHOWN = 2000
_ROWS_OF_A_CUT_REPORT = 100
CONTESTS_SHOWN = 20
_NAMED_RULES = {
    "method",
    "strength",
    "unranked",
    "seats",
    "tie_break",
    "rrf_k",
    "resamples",
    "seed",
    "quorum",
}


def print_ranking(report: ElectionReport, saved: list[Path], with_ballots: bool = False) -> None:
    most, way = (_ROWS_OF_A_CUT_REPORT, "-o ranking.csv") if report.omitted else (_ROWS_SHOWN, "--json")
    facts = [*(("Saved", str(path)) for path in saved), *_rules(report, most), *_analysis(report)]
    if with_ballots and (rules := report.options.for_a_recount()):
        facts.insert(len(saved), ("Recount with", as_flags(rules)))
    if report.num_candidates > most:
        facts.insert(0, ("Shown", f"the first {most:,} candidates; {way} gives all"))
    headings, rows = ranking_table(report)
    numbers = [at for at, heading in enumerate(headings) if heading not in ("Candidate", "")]
    table = table_of(headings, islice(rows, most), numbers)
    print_report(report, report.outcome, table, facts, *_steps(report))


def print_meeting(meeting: MeetingReport, saved: list[Path]) -> None:
    """A form's contests in full, and those of a larger file as a row each."""
    if meeting.reading is None and len(meeting.contests) == meeting.num_contests:
        for contest in meeting.contests:
            print(plain(f"== {contest.title} =="), end="\n\n", flush=True)
            print_ranking(contest, saved if contest is meeting.contests[-1] else [])
            print()
        return
    shown = meeting.contests[:CONTESTS_SHOWN]
    facts = [("Saved", str(path)) for path in saved]
    part = f"the first {len(shown)} contests" if len(shown) < meeting.num_contests else "each one's outcome"
    facts.append(("Shown", f"{part}; -o ranking.csv and --json give all, and --question one in full"))
    given = meeting.options.model_dump(include=_NAMED_RULES, exclude_defaults=True)
    facts.append(("Rules", _in_words({"method": meeting.options.method} | given)))
    rows = (
        [str(each.question), f"{each.num_candidates:,}", f"{each.num_voters:,}", each.outcome]
        for each in shown
    )
    table = table_of(["Question", "Candidates", "Voters", "Outcome"], rows, [1, 2])
    print_report(meeting, meeting.headline(), table, facts)


def _in_words(rules: dict[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in rules.items())


def _rules(report: ElectionReport, most_rows: int) -> Iterator[Fact]:
    options = report.options
    yield "Election", ", ".join(filter(None, [counted(report.num_candidates, "candidate"), report.turnout()]))
    named = _NAMED_RULES - (set() if METHODS[options.method].uses_strength else {"strength"})
    applied = options.model_dump(include=named, exclude_defaults=True)
    yield "Rules", _in_words(applied)
    if (seats := (report.reading and report.reading.seats) or 0) > 1 and not options.seats:
        ways = " or ".join(
            as_flags({"method": name}) for name, each in METHODS.items() if each.transfers_votes
        )
        yield "Seats", f"the file is for {seats:,}, which this count does not fill; {ways} does"
    if report.other_questions:
        yield (
            "Questions",
            f"this is {quoted(report.question)}; the others are {listed(report.other_questions)}",
        )
    if options.exclude:
        yield "Excluded", listed(options.exclude)
    if options.default_option is not None:
        needs = f"; supermajority {listed(options.supermajority)}" if options.supermajority else ""
        yield "Default", quoted(options.default_option) + needs
    for option in report.dropped[:_ROWS_SHOWN]:
        yield "Dropped", f"{quoted(option.candidate)}: {option.reason}"
    for tie in report.ties_broken[:most_rows]:
        yield "Tie broken" if options.tie_break == "borda" else "Drawn", listed(tie)


def _steps(report: ElectionReport) -> Iterator[RenderableType]:
    from tallytree.elections.count.methods import explanation_of

    if explanation := explanation_of(report):
        yield Text(" ".join([f"{explanation.title}.", *explanation.notes]))
        if explanation.by_rounds:
            yield from rounds_of(report, explanation)
        else:
            yield table_of(explanation.headings, explanation.rows, explanation.numbers)


def _analysis(report: ElectionReport) -> Iterator[Fact]:
    if report.condorcet_winner is not None:
        yield "Condorcet", f"{quoted(report.condorcet_winner)} wins every head-to-head"
    else:
        yield "Condorcet", "nobody wins every head-to-head"
        for label, field in (("Smith set", "smith_set"), ("Schwartz set", "schwartz_set")):
            if members := getattr(report, field):
                is_all = len(members) + report.omitted.get(field, 0) == report.num_candidates
                yield label, "all candidates" if is_all else listed(members)
    if report.alternatives is None:
        yield "Other rules", "not tried; --analysis tries them"
    elif report.alternatives and not any(other.differs for other in report.alternatives):
        method, same = METHODS[report.options.method], "seats" if report.options.seats else "winners"
        tried = [
            f"unranked {other.unranked}" if other.unranked != report.options.unranked else other.strength
            for other in report.alternatives
        ]
        yield (
            "Other rules",
            f"give the same {same}: {'links by margins' if method.margins_of else ', '.join(tried)}",
        )
    if agreeing := [other.method for other in report.other_methods or [] if not other.differs]:
        yield "Same first", f"by {', '.join(agreeing)}"
    for other in report.other_methods or []:
        if other.differs:
            yield "Other first", f"by {other.method}: {listed(other.winners)}"


def print_why(why: Why, report: ElectionReport) -> None:
    print_assumptions(report.reading)
    paths = _paths(why) if METHODS[report.options.method].shows_paths else ()
    print("\n".join(map(plain, [why.sentence, *paths])), flush=True)


def _paths(why: Why) -> Iterator[str]:
    for start, end, path in ((why.a, why.b, why.path), (why.b, why.a, why.path_back)):
        yield ""
        yield f"Strongest path from {start} to {end}:" + ("" if path else " none")
        for link in path.links if path else []:
            weakest = " (weakest)" if path and link == path.weakest else ""
            yield f"  {link.winner} over {link.loser}, {score(link.votes, link.against)}{weakest}"

"""The report: one HTML file with no script and no outside parts.

It holds nothing that depends on the run, such as a time, so the same file and rules give the same bytes.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any
from unicodedata import bidirectional

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tallytree import __version__
from tallytree.elections.ballot_options import OF_RANKS, BallotOptions
from tallytree.elections.candidates import positions_by_name
from tallytree.elections.count.methods import explanation_of
from tallytree.elections.count.reasons import explain
from tallytree.elections.count.rounds import parts_of
from tallytree.elections.exports.defeat_graph import DefeatGraph, lay_out
from tallytree.elections.exports.interval_bars import interval_chart
from tallytree.elections.exports.round_bars import round_bars
from tallytree.elections.finished import FinishedElection, Writer
from tallytree.elections.method_table import METHODS
from tallytree.elections.options import ElectionOptions
from tallytree.elections.ranking_table import chance, place_range, score_range, score_text
from tallytree.elections.report import ElectionReport, Link, Why
from tallytree.elections.voter_counts import as_vote_array
from tallytree.elections.wording import named, outcome_of
from tallytree.option_words import choice_words, option_title, setting_words, value_words
from tallytree.short_names import short_names
from tallytree.words import counted, in_full, plain

# Each part shows all candidates up to its WHOLE size, and else its TOP.
RANKING_TOP = 50
WHOLE_RANKING = 100
TABLE_TOP = 20
WHOLE_TABLE = 30
GRAPH_TOP = 6
WHOLE_GRAPH = 8
# The graph also takes in those whom a deciding path leads through, up to this many in all.
_MOST_IN_GRAPH = 12
_HEADING_WIDTH = 24  # of the table, in small letters
_ROUNDS_WIDTH = 80  # the digits and gaps that fit on paper beside the names

_QUOTE = re.compile(r'"(?>[^"\\]|\\.)*+"')


def prepare(finished: FinishedElection, name: str) -> Writer:
    page = _page("report.html", contest=_contest(finished, ""), report=finished.report)
    return lambda file: file.write(page)


def meeting_page(
    title: str | None, contests: Iterable[FinishedElection], num_contests: int, warnings: Iterable[str]
) -> bytes:
    """`contests` are the first of them."""
    sections = [(each.report, _contest(each, f"q{number}-")) for number, each in enumerate(contests, 1)]
    facts = {"num_contests": num_contests, "warnings": warnings}
    return _page("meeting.html", title=title or "Results", sections=sections, **facts)


def _page(template: str, **context: object) -> bytes:
    return _environment().get_template(template).render(context).encode(errors="replace")


def _contest(finished: FinishedElection, prefix: str) -> Markup:
    """`prefix` keeps the ids of several contests apart."""
    return Markup(_environment().get_template("contest.html").render(_context(finished), id=prefix))


def _context(finished: FinishedElection) -> dict[str, Any]:
    tally, report, sha256 = finished.tally, finished.report, finished.load_sha256()
    method = METHODS[report.options.method]
    places = list(report.places())
    order = [name for _, name, _ in places]
    listed = _top(order, WHOLE_RANKING, RANKING_TOP)
    position = positions_by_name(tally.candidates, listed)
    units = tally.counts_among([position[name] for name in listed]).tolist()
    counts = [list(map(tally.votes, row)) for row in units]
    tabled = _top(order, WHOLE_TABLE, TABLE_TOP)

    drawn = _top(order, WHOLE_GRAPH, GRAPH_TOP)
    rivals = [(order[0], rival) for rival in drawn[1:]] if not method.elects_committee else []
    seats = report.options.seats or 0
    has_last_seat = rivals and 1 < seats < len(order) and len(report.elected or ()) == seats
    whys = explain(
        tally, report, rivals + ([(order[seats - 1], order[seats])] if has_last_seat else []), _isolated
    )
    last_seat = whys.pop() if has_last_seat else None
    deciding = [links for why in whys if (links := _deciding(why))]
    explanation = explanation_of(report, _isolated)
    return {
        "report": report,
        "options": report.options,
        "method": method,
        "reading_options": BallotOptions.part_of(report.options).model_dump(
            exclude_defaults=True, exclude={"filename", *OF_RANKS}
        ),
        "methods": METHODS,
        "warnings": _warnings(report),
        "intervals": interval_chart((report.intervals or [])[: len(listed)], report),
        "places": places[: len(listed)],
        "counts": counts,
        "tabled": tabled,
        "headings": short_names(tabled, _HEADING_WIDTH),
        "digits": max(len(_digits(votes)) for row in counts[: len(tabled)] for votes in row[: len(tabled)]),
        "explanation": explanation,
        "step_tables": parts_of(explanation, _ROUNDS_WIDTH) if explanation else [],
        "chart": round_bars(report, explanation) if explanation and report.rounds else None,
        "whys": whys,
        "last_seat": last_seat,
        "graph": _graph(finished, order, drawn, deciding),
        "sha256": sha256,
        "version": __version__,
    }


def _top(order: list[str], whole: int, top: int) -> list[str]:
    return order if len(order) <= whole else order[:top]


def _deciding(why: Why) -> list[Link]:
    """The links by which a beats b. A direct win is enough where no path leads back."""
    if why.winner != why.a or why.path is None:
        return []
    if why.path_back is None and why.votes > why.against:
        return [Link(winner=why.a, loser=why.b, votes=why.votes, against=why.against)]
    return why.path.links


def _graph(
    finished: FinishedElection,
    order: list[str],
    top: list[str],
    deciding: list[list[Link]],
) -> DefeatGraph:
    members, marked = set(top), set()
    for links in deciding:
        if len(more := members | {link.loser for link in links}) <= _MOST_IN_GRAPH:
            members = more
            marked |= {(link.winner, link.loser) for link in links}
    position = positions_by_name(finished.tally.candidates, members)
    names = [name for name in order if name in members]
    names += sorted(members.difference(names))  # a very large election's report lists only the top
    counts = finished.tally.counts_among([position[name] for name in names])
    return lay_out(names, as_vote_array(counts, finished.tally.decimals), marked)


def _digits(votes: float) -> str:
    return in_full(votes).replace(",", "")


def _isolated(name: str) -> str:
    """A name for running text. One that reads from right to left must not carry its neighbours along."""
    text = plain(name)
    return f"\u2068{text}\u2069" if any(bidirectional(letter) in ("R", "AL") for letter in text) else text


def _message(text: str) -> str:
    """A warning or note, in which users' text is in quotes."""
    return _QUOTE.sub(lambda found: _isolated(found[0]), plain(text))


def _sentence(text: str) -> str:
    return _message(f"{text[:1].upper()}{text[1:].removesuffix('.')}.")


def _warnings(report: ElectionReport) -> Iterator[str]:
    for warning in report.warnings:
        parts = report.warning_parts.get(warning, [warning])
        yield "".join(
            part if isinstance(part, str) else setting_words(ElectionOptions, part) for part in parts
        )


def _attribute(name: str) -> Markup:
    """The exact name. A parser would turn a bare carriage return into a line feed."""
    return Markup.escape(name).replace("\r", Markup("&#13;"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "name": _isolated,
        "names": partial(named, shown=_isolated),
        "outcome": partial(outcome_of, shown=_isolated),
        "message": _message,
        "sentence": _sentence,
        "counted": counted,
        "option_title": partial(option_title, ElectionOptions),
        "choice_words": lambda value, option: choice_words(ElectionOptions, option, value),
        "value_words": lambda value, option: value_words(ElectionOptions, option, value),
        "exact": _attribute,
        "number": in_full,
        "digits": _digits,
        "chance": chance,
        "place_range": place_range,
        "score_range": score_range,
        "score": score_text,
    }
    return environment

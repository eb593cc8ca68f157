"""Why one candidate stands above another: the strongest path each way, and a sentence."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallytree.elections.candidates import position_of
from tallytree.elections.count.methods import module_of
from tallytree.elections.count.outcome import ranked_groups
from tallytree.elections.count.paths import Route, path_along, routes_between
from tallytree.elections.count.tally import Tally
from tallytree.elections.method_table import METHODS
from tallytree.elections.report import Dropped, ElectionReport, Path, Why
from tallytree.elections.wording import TIE_BREAKERS, Shown, score
from tallytree.errors import InputError
from tallytree.words import counted, in_full


def explain(
    tally: Tally, report: ElectionReport, pairs: Sequence[tuple[str, str]], shown: Shown = str
) -> list[Why]:
    """The links are made once for all `pairs`."""
    places = [
        (position_of(a, tally.candidates, "a"), position_of(b, tally.candidates, "b")) for a, b in pairs
    ]
    if any(a == b for a, b in places):
        raise InputError("a and b name the same candidate; name two", option="b")
    method = METHODS[report.options.method]
    routes: dict[tuple[int, int], Route] = {}
    for group in ranked_groups(tally, report.dropped) if method.shows_paths else ():
        inside = [pair for pair in places if np.isin(pair, group).all()]
        if inside:
            routes |= routes_between(tally, group, inside)
    whys = []
    for a, b in places:
        (there, forth), (back, home) = routes.get((a, b), (0, [])), routes.get((b, a), (0, []))
        involved = list(dict.fromkeys([a, b, *forth, *home]))
        counts = tally.counts_among(involved)
        why = Why(
            a=tally.candidates[a],
            b=tally.candidates[b],
            votes=tally.votes(counts[0, 1]),
            against=tally.votes(counts[1, 0]),
            path=path_along(forth, involved, counts, tally),
            path_back=path_along(home, involved, counts, tally),
            winner=None if there == back else tally.candidates[a if there > back else b],
            sentence="",
        )
        if method.shows_paths:
            why.sentence = _sentence(why, report, shown)
        else:
            why.winner, why.sentence = _by_its_method(why, tally, report, shown)
        whys.append(why)
    return whys


def path_matrix(tally: Tally, dropped: list[Dropped]) -> NDArray[Any]:
    """The strongest paths that the ranking rests on: none joins a dropped option to one that remains."""
    if not dropped:
        return tally.strongest_paths()
    parts = [(group, tally.among(group).strongest_paths()) for group in ranked_groups(tally, dropped)]
    paths = np.zeros((tally.size, tally.size), np.result_type(*(part for _, part in parts)))
    for group, part in parts:
        paths[np.ix_(group, group)] = part
    return paths


def _by_its_method(why: Why, tally: Tally, report: ElectionReport, shown: Shown) -> tuple[str | None, str]:
    """The one who is placed higher, and the sentence. Paths play no part in such a method."""
    tier = report.tier_by_name()
    upper, lower = sorted((why.a, why.b), key=tier.__getitem__)
    standing = "level with" if tier[upper] == tier[lower] else "above"
    cause = f" by {breaker}" if (breaker := _broken_by(upper, lower, report)) and standing == "above" else ""
    sentences = [
        f"{shown(upper)} is {standing} {shown(lower)}{cause}.",
        module_of(METHODS[report.options.method]).reason(tally, report, upper, lower, shown),
        _direct(shown(why.a), shown(why.b), why.votes, why.against, report),
    ]
    return None if tier[upper] == tier[lower] else upper, " ".join(sentences)


def _sentence(why: Why, report: ElectionReport, shown: Shown) -> str:
    tier = report.tier_by_name()
    upper, lower, votes, against, path, back = why.a, why.b, why.votes, why.against, why.path, why.path_back
    if why.winner == why.b or (why.winner is None and tier[why.b] < tier[why.a]):
        upper, lower, votes, against, path, back = lower, upper, against, votes, back, path
    first, second = shown(upper), shown(lower)
    direct = _direct(first, second, votes, against, report)

    dropped = {option.candidate: option for option in report.dropped}
    if lower in dropped and upper not in dropped:
        return f"{first} is above {second}, who was dropped with {dropped[lower].reason}. {direct}"
    strength = partial(_strength, rule=report.options.strength, noun="win" if report.are_battles else "vote")
    neither = f"Neither {first} nor {second} beats the other"
    if path is None:
        verdict = f"{neither}: no path of wins leads from one to the other."
    elif why.winner is None:
        verdict = f"{neither}: the strongest path each way has {strength(path)}."
    else:
        route = " → ".join([first, *(shown(link.loser) for link in path.links)])
        answer = f"the strongest path back has only {strength(back)}" if back else "no path leads back"
        claim = f"the path {route} has {strength(path)} at its weakest link"
        verdict = f"{first} beats {second}: {claim}, and {answer}."

    if not (method := METHODS[report.options.method]).ranks_by_paths:
        return f"{verdict} {direct} These paths did not fill the seats; {method.title} did."
    if why.winner or tier[upper] == tier[lower]:
        return f"{verdict} {direct}"
    if breaker := _broken_by(upper, lower, report):
        return f"{verdict} {direct} {breaker[0].upper()}{breaker[1:]} put {first} first."
    return f"{verdict} {direct} {second} is placed lower because of defeats by other candidates."


def _broken_by(a: str, b: str, report: ElectionReport) -> str | None:
    """The tie-break that put a before b, if one did."""
    were_tied = any(a in tie and b in tie[tie.index(a) :] for tie in report.ties_broken)
    return TIE_BREAKERS[report.options.tie_break] if were_tied else None


def _direct(first: str, second: str, votes: float, against: float, report: ElectionReport) -> str:
    if votes == against:
        return f"Head to head they are level, {score(votes, against)}."
    preferred = first if votes > against else second
    verdict = f"{preferred} won" if report.are_battles else f"voters prefer {preferred}"
    return f"Head to head, {verdict} by {score(max(votes, against), min(votes, against))}."


def _strength(path: Path, rule: str | None, noun: str) -> str:
    link = path.weakest
    if rule == "margin":
        return f"a margin of {in_full((Decimal(str(link.votes)) - Decimal(str(link.against))).normalize())}"
    if rule == "ratio":
        return f"a ratio of {score(link.votes, link.against)}"
    votes = counted(link.votes, noun)
    return votes if rule == "winning_votes" else f"{votes} to {in_full(link.against)}"

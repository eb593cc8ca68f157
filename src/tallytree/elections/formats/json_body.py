"""Ballots as JSON: `{"candidates": […], "ballots": [["Ash", ["Birch", "Cedar"]], {"ranking": […]}]}`."""

from dataclasses import replace
from typing import Any

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.ballots import Ballots
from tallytree.elections.formats import REGISTRY, own_rules
from tallytree.elections.formats.builder import BallotBuilder
from tallytree.elections.formats.candidate_index import CandidateIndex
from tallytree.errors import InputError
from tallytree.io.json_document import as_list, as_name, check_keys, described, load_object, looks_like_json
from tallytree.io.registry import Format, Match
from tallytree.io.source import Source
from tallytree.io.tables.json_lines import is_json_lines

_Tier = tuple[str, ...]


def recognise(source: Source, options: BallotOptions) -> Match:
    return Match.FITS if looks_like_json(source.head) and not is_json_lines(source.head) else Match.NO


def read(source: Source, options: BallotOptions) -> Ballots:
    document = load_object(source.text(), "ballots", "candidates", "unranked", "recount_with")
    if (unranked := document.get("unranked")) not in (None, "last", "ignored"):
        raise InputError(f'"unranked" is {described(unranked)}, and must be "last" or "ignored"')
    if isinstance(rules := document.get("recount_with"), dict):
        own_rules.take(rules, source.findings)
    declared = document.get("candidates")
    names = [] if declared is None else [as_name(name) for name in as_list(declared, '"candidates"')]
    candidates = CandidateIndex(source.findings, names or None)
    builder: BallotBuilder[_Tier] = BallotBuilder(
        source.findings, lambda tier: map(candidates.position, tier), options
    )
    ballots, number = as_list(document["ballots"], '"ballots"'), 0
    try:
        for number, ballot in enumerate(ballots, 1):
            _add(builder, ballot, number)
        marks = builder.marks(candidates.names)
    except InputError as refusal:
        raise type(refusal)(f"ballot {refusal.line or number}: {refusal.cause}") from None
    return replace(candidates.ballots(marks, builder.decimals), unranked=unranked)


def _add(builder: BallotBuilder[_Tier], ballot: object, number: int) -> None:
    fields: dict[str, Any] = ballot if isinstance(ballot, dict) else {"ranking": ballot}
    check_keys(fields, "ranking", ["count", "no_opinion"], "a ballot")
    count = fields.get("count", 1)
    if type(count) not in (int, float) or not count >= 0:
        raise InputError(f"the count is {described(count)}, and must be a number from 0 up")
    ranking = as_list(fields["ranking"], "the ranking")
    tiers = [tuple(map(as_name, tier)) if isinstance(tier, list) else (as_name(tier),) for tier in ranking]
    aside = [] if fields.get("no_opinion") is None else as_list(fields["no_opinion"], '"no_opinion"')
    builder.add(tiers, count, number, tuple(map(as_name, aside)))


REGISTRY.register(Format("json", recognise, read))

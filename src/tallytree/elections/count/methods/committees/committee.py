"""Committees as groups of candidates, what several have in common, and what filled the seats."""

from collections.abc import Collection
from functools import partial
from itertools import chain

from tallytree.elections.method_table import METHODS
from tallytree.elections.report import ElectionReport
from tallytree.elections.wording import Explanation, Shown, shared_votes

# Candidates' positions, ascending.
Group = tuple[int, ...]


def in_all(groups: Collection[Group]) -> set[int]:
    return set.intersection(*map(set, groups))


def in_some_only(groups: Collection[Group]) -> list[int]:
    return sorted(set(chain.from_iterable(groups)) - in_all(groups))


def joined(group: Group, candidate: int) -> Group:
    return tuple(sorted((*group, candidate)))


def explanation(report: ElectionReport, shown: Shown) -> Explanation:
    contests = report.seat_contests or []
    compared = "whole committee" if METHODS[report.options.method].needs_seats else "list up to that place"
    notes = [
        "A committee is as strong as the number of votes that each of its members can count on against an "
        f"outsider. Each row compares it with the {compared} in which the closest rival takes the seat "
        "instead."
    ]
    if any(seat.votes < seat.against for seat in contests):
        notes.append(
            "Where the rival is stronger, the comparisons run in a circle, and the strongest chain of them "
            "decided."
        )
    strength = partial(shared_votes, decimals=report.count_decimals)
    rows = [
        (shown(seat.candidate), strength(seat.votes), shown(seat.rival), strength(seat.against))
        for seat in contests
    ]
    headings = ["Elected", "Strength", "Closest rival", "Strength"]
    return Explanation("What filled the seats", headings, rows, {1, 3}, notes)

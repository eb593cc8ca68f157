"""Schulze's multi-winner methods, written out slowly. A ballot is (voters, each candidate's place)."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from math import factorial


def completed(ballots, committee, outsider):
    """Weights by pattern: for each member, 1 if preferred to the outsider and -1 if not."""
    profile = Counter()
    for voters, places in ballots:
        rival = places[outsider]
        profile[tuple((places[m] < rival) - (places[m] > rival) for m in committee)] += Fraction(voters)
    profile = +profile
    while 0 in (pattern := max(profile, key=lambda pattern: pattern.count(0))):
        weight = profile.pop(pattern)
        tied = [index for index, sign in enumerate(pattern) if sign == 0]
        models = {other: share for other, share in profile.items() if any(other[index] for index in tied)}
        if not models:
            models = Counter()
            for order in permutations([*tied, None]):
                above = order[: order.index(None)]
                signs = tuple(1 if index in above else -1 for index in range(len(pattern)))
                models[signs] += Fraction(1, factorial(len(order)))
        for model, share in models.items():
            copy = tuple(own or other for own, other in zip(pattern, model, strict=True))
            profile[copy] += weight * share / sum(models.values())
    return profile


def strength(ballots, committee, outsider):
    """In voters."""
    profile = completed(ballots, committee, outsider)
    return min(
        sum(
            (weight for pattern, weight in profile.items() if any(pattern[i] > 0 for i in subset)), Fraction()
        )
        / size
        for size in range(1, len(committee) + 1)
        for subset in combinations(range(len(committee)), size)
    )


def link(votes, against):
    """Wins by most votes for, then ties, then losses by fewest votes against."""
    return (1, votes) if votes > against else (0, 0) if votes == against else (-1, -against)


def victories(nodes, links):
    """The pairs (a, b) in which a's strongest path to b is stronger than b's to a."""
    paths = {pair: links.get(pair, (-2, 0)) for pair in product(nodes, repeat=2)}
    for via, a, b in product(nodes, repeat=3):
        paths[a, b] = max(paths[a, b], min(paths[a, via], paths[via, b]))
    return {(a, b) for a, b in paths if paths[a, b] > paths[b, a]}


def unbeaten(nodes, links):
    beaten = {loser for _, loser in victories(nodes, links)}
    return [node for node in nodes if node not in beaten]


class Election:
    def __init__(self, ballots):
        self.candidates = range(len(ballots[0][1]))
        self.strength = cache(lambda committee, outsider: strength(ballots, sorted(committee), outsider))
        singles = [frozenset([candidate]) for candidate in self.candidates]
        self.order = {(*a, *b) for a, b in victories(singles, self.links(singles))}

    def links(self, committees):
        return {
            (a, b): link(self.strength(a, *(b - a)), self.strength(b, *(a - b)))
            for a, b in permutations(committees, 2)
            if len(a - b) == 1
        }

    def winners(self, committees):
        tied = unbeaten(committees, self.links(committees))
        return {
            b for b in tied if not any(all((x, y) in self.order for y in b - a) for a in tied for x in a - b)
        }

    def stv(self, seats):
        return self.winners([frozenset(members) for members in combinations(self.candidates, seats)])

    def proportional(self, seats, placed=frozenset()):
        if len(placed) == seats:
            return {placed}
        longer = self.winners([placed | {other} for other in self.candidates if other not in placed])
        return set().union(*(self.proportional(seats, branch) for branch in longer))

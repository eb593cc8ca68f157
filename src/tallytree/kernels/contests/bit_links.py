"""One contest's marks in, its links out as planes of bits: 64 pairs in each step, for a few voters.

A set of candidates is a row of words, and a number for each candidate is a few such rows, lowest bit first.
`links[i]` holds the strength with which each candidate beats i, or 0. A candidate's row costs a few
additions for each ballot that marks it, so all cost marks × n / 64.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.contests.few_candidates import MARGIN, RATIO, VOTES_THEN_AGAINST, strength_of
from tallytree.kernels.contests.positional import marks_above
from tallytree.kernels.jit import inline, kernel, kernel_unless_small
from tallytree.kernels.schulze.marks import NO_OPINION, Marks

Bits = NDArray[np.uint64]

NONE, ALL = np.uint64(0), np.uint64(2**64 - 1)
_ONE = np.uint64(1)
_STRIDE = 16  # the set of a ballot's first marks is kept after every so many, which fits the cache
_UNMARKED = -1


@inline
def bit_of(member: int) -> np.uint64:
    return _ONE << np.uint64(member & 63)


@kernel_unless_small(lambda _: 1)
def bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@kernel_unless_small(lambda *_: 1)
def planes_for(voters: int, strength: int) -> int:
    """How many bits a link's strength has."""
    return bit_length(voters) * (2 if strength in (VOTES_THEN_AGAINST, RATIO) else 1)


@kernel
def possible_wins(voters: int, strength: int) -> NDArray[np.int64]:
    """A row for each: the votes, the votes against, and the code that `fill_links` gives their strength."""
    wins, count, bits = np.empty((voters * voters, 3), np.int64), 0, bit_length(voters)
    for votes in range(1, voters + 1):
        for against in range(min(votes, voters - votes + 1)):
            code = votes - against if strength == MARGIN else votes
            wins[count, 0], wins[count, 1] = votes, against
            wins[count, 2] = ((votes + 1) << bits) - 1 - against if strength == VOTES_THEN_AGAINST else code
            count += 1
    for win in range(count if strength == RATIO else 0):
        own, wins[win, 2] = strength_of(wins[win, 0], wins[win, 1], strength), 1
        for other in range(count):
            wins[win, 2] += strength_of(wins[other, 0], wins[other, 1], strength) < own
    return wins[:count]


@kernel
def fill_links(
    marks: Marks, numbers: NDArray[np.int64], unranked_last: bool, strength: int, links: Bits
) -> None:
    """Candidate c has the row and the bit `numbers[c]`."""
    size, _, words = links.shape
    bits, ballots = bit_length(marks.counts.sum()), len(marks.counts)
    wins = possible_wins(marks.counts.sum(), strength)
    longest = np.diff(marks.offsets).max()
    ranked, compared = np.zeros((ballots, words), np.uint64), np.zeros((ballots, words), np.uint64)
    best_first = np.empty((ballots, longest), np.int64)
    firsts = np.zeros((ballots, longest // _STRIDE + 1, words), np.uint64)
    # For each candidate and ballot: how many are above it, and how many above or level, itself included.
    spans = np.full((size, ballots, 2), _UNMARKED, np.int32)
    over_unranked, carry = np.zeros((bits, words), np.uint64), np.empty(words, np.uint64)
    above, taken = np.empty(size + 1, np.int64), np.empty(size + 1, np.int64)
    for ballot in range(ballots):
        start, stop = marks.offsets[ballot], marks.offsets[ballot + 1]
        num_ranked = marks_above(marks.places[start:stop], above)
        taken[:] = 0
        compared[ballot] = ALL
        for mark in range(start, stop):
            own, place = numbers[marks.choices[mark]], marks.places[mark]
            if place == NO_OPINION:
                compared[ballot, own >> 6] ^= bit_of(own)
                spans[own, ballot, 0] = 0
            else:
                spans[own, ballot, 0], spans[own, ballot, 1] = above[place], above[place + 1]
                best_first[ballot, above[place] + taken[place]] = own
                taken[place] += 1
        for position in range(num_ranked):
            own = best_first[ballot, position]
            ranked[ballot, own >> 6] |= bit_of(own)
            if (position + 1) % _STRIDE == 0:
                for word in range(words):
                    firsts[ballot, (position + 1) // _STRIDE, word] = ranked[ballot, word]
        if unranked_last:
            for _ in range(marks.counts[ballot]):
                for word in range(words):
                    carry[word] = ranked[ballot, word]
                _count(over_unranked, carry, NONE)
        else:
            for word in range(words):
                compared[ballot, word] = ranked[ballot, word]

    votes, against = np.empty((bits, words), np.uint64), np.empty((bits, words), np.uint64)
    top = np.empty(words, np.uint64)
    for own in range(size):
        for bit in range(bits):
            for word in range(words):
                votes[bit, word], against[bit, word] = over_unranked[bit, word], NONE
        for ballot in range(ballots):
            better, no_worse = spans[own, ballot, 0], spans[own, ballot, 1]
            for _ in range(marks.counts[ballot] if better != _UNMARKED else 0):
                _first_marks(firsts, best_first, ballot, better, top)
                if unranked_last:  # all the ballot's marks were counted as above it
                    for word in range(words):
                        carry[word] = ranked[ballot, word] & ~top[word]
                    _count(votes, carry, ALL)
                else:
                    _count(votes, top, NONE)
                if no_worse != _UNMARKED:
                    _first_marks(firsts, best_first, ballot, no_worse, top)
                    for word in range(words):
                        carry[word] = compared[ballot, word] & ~top[word]
                    _count(against, carry, NONE)
        if strength == RATIO:
            _look_up_wins(votes, against, wins, carry, links, own)
        else:
            _keep_wins(votes, against, strength, carry, links, own)


@inline
def _first_marks(firsts: Bits, best_first: NDArray[np.int64], ballot: int, count: int, members: Bits) -> None:
    kept = count // _STRIDE
    for word in range(len(members)):
        members[word] = firsts[ballot, kept, word]
    for position in range(kept * _STRIDE, count):
        member = best_first[ballot, position]
        members[member >> 6] |= bit_of(member)


@inline
def _count(numbers: Bits, members: Bits, downwards: np.uint64) -> None:
    """Add one to the numbers of the members, or with `ALL` take one away. `members` is used up."""
    for bit in range(len(numbers)):
        for word in range(len(members)):
            before = numbers[bit, word]
            numbers[bit, word] = before ^ members[word]
            members[word] &= before ^ downwards


@kernel
def _look_up_wins(
    votes: Bits, against: Bits, wins: NDArray[np.int64], alike: Bits, links: Bits, own: int
) -> None:
    """Each possible win in turn gives its code to those who have it."""
    links[own] = NONE
    for win in range(len(wins)):
        alike[:] = ALL
        for bit in range(len(votes)):
            unless_for = NONE if wins[win, 0] >> bit & 1 else ALL
            unless_against = NONE if wins[win, 1] >> bit & 1 else ALL
            for word in range(len(alike)):
                alike[word] &= (votes[bit, word] ^ unless_for) & (against[bit, word] ^ unless_against)
        for bit in range(links.shape[1]):
            for word in range(len(alike) if wins[win, 2] >> bit & 1 else 0):
                links[own, bit, word] |= alike[word]


@inline
def _keep_wins(votes: Bits, against: Bits, strength: int, wins: Bits, links: Bits, own: int) -> None:
    bits, words = votes.shape
    wins[:] = NONE
    for bit in range(bits):  # the borrow of against − votes
        for word in range(words):
            differ = votes[bit, word] ^ against[bit, word]
            wins[word] = (differ & votes[bit, word]) | (~differ & wins[word])
    if strength == MARGIN:
        borrow = np.zeros(words, np.uint64)
        for bit in range(bits):
            for word in range(words):
                differ = votes[bit, word] ^ against[bit, word]
                votes[bit, word] = differ ^ borrow[word]
                borrow[word] = (differ & against[bit, word]) | (~differ & borrow[word])
    low = links.shape[1] - bits  # planes for the votes against, where those count too
    for bit in range(low):
        for word in range(words):
            links[own, bit, word] = ~against[bit, word] & wins[word]
    for bit in range(bits):
        for word in range(words):
            links[own, low + bit, word] = votes[bit, word] & wins[word]

"""One contest's marks in, Schulze's tiers out, for a few voters and thousands of candidates.

A few voters allow only a few strengths. Each in turn splits every strong component of the links that are at
least that strong. A beats b exactly where they part and a still reaches b, so a part starts below the
lowest tier of the parts that reach it. With sets as bits, one strength costs n² / 64.
"""

import numpy as np
from numpy.typing import NDArray

from tallytree.kernels.contests.bit_links import (
    ALL,
    NONE,
    Bits,
    bit_length,
    bit_of,
    fill_links,
    planes_for,
    possible_wins,
)
from tallytree.kernels.intrinsics import trailing_zeros
from tallytree.kernels.jit import inline, kernel
from tallytree.kernels.schulze.marks import Marks

Numbers = NDArray[np.int64]

_SEARCH_PLANES = 2


def room_for(size: int, voters: int, strength: int) -> int:
    """How many words `tiers_of_few_voters` works in."""
    return (planes_for(voters, strength) + _SEARCH_PLANES) * size * -(-size // 64)


@kernel
def tiers_of_few_voters(
    marks: Marks, likely: Numbers, unranked_last: bool, strength: int, room: Bits
) -> Numbers:
    """`likely` has the candidates in roughly their order, which keeps each component within a few words."""
    size, voters = len(likely), marks.counts.sum()
    words, planes = (size + 63) // 64, planes_for(voters, strength)
    used = size * words * planes
    links = room[:used].reshape(size, planes, words)
    search = room[used : used + _SEARCH_PLANES * size * words].reshape(_SEARCH_PLANES, size, words)
    numbers = np.empty(size, np.int64)
    for number in range(size):
        numbers[likely[number]] = number
    fill_links(marks, numbers, unranked_last, strength, links)
    is_possible = np.zeros(1 << planes, np.bool_)
    for code in possible_wins(voters, strength)[:, 2]:
        is_possible[code] = True
    strengths = np.flatnonzero(is_possible)

    # Component c has `members[firsts[c] : lasts[c]]`. It splits at `levels[c]` into those from `parts[c]` on.
    members, ends = np.arange(size), np.empty(size, np.int64)
    firsts, lasts, levels = (
        np.zeros(2 * size, np.int64),
        np.full(2 * size, size),
        np.zeros(2 * size, np.int64),
    )
    parts, count, component = np.empty(2 * size + 1, np.int64), 1, 0
    while component < count:
        first, last, parts[component] = firsts[component], lasts[component], count
        while last - first > 1 and levels[component] < len(strengths):
            found = _split(links, strengths[levels[component]], members[first:last], search, ends)
            if found > 1:
                for part in range(found):
                    firsts[count] = lasts[count - 1] if part else first
                    lasts[count], levels[count] = first + ends[part], levels[component] + 1
                    count += 1
                break
            levels[component] += 1
        component += 1
    parts[count] = count

    starts, heights = np.zeros(count, np.int64), np.ones(count, np.int64)
    for component in range(count - 1, -1, -1):
        own = slice(parts[component], parts[component + 1])
        if parts[component] < parts[component + 1]:
            least = strengths[levels[component]]
            heights[component] = _stack(
                links, least, members, firsts[own], lasts[own], heights[own], starts[own]
            )
    tiers = np.empty(size, np.int64)
    for component in range(count):
        for part in range(parts[component], parts[component + 1]):
            starts[part] += starts[component]
        if parts[component] == parts[component + 1]:
            for member in members[firsts[component] : lasts[component]]:
                tiers[likely[member]] = starts[component]
    return tiers


@inline
def _words_of(members: Numbers) -> tuple[np.uint64, np.uint64]:
    """Unsigned, so that loops over them need no test for a negative index."""
    return np.uint64(members.min() >> 6), np.uint64((members.max() >> 6) + 1)


@inline
def _beating(links: Bits, own: int, least: int, low: np.uint64, high: np.uint64, found: Bits) -> None:
    """Those who beat `own` with at least this strength."""
    for word in range(low, high):
        found[word] = ALL
    for bit in range(links.shape[1]):
        if least >> bit & 1:
            for word in range(low, high):
                found[word] &= links[own, bit, word]
        elif least & ((1 << bit) - 1):
            for word in range(low, high):
                found[word] |= links[own, bit, word]


@kernel
def _first_of_both(sets: Bits, row: int, others: Bits, low: np.uint64, high: np.uint64) -> int:
    """Or -1, where they share none."""
    for word in range(low, high):
        both = sets[row, word] & others[word]
        if both:
            return 64 * int(np.int64(word)) + int(np.int64(trailing_zeros(both)))
    return -1


@kernel
def _split(links: Bits, least: int, members: Numbers, search: Bits, ends: Numbers) -> int:
    """Sort `members` by strong component, those that reach others first, by Gabow's path-based search.

    Gives the number of components, and sets where each `ends`.
    """
    beaten_by, waiting_below = search[0], search[1]  # by depth, and by the path's possible components
    low, high = _words_of(members)
    unseen, waiting = np.zeros(links.shape[2], np.uint64), np.zeros(links.shape[2], np.uint64)
    for member in members:
        unseen[member >> 6] |= bit_of(member)
    stack, roots = np.empty(len(members), np.int64), np.empty(len(members), np.int64)
    path, next_words = np.empty(len(members), np.int64), np.empty(len(members), np.int64)  # by depth
    row = np.empty(links.shape[2], np.uint64)
    height = num_roots = depth = done = count = 0
    for start in members.copy():
        own = start if unseen[start >> 6] & bit_of(start) else -1
        while own >= 0 or depth:
            if own >= 0:
                _beating(links, own, least, low, high, row)
                for word in range(low, high):
                    beaten_by[depth, word], waiting_below[num_roots, word] = row[word], waiting[word]
                unseen[own >> 6] ^= bit_of(own)
                waiting[own >> 6] |= bit_of(own)
                stack[height], roots[num_roots], path[depth], next_words[depth] = own, height, height, low
                height, num_roots, depth = height + 1, num_roots + 1, depth + 1
                while num_roots > 1:
                    back = NONE
                    for word in range(low, high):
                        back |= row[word] & waiting_below[num_roots - 1, word]
                    if not back:
                        break
                    num_roots -= 1
            own = _first_of_both(beaten_by, depth - 1, unseen, np.uint64(next_words[depth - 1]), high)
            next_words[depth - 1] = own >> 6
            if own < 0:
                depth -= 1
                if roots[num_roots - 1] == path[depth]:
                    for member in stack[path[depth] : height]:
                        waiting[member >> 6] ^= bit_of(member)
                        members[done] = member
                        done += 1
                    height, num_roots, ends[count] = path[depth], num_roots - 1, done
                    count += 1
    return count


@kernel
def _stack(
    links: Bits,
    least: int,
    members: Numbers,
    firsts: Numbers,
    lasts: Numbers,
    heights: Numbers,
    starts: Numbers,
) -> int:
    """Start each part below all that beat it, and give the height of the whole."""
    low, _ = _words_of(members[firsts[0] : lasts[-1]])
    above, row = np.empty(links.shape[2], np.uint64), np.empty(links.shape[2], np.uint64)
    bottoms = np.zeros((bit_length(lasts[-1] - firsts[0]), links.shape[2]), np.uint64)  # of those placed
    height, placed = 0, low
    for part in range(len(firsts)):
        for word in range(low, placed):
            above[word] = NONE
        for at in range(firsts[part], lasts[part]):
            _beating(links, members[at], least, low, placed, row)
            for word in range(low, placed):
                above[word] |= row[word]
        for bit in range(bit_length(height) - 1, -1, -1):  # the largest bottom, from its highest bit down
            lower = NONE
            for word in range(low, placed):
                lower |= above[word] & bottoms[bit, word]
            if lower:
                starts[part] += 1 << bit
                for word in range(low, placed):
                    above[word] &= bottoms[bit, word]
        bottom = starts[part] + heights[part]
        height = max(height, bottom)
        for at in range(firsts[part], lasts[part]):
            member = members[at]
            placed = max(placed, np.uint64((member >> 6) + 1))
            for bit in range(bit_length(bottom)):
                bottoms[bit, member >> 6] |= bit_of(member) * np.uint64(bottom >> bit & 1)
    return height

"""From the names that voters wrote to the candidates that they meant."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tallytree.errors import InputError, listed, quoted
from tallytree.io.reading import Findings

_MOST_WARNINGS = 20
_FINAL_STOP = re.compile(r"(?<=\w)[.,;:!]+$")
_INVISIBLE = "\ufeff\u200b\0"  # what pasting and padding leave around a name


def tidy(name: str) -> str:
    """A name without the spaces around it, and with its accents in one Unicode form."""
    return unicodedata.normalize("NFC", name.strip().strip(_INVISIBLE).strip())


def folded(name: str) -> str:
    """What is the same for names that differ only in case or spacing."""
    return " ".join(tidy(name).casefold().split())


def merge_spellings(
    written: Sequence[str], offsets: NDArray[np.integer], choices: NDArray[np.integer], findings: Findings
) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    """The candidates that the distinct names in `written` stand for, and each name's position among them.

    Ballot b holds `choices[offsets[b] : offsets[b + 1]]`: positions in `written`, or negative for no
    mark. Spellings of one name become their most frequent spelling, unless two of them share a ballot.
    """
    codes: dict[str, int] = {}
    tidied = np.array([codes.setdefault(tidy(name), len(codes)) for name in written], np.int32)
    names = list(codes)
    skeletons = list(map(_skeleton, names))
    families: dict[str, list[int]] = {key: [] for key, count in Counter(skeletons).items() if count > 1}
    for code in compress(range(len(names)), map(families.__contains__, skeletons)):
        families[skeletons[code]].append(code)
    meant = np.arange(len(names))
    if variants := list(families.values()):
        uses, apart = _uses(variants, tidied, offsets, choices)
        for number, family in enumerate(variants):
            spellings = listed(names[code] for code in family)
            if number in apart:
                outcome = "share a ballot, so they were counted as different candidates"
            else:
                meant[family] = usual = max(family, key=lambda code: uses[code])
                findings.repairs["spellings merged"] += len(family) - 1
                outcome = f"were counted as one candidate, {quoted(names[usual])}"
            if number < _MOST_WARNINGS:
                findings.warnings.append(
                    f"{spellings} differ only in case, spacing or a final stop, and {outcome}"
                )
    kept, positions = np.unique(meant, return_inverse=True)
    return tuple(map(names.__getitem__, kept.tolist())), positions[tidied].astype(np.int32)


def positions_meant(written: Sequence[str], candidates: Sequence[str]) -> list[int]:
    """For each name, the position of the candidate that `merge_spellings` took it for, or -1."""
    exact = {name: position for position, name in enumerate(candidates)}
    loose = {_skeleton(name): position for name, position in exact.items()}
    return [exact.get(name, loose.get(_skeleton(name), -1)) for name in map(tidy, written)]


def _skeleton(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold()
    return "".join((_FINAL_STOP.sub("", text) if text[-1:] in ".,;:!" else text).split())


def _uses(
    variants: list[list[int]],
    tidied: NDArray[np.int32],
    offsets: NDArray[np.integer],
    choices: NDArray[np.integer],
) -> tuple[NDArray[np.intp], set[int]]:
    """How often each variant is marked, and the families of which two variants share a ballot."""
    family_of = np.full(len(tidied), -1, np.int32)
    for number, family in enumerate(variants):
        family_of[family] = number
    marks = np.flatnonzero((choices >= 0) & (family_of[tidied] >= 0)[choices.clip(0)])
    codes = tidied[choices[marks]]
    meetings = np.searchsorted(offsets, marks, "right") * len(variants) + family_of[codes]
    order = np.argsort(meetings, kind="stable")
    clashes = (np.diff(meetings[order]) == 0) & (np.diff(codes[order]) != 0)
    return np.bincount(codes, minlength=len(tidied)), set(family_of[codes[order][1:][clashes]].tolist())


def declared_positions(declared: Sequence[str], findings: Findings) -> Callable[[str], int]:
    """A look-up of written names in a file's own list. Its refusal lacks the line, for the caller to add."""
    exact = {name: position for position, name in enumerate(declared)}
    loose: dict[str, list[str]] = defaultdict(list)
    for name in declared:
        loose[folded(name)].append(name)

    def position_of(written: str) -> int:
        name = tidy(written)
        if name not in exact:
            meant = loose.get(folded(name), [])
            if len(meant) != 1:
                nearest = meant or loose[get_close_matches(folded(name), loose, 1, 0)[0]]
                raise InputError(
                    f"{quoted(name)} is not a declared candidate; the nearest is {listed(nearest)}"
                )
            exact[name] = exact[meant[0]]
            findings.repairs["spellings merged"] += 1
            if findings.repairs["spellings merged"] <= _MOST_WARNINGS:
                findings.warnings.append(f"{quoted(name)} was counted as the candidate {quoted(meant[0])}")
        return exact[name]

    return position_of


def numbered_names(names: Iterable[tuple[int, str]], findings: Findings) -> tuple[str, ...]:
    """Names for candidates whom ballots mark by number. Namesakes get their number, to tell them apart."""
    tidied = [(number, tidy(name) or str(number)) for number, name in names]
    bearers = Counter(name for _, name in tidied)
    if shared := [name for name, count in bearers.items() if count > 1]:
        findings.warnings.append(f"candidates who share a name got their number after it: {listed(shared)}")
    return tuple(name if bearers[name] == 1 else f"{name} ({number})" for number, name in tidied)

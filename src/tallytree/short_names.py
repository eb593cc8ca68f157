"""Long names cut to fit a label, so that no two look the same."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from unicodedata import combining, east_asian_width

# So many letters must show of the part in which a name differs from the one most like it.
_TELLING = 4


def short_names(names: Sequence[str], width: float) -> list[str]:
    """`width` is in small letters. Names that begin alike lose their middle instead of their end."""
    shared = dict.fromkeys(names, 0)
    for neighbours in pairwise(sorted(shared)):
        for name in neighbours:
            shared[name] = max(shared[name], _shared_start(*neighbours))
    labels = [_short(name, shared[name], width) for name in names]
    uses, seen = Counter(labels), Counter[str]()
    for at, label in enumerate(labels):
        if uses[label] > 1 and label != names[at]:
            seen[label] += 1
            labels[at] = f"{label} ({seen[label]})"
    return labels


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _short(name: str, shared: int, width: float) -> str:
    fitting = _fitting(name, width)
    if fitting == len(name) or shared + _TELLING < fitting:
        return _cut(name, width)
    head, rest = name[: _fitting(name, width / 3)].rstrip(), width * 2 / 3 - 1
    word = name.rfind(" ", 0, shared + 1) + 1
    start = word if shared - word + _TELLING < _fitting(name[word:] + " " * _TELLING, rest) else shared - 2
    return f"{head}…{_cut(name[max(start, len(head)) :], rest)}"


def _cut(name: str, width: float) -> str:
    fitting = _fitting(name, width)
    return name if fitting == len(name) else name[: fitting - 1].rstrip() + "…"


def _fitting(text: str, width: float) -> int:
    return len(list(takewhile(lambda used: used <= width, accumulate(map(_width, text)))))


def _width(letter: str) -> float:
    if combining(letter):
        return 0
    return 2 if east_asian_width(letter) in "WF" else 1.3 if letter.isupper() else 1

"""The English words that a graph table's headers are known by. For others there are options.

A pattern matches a whole header, as `words_of` gives it.
"""

import re

from tallytree.graphs.degrees import LATITUDE, LONGITUDE
from tallytree.io.tables.table_body import words_of

_MEASURES = "weights?|wt|cost|distance|dist|length|len|value"
_UNIT = r"( (in )?\w{1,3})?"
_OTHER_MEASURES = "price|km|miles|time|duration|minutes|score|rating|count|capacity|similarity"
WEIGHT = "(edge )?weights?"
LENGTH = f"(edge )?({_MEASURES}|w|km|miles|price){_UNIT}"
MEASURE = f"(edge )?({_MEASURES})( .*)?"
ANY_MEASURE = f"(.* )?({_MEASURES}|{_OTHER_MEASURES})( .*)?"
ROW_NUMBER = "(edge )?(id|index|#|no|nr|unnamed 0|)"
ATTRIBUTE = "(.* )?(type|timestamps?|date|year)|start|end|timeset"
DEGREES = rf"(.* )?({LATITUDE}|{LONGITUDE})( \d)?"
PLACE = rf"{DEGREES}|(.* )?[xy]( \d)?"
FEATURE = r"(?!.*(node|vertex|id|level))(.* )?(\d|a|b)"  # "x1" and "x2", unlike "node1" and "node2"
NAME = "(.* )?(name|label|title)"
ID = "(.* )?(id|index|idx|key|code|no|nr)|id .*|#|unnamed 0|index level 0|([fgou]u?|osm|object)id|rownames?|"
_WHICH = "( ?(id|idx|index|key|name|label|no|nr|num|number|#))?"
GRAPH = f"((sub ?)?graph|graphe|grafo|network){_WHICH}"
# These as often say where in one graph an edge lies.
MAY_BE_GRAPH = (
    "(g|net|netz|tree|group|instance|problem|case|scenario|sample|subject|patient|run|trial|batch|snapshot"
    f"|data ?set|mol|molecule|project|site|region|city){_WHICH}"
)
CATEGORY = "class|cluster|target|group|species|category|type"

_NOUNS = re.compile(r"\b(node|vertex|id|name|label)\b|#")
_SURE_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("source|src|origin|orig|from", "target|tgt|trg|destination|dest|dst|sink|to"),
]
_OTHER_ENDS = [
    *(("start", "end"), ("parent", "child"), ("tail", "head"), ("u", "v"), ("upstream", "downstream")),
    *(("i", "j"), ("0", "1"), ("1", "2"), ("a", "b")),
]
_DEGREES = [f"({axis})( (deg|degrees?|dd|decimal|wgs 84|n|e))*" for axis in (LATITUDE, LONGITUDE)]
_AXES = [
    f"((pos|position|point|coord|utm) )?({axis})( ?coord| coordinate| pos| k?m)?"
    for axis in ("x|easting", "y|northing", "z")
]
_WIDEST = 200  # a wider table is a matrix or holds embeddings


def says(header: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, words_of(header)))


def named_ends(headers: list[str], sure: bool = False) -> list[tuple[int, int]]:
    """The pairs of headers that differ only as "from" and "to" do or, unless `sure`, as "1" and "2"."""
    names = [" ".join(_NOUNS.sub("", words_of(header)).split()) for header in headers[:_WIDEST]]
    for stem in ("", "(?!.*(time|date|year|type)).+"):  # "from" and "to" come before "from bus" and "to bus"
        for pair in _SURE_ENDS if sure else _SURE_ENDS + _OTHER_ENDS:
            sources, targets = (_stems(names, word) for word in pair)
            if both := [own for own in sources if own in targets and re.fullmatch(stem, own)]:
                return [(sources[own], targets[own]) for own in both]
    return []


def _stems(names: list[str], word: str) -> dict[str, int]:
    """The columns whose names have the word, by what is left of the name."""
    stems: dict[str, int] = {}
    for column, name in enumerate(names):
        stem, found = re.subn(rf"\b({word})\b", "", name, count=1)
        if found:
            stems.setdefault(stem.strip(), column)
    return stems


def named_degrees(headers: list[str]) -> list[int]:
    """The latitude's and the longitude's, if there is one of each. "lat" comes before "stop lat"."""
    return _named(headers, _DEGREES) or _named(headers, [f"(.* )?{axis}" for axis in _DEGREES])


def named_axes(headers: list[str]) -> list[int]:
    return _named(headers, _AXES)


def _named(headers: list[str], patterns: list[str]) -> list[int]:
    columns: list[int] = []
    for pattern in patterns:
        found = [column for column, header in enumerate(headers[:_WIDEST]) if says(header, pattern)]
        if len(found) != 1:
            break
        columns += found
    return columns if len(columns) > 1 else []

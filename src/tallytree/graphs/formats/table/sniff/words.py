"""The English words that a graph table's headers are known by. For others there are options."""

import re

from tallytree.io.body import words_of

# Patterns that a whole header matches, as `words_of` gives it.
WEIGHT = r"(edge )?weights?"
MEASURE = r"(edge )?(weights?|w|wt|cost|distance|dist|length|len|value)( .*)?"
OTHER_MEASURE = r"(.* )?(price|km|miles|time|duration|minutes|score|count|capacity|similarity)( .*)?"
NO_WEIGHT = (
    r"(.* )?(id|index|key|label|type|timestamps?|date|year)|start|end|lat|lon|lng|(lat|long)itude|#|no|nr|"
    r"unnamed 0|"
)
NAME = r"(.* )?(name|label|title)"
ID = (
    r"(.* )?(id|index|idx|key|code|no|nr)|id .*|#|unnamed 0|index level 0|[fgou]u?id|objectid|rownames?|"
    r"node|point|"
)
CATEGORY = r"class|cluster|target|group|species|category|type"

_NOUNS = re.compile(r"\b(node|vertex|id|name|label)\b|#")
# The first three leave no doubt that the rows are edges.
_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("(source|src|origin|orig|from)", "(target|tgt|trg|destination|dest|dst|sink|to)"),
    *(("start", "end"), ("parent", "child"), ("tail", "head"), ("u", "v"), ("upstream", "downstream")),
    *(("i", "j"), ("0", "1"), ("1", "2"), ("a", "b")),
]
_UNIT = "( (deg|degrees?|dd|decimal|wgs 84|n|e))*"
_DEGREES = ["lat|latitud(e|ine)?|breite(ngrad)?", "lon|lng|long|longitud(e|ine)?|länge(ngrad)?"]
_AXES = [
    rf"((pos|position|coord) )?({axis})( (coord|coordinate|pos|m|km))?"
    for axis in ("x|easting", "y|northing", "z")
]
_WIDEST = 200  # a wider table is a matrix or holds embeddings


def says(header: str, *patterns: str) -> bool:
    return bool(re.fullmatch("|".join(patterns), words_of(header)))


def names_a_weight(header: str) -> bool:
    return len(header) > 1 and says(header, MEASURE)


def named_ends(headers: list[str], sure: bool = False) -> list[tuple[int, int]]:
    """The pairs of headers that differ only as "from" and "to" do, or as "1" and "2"."""
    bare = [" ".join(_NOUNS.sub("", words_of(header)).split()) for header in headers[:_WIDEST]]
    for whole in (True, False):  # "from" and "to" come before "source type" and "target type"
        for pair in _ENDS[: 3 if sure else None]:
            sources, targets = (_stems(bare, word) for word in pair)
            stems = [s for s in sources if (not s if whole else not re.search("time|date|year|type", s))]
            if pairs := [(sources[stem], targets[stem]) for stem in stems if stem in targets]:
                return pairs
    return []


def _stems(names: list[str], word: str) -> dict[str, int]:
    """The columns whose names have the word, by what is left of the name."""
    found = ((column, re.subn(rf"\b{word}\b", "", name, count=1)) for column, name in enumerate(names))
    stems: dict[str, int] = {}
    for column, (stem, has) in found:
        if has:
            stems.setdefault(stem.strip(), column)
    return stems


def named_degrees(headers: list[str]) -> list[int]:
    """The latitude's and the longitude's, if there is one of each. "lat" comes before "stop lat"."""
    plain, prefixed = (
        _named(headers, [f"{start}({axis}){_UNIT}" for axis in _DEGREES]) for start in ("", "(.* )?")
    )
    return plain or prefixed


def named_axes(headers: list[str]) -> list[int]:
    return _named(headers, _AXES)


def _named(headers: list[str], patterns: list[str]) -> list[int]:
    columns: list[int] = []
    for pattern in patterns:
        if (
            len(found := [column for column, header in enumerate(headers[:_WIDEST]) if says(header, pattern)])
            != 1
        ):
            break
        columns += found
    return columns if len(columns) > 1 else []

"""The counts of vertices and edges that a file's header declares, for formats that number their vertices."""

from dataclasses import dataclass

from tallytree.errors import InputError, LimitError, quoted
from tallytree.graphs.graph_options import GraphOptions
from tallytree.io.source import Source, check_declared
from tallytree.limits import MIB, check_limit, check_memory

# What reading a graph and finding its tree take at the least.
_BYTES_PER_VERTEX = 24
_BYTES_PER_EDGE = 32
_MOST_DIGITS = 30


@dataclass(frozen=True)
class DeclaredSize:
    """Making one refuses a size that is past a limit, or too much for this machine."""

    vertices: int
    edges: int
    line: int | None

    def __post_init__(self) -> None:
        if self.vertices == 0:
            raise InputError("the graph has no vertices", self.line)
        check_limit("max_vertices", self.vertices, "vertices", self.line)
        check_limit("max_edges", self.edges, "edges", self.line)
        needed = self.vertices * _BYTES_PER_VERTEX + self.edges * _BYTES_PER_EDGE
        check_memory(needed, f"{self.vertices:,} vertices and {self.edges:,} edges", self.line)

    def check_room(self, words: int, num_bytes: int) -> None:
        """Refuse a long body that cannot hold this many words. A short one is read, for a closer message."""
        if MIB < num_bytes < 2 * words - 1:
            cause = f"the header declares {self.edges:,} edges, and the file is too short to hold them"
            raise InputError(f"{cause}; it may be cut short", self.line)

    def check_found(self, declared: int, found: int, what: str) -> None:
        check_declared(declared, found, what, self.line)


def declared_count(word: bytes, line: int) -> int:
    if not word.isdigit():
        cause = f"the size {quoted(word.decode(errors='replace'))} must be a whole number from 0 up"
        raise InputError(cause, line)
    if len(word) > _MOST_DIGITS:
        raise LimitError(f"a size of {len(word):,} digits is past every limit", line)
    return int(word)


def check_stated_edges(stated: int, found: int, line: int, warnings: list[str]) -> None:
    """For a count that programs do not keep up to date. Only fewer edges suggest a damaged file."""
    cause = f"declares {stated:,} edges, and the file holds {found:,}"
    if found < stated:
        raise InputError(f"this line {cause}; it may be cut short", line)
    if found > stated:
        warnings.append(f"line {line} {cause}")


def open_numbered(source: Source, options: GraphOptions) -> memoryview:
    """The text of a file whose values have no names, so that no option can choose among them."""
    for option in ("source", "target", "weight"):
        if (name := getattr(options, option)) not in (None, option):
            cause = f"there is no column {quoted(name)}: this format has no names for its values"
            raise InputError(f"{cause}, so leave {option} unset", option=option)
    if bytes(source.utf8[-1:]) != b"\n":
        source.findings.notes.append("the last line has no line end, so its last number may be cut short")
    return source.utf8

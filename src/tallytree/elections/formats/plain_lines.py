"""The pieces of a large ballot file whose lines are all plain, which a kernel reads on all cores."""

from collections.abc import Iterator

from tallytree.io.pieces import Piece, is_large, map_pieces
from tallytree.io.source import Source
from tallytree.kernels.text.ballot_lines import BallotLines, Notation, ballot_lines


def parsed_pieces(source: Source, notation: Notation | None) -> Iterator[tuple[Piece, BallotLines | None]]:
    """Each piece of the text, with its ballots where they follow the notation."""

    def parsed(piece: Piece) -> tuple[Piece, BallotLines | None]:
        if notation is None or not is_large(source):
            return piece, None
        return piece, ballot_lines(piece.characters, piece.num_lines, notation)

    return map_pieces(parsed, source)

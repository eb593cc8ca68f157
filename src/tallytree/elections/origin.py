"""Where an election came from."""

from typing import NamedTuple


class Origin(NamedTuple):
    filename: str | None = None
    question: str | None = None  # the one that was read
    questions: tuple[str, ...] = ()  # all that the file has


NO_ORIGIN = Origin()

"""Where an election came from."""

from typing import NamedTuple

from tallytree.elections.fingerprint import Fingerprint


class Origin(NamedTuple):
    filename: str | None = None
    question: str | None = None  # the one that was read
    questions: tuple[str, ...] = ()  # all that the file has
    fingerprint: Fingerprint | None = None


NO_ORIGIN = Origin()

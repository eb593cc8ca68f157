"""An election's options as typed keywords, for editors. The models in `options.py` check them."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from tallytree.elections.ballot_options import Layout
from tallytree.elections.options import Strength, Unranked
from tallytree.io.keywords import Column, FileKeywords
from tallytree.options import BackendChoice


class BallotKeywords(FileKeywords, total=False):
    layout: Layout | None
    best: Literal["lowest", "highest"] | None
    lower_is_better: Sequence[Column] | Column
    marks: Sequence[str]
    no_mark: Sequence[str]
    columns: Sequence[Column] | Column
    label: Column | None
    separator: Literal[">", ";", "|", ",", "/", "space", "none"] | None
    count: Column | None
    voter: Column | None
    repeats: Literal["all", "first", "last"] | None
    question: str | None
    question_column: Column | None


class _RuleKeywords(TypedDict, total=False):
    """The rules that neither `rank` nor `schulze` names in its signature."""

    seats: int | None
    exclude: Sequence[str]
    tie_break: Literal["none", "random_ballot"]
    resamples: int | None
    seed: int | None
    default_option: str | None
    quorum: float | None
    supermajority: Sequence[str]
    title: str | None
    analysis: bool
    matrices: bool


class SchulzeKeywords(_RuleKeywords, total=False):
    method: str


class RankKeywords(_RuleKeywords, total=False):
    strength: Strength | None
    unranked: Unranked | None
    backend: BackendChoice


class MeetingKeywords(BallotKeywords, RankKeywords, SchulzeKeywords):
    pass

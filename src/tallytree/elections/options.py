"""The options of an election: how its file is read, and the rules of the count."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.method_table import METHODS, SCHULZE, Method, MethodName
from tallytree.errors import InputError, unclear
from tallytree.options import BackendOptions, value_labels

Strength = Literal["winning_votes", "winning_then_losing", "margin", "ratio"]
Unranked = Literal["last", "ignored"]

# The largest whole number that every JSON reader keeps exact.
_LARGEST_SEED = 2**53 - 1
RRF_K = 60  # as in the paper
_LARGEST_K = 1_000_000
_MOST_RESAMPLES = 100_000
_LONGEST_TITLE = 500
_OF_ONE_CONTEST = (
    *("title", "method", "seats", "exclude", "tie_break", "rrf_k", "resamples", "seed"),
    *("default_option", "quorum", "supermajority"),
)
_TAKES: dict[str, Callable[[Method], bool]] = {
    "strength": lambda method: method.uses_strength,
    "tie_break": lambda method: method.transfers_votes or not method.elects_committee,
    "rrf_k": lambda method: method.uses_k,
    "resamples": lambda method: not method.elects_committee,
    "default_option": lambda method: method.takes_default_option,
}
_RATIO = re.compile(r"([0-9]{1,18}(?:\.[0-9]{1,18})?):([1-9][0-9]{0,17})")


def parse_supermajority(text: str) -> tuple[str, str, Fraction]:
    """The name in `NAME=3:1`, and its ratio as written and as a number."""
    name, _, written = text.rpartition("=")
    found = _RATIO.fullmatch(written.replace(" ", ""))
    if not (name and found) or (ratio := Fraction(found[1]) / int(found[2])) < 1:
        raise ValueError("write it as NAME=3:1, with a ratio of at least 1:1")
    return name, found[0], ratio


def _methods_taking(option: str) -> list[str]:
    return [method.name for method in METHODS.values() if _TAKES[option](method)]


def _for_methods(option: str) -> dict[str, Any]:
    """A field's `json_schema_extra`: the web page offers it only with the methods that take it."""
    return {"x-methods": _methods_taking(option)}


class Rules(BackendOptions):
    method: MethodName = Field(
        SCHULZE.name,
        description=f"How to count: {', '.join(method.title for method in METHODS.values())}.",
        json_schema_extra=value_labels(**{method.name: method.title for method in METHODS.values()}),
    )
    strength: Strength | None = Field(
        None,
        title="Strength of a win",
        description="How the strength of a defeat is measured. "
        "By default winning_votes, or with default_option, Debian's winning_then_losing.",
        json_schema_extra=value_labels(winning_then_losing="Winning, then losing votes")
        | _for_methods("strength"),
    )
    unranked: Unranked | None = Field(
        None,
        title="Unranked candidates",
        description="Whether candidates that a ballot leaves out come last on it, or are not compared. "
        "By default the file's own rule, else last.",
        json_schema_extra=value_labels(last="Come last", ignored="Are not compared"),
    )
    seats: int | None = Field(
        None,
        ge=1,
        description="How many candidates are elected. Scottish and Meek STV take the file's own number.",
    )
    exclude: list[str] = Field([], description="Candidates to withdraw before the count.")
    tie_break: Literal["none", "random_ballot", "borda"] = Field(
        "none",
        title="Ties",
        description="Whether ties stand, or are broken by ballots drawn with seed, or by Borda's count.",
        json_schema_extra=value_labels(
            none="Stand", random_ballot="Are broken by a draw", borda="Are broken by Borda’s count"
        )
        | _for_methods("tie_break"),
    )
    rrf_k: int = Field(
        RRF_K,
        ge=0,
        le=_LARGEST_K,
        title="Constant k",
        description="What reciprocal rank fusion adds to each place. Less favours the top places more.",
        json_schema_extra=_for_methods("rrf_k"),
    )
    resamples: int | None = Field(
        None,
        ge=1,
        le=_MOST_RESAMPLES,
        description="Draw the voters again this many times, to see how sure each place is. 1,000 is usual.",
        json_schema_extra=_for_methods("resamples"),
    )
    seed: int | None = Field(
        None,
        ge=0,
        le=_LARGEST_SEED,
        description="The number that fixes the draw and the resamples. For a draw, announce it beforehand.",
    )
    default_option: str | None = Field(
        None,
        description="Follow Debian's procedure: drop each option that does not beat this one.",
        json_schema_extra=_for_methods("default_option"),
    )
    quorum: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="How many voters must prefer an option to the default option.",
    )
    supermajority: list[str] = Field(
        [], description="The ratio by which an option must beat the default option, as NAME=3:1."
    )
    title: str | None = Field(
        None,
        title="Title of the report",
        max_length=_LONGEST_TITLE,
        description="The name on the report. By default the question, or else the file's name.",
    )
    analysis: bool = Field(
        False,
        title="Try the other rules at any size",
        description="Report the Smith and Schwartz sets and the other rules' winners at any size.",
    )
    matrices: bool = Field(
        False,
        title="Keep the matrices at any size",
        description="Have the service keep the matrices above 2,048 candidates.",
    )

    @property
    def draw_seed(self) -> int | None:
        return self.seed if self.tie_break == "random_ballot" else None

    @property
    def usual_strength(self) -> Strength:
        return "winning_then_losing" if self.default_option else "winning_votes"

    def for_a_recount(self) -> dict[str, Any]:
        """The rules that a file of the counted ballots needs, to give the same result."""
        usual = {"strength": self.usual_strength, "unranked": "last"}
        apart = {"backend", "exclude", "title", "analysis", "matrices"}
        rules = self.model_dump(include=Rules.model_fields.keys() - apart, exclude_defaults=True)
        return {name: value for name, value in rules.items() if value != usual.get(name)}

    def with_rules_of_the_file(self, own: Mapping[str, Any]) -> Self:
        """Each of them fills in for an option that was not given, unless those given leave it no use."""
        if not own:
            return self
        given = self.model_dump(exclude_unset=True)
        method = METHODS[given.get("method") or own.get("method", self.method)]
        taken = {name: value for name, value in own.items() if name not in _TAKES or _TAKES[name](method)}
        if method.transfers_votes and taken.get("tie_break") == "borda":
            del taken["tie_break"]
        both = taken | given
        unused = [] if both.get("default_option") is not None else ["quorum", "supermajority"]
        unused += [] if both.get("tie_break") == "random_ballot" or both.get("resamples") else ["seed"]
        return self.parse({name: value for name, value in taken.items() if name not in unused} | given)

    @field_validator("method", mode="before")
    @classmethod
    def _says_which_stv(cls, given: object) -> object:
        if given == "stv":
            kinds = [name for name in METHODS if name.endswith("_stv")]
            raise unclear("there are three kinds of STV, which can seat different people", "method", kinds)
        return given

    @field_validator("supermajority", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("supermajority")
    @classmethod
    def _ratios_parse(cls, given: list[str]) -> list[str]:
        for text in given:
            parse_supermajority(text)
        return given

    @model_validator(mode="after")
    def _rules_fit_together(self) -> Self:
        self.check_together()
        return self

    def check_together(self) -> None:
        draws, debian = self.tie_break == "random_ballot", self.default_option is not None
        if draws and self.seed is None:
            cause = "a draw needs a seed, so that anyone can repeat it"
            raise InputError(cause, option="seed", remedy="set seed, or leave tie_break unset")
        if self.seed is not None and not (draws or self.resamples):
            cause = "a seed has no use without a draw or resamples"
            raise InputError(cause, option="seed", remedy="set tie_break=random_ballot or resamples")
        if (self.quorum is not None or self.supermajority) and not debian:
            cause = "a quorum and a supermajority are measured against a default option"
            raise InputError(cause, option="default_option", remedy="name one as default_option")
        uses = {
            "tie_break": self.tie_break != "none",
            "rrf_k": self.rrf_k != RRF_K,
            "resamples": self.resamples,
        }
        for option, used in (*uses.items(), ("default_option", debian)):
            if used and self.method not in (methods := _methods_taking(option)):
                remedy = f"{option} works only with method={' or '.join(methods)}"
                raise InputError("this method does not take one of the rules", option=option, remedy=remedy)
        method = METHODS[self.method]
        if method.transfers_votes and self.tie_break == "borda":
            cause = "this method's rules settle a tie by lot"
            raise InputError(cause, option="tie_break", remedy="use tie_break=random_ballot")
        if method.needs_seats and self.seats is None and not method.transfers_votes:
            raise InputError("this method needs seats", option="seats")


class ElectionOptions(BallotOptions, Rules):
    """All options of an election job."""

    dependents = dict(BallotOptions.dependents) | {
        "question": [*BallotOptions.dependents["question"], *_OF_ONE_CONTEST]
    }

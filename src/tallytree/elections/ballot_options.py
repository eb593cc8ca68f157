"""How a ballot file is read."""

from typing import Literal

from pydantic import Field

from tallytree.options import FileOptions, layout_roles, table_dependents, value_labels

Layout = Literal[
    "rank_per_candidate",
    "candidate_per_rank",
    "row_per_mark",
    "ranking_per_cell",
    "row_per_candidate",
    "row_per_place",
    "battles",
    "pairwise",
]
_QUESTION = {"question": "question_column"}
_VOTERS = {"count": "count", "voter": "voter", **_QUESTION}
_BATTLE = ("one side", "other side", "winner", "loser", "one side's score", "other side's score")
# For each layout, the roles that a column can have, with the option that gives each.
ROLES = {
    "rank_per_candidate": {"candidate": "columns", **_VOTERS},
    "candidate_per_rank": {"place": "columns", **_VOTERS},
    "ranking_per_cell": {"ranking": "columns", **_VOTERS},
    "row_per_mark": {
        **dict.fromkeys(("voter", "candidate", "mark"), "columns"),
        "count": "count",
        **_QUESTION,
    },
    "row_per_candidate": {"ballot": "columns", "candidate": "label", **_QUESTION},
    "row_per_place": {"ballot": "columns", "place": "label", **_QUESTION},
    "battles": {**dict.fromkeys(_BATTLE, "columns"), **_VOTERS},
}
_MOST_RANKS = 2**31 - 1
OF_RANKS = ("overvote", "max_skipped_ranks")
_ABOUT_COLUMNS = ("columns", "count", "voter", "repeats", "label", "lower_is_better")


class BallotOptions(FileOptions):
    dependents = table_dependents(_ABOUT_COLUMNS, "separator") | {
        "question": ["columns", "layout", "best", "marks", "separator", "lower_is_better"],
        "question_column": ["question"],
        "voter": ["repeats"],
    }

    layout: Layout | None = Field(
        None,
        title="The table has",
        description="What a table's rows and columns stand for, where that is ambiguous.",
        json_schema_extra=value_labels(
            rank_per_candidate="A column for each candidate",
            candidate_per_rank="A column for each choice",
            row_per_mark="A row for each voter and candidate",
            ranking_per_cell="A whole ranking in each cell",
            row_per_candidate="A row for each candidate, a column for each judge",
            row_per_place="A row for each place, a column for each judge",
            battles="A row for each comparison of two",
            pairwise="Head-to-head counts",
        )
        | layout_roles(ROLES),
    )
    best: Literal["lowest", "highest"] | None = Field(
        None,
        title="The numbers are",
        description="Whether a table's numbers are ranks (lowest) or scores (highest).",
        json_schema_extra=value_labels(
            lowest="Ranks: the lowest is best", highest="Scores: the highest is best"
        ),
    )
    lower_is_better: list[str] = Field(
        [],
        title="Columns in which less is more",
        description="The columns of a table of scores in which the lowest is best, or none.",
    )
    marks: list[str] = Field(
        [], title="Words that are marks", description="The words that a table's cells mark with, best first."
    )
    no_mark: list[str] = Field(
        [],
        title="Words that mean no mark",
        description="More cell texts that mean no mark. "
        "With the empty text among them, all others are marks.",
    )
    columns: list[str] = Field(
        [],
        title="Columns of the ballot",
        description="The table's columns that hold the ballot. Places are listed best first.",
    )
    label: str | None = Field(
        None,
        title="Column that names the rows",
        description="The column that names each row's candidate or place, where a column is a ballot.",
    )
    separator: Literal[">", ";", "|", ",", "/", "space", "none"] | None = Field(
        None,
        title="Names in a cell are split at",
        description="What separates the names in a cell that holds a whole ranking; none for letters.",
        json_schema_extra=value_labels(**{";": "Semicolon", "|": "Bar", ",": "Comma"}),
    )
    count: str | None = Field(
        None,
        title="Column of voter counts",
        description="The column that says how many voters cast each ballot, or none. "
        "Where a column is a ballot, the line that says so, as in: line 1.",
    )
    voter: str | None = Field(
        None,
        title="Column that identifies the voter",
        description="The column that identifies a voter, or none. Its values never reach a result.",
    )
    repeats: Literal["all", "first", "last"] | None = Field(
        None,
        title="Of a voter’s several ballots",
        description="Which ballots count, of a voter who has several.",
        json_schema_extra=value_labels(
            all="Count all", first="Count only the first", last="Count only the last"
        ),
    )
    overvote: Literal["skip", "exhaust"] | None = Field(
        None,
        title="At an overvote",
        description="Whether a ballot goes on past a rank that holds several candidates, or ends there. "
        "By default it goes on in a cast vote record, and elsewhere equal ranks stay equal.",
        json_schema_extra=value_labels(skip="Go on to the next rank", exhaust="End the ballot"),
    )
    max_skipped_ranks: int | None = Field(
        None,
        ge=0,
        le=_MOST_RANKS,
        title="Most skipped ranks in a row",
        description="More skipped ranks in a row than this end the ballot. By default there is no limit.",
    )
    question: str | None = Field(None, description="The question to count, where a form has several.")
    question_column: str | None = Field(
        None,
        title="Column that names the question",
        description="The column that says which question each row answers, or none.",
    )


class EveryQuestion(BallotOptions):
    """With these, a reader may give all the contests of its file at once."""

"""How a ballot file is read."""

from typing import Literal

from pydantic import Field

from tallytree.options import FileOptions, value_labels

Layout = Literal["rank_per_candidate", "candidate_per_rank", "row_per_mark", "ranking_per_cell", "pairwise"]


class BallotOptions(FileOptions):
    layout: Layout | None = Field(
        None,
        description="What a table's rows and columns stand for, where that is ambiguous.",
        json_schema_extra=value_labels(
            rank_per_candidate="A column for each candidate",
            candidate_per_rank="A column for each choice",
            row_per_mark="A row for each voter and candidate",
            ranking_per_cell="A whole ranking in each cell",
            pairwise="Head-to-head counts",
        ),
    )
    best: Literal["lowest", "highest"] | None = Field(
        None,
        description="Whether a table's numbers are ranks (lowest) or scores (highest).",
        json_schema_extra=value_labels(
            lowest="Ranks: the lowest is best", highest="Scores: the highest is best"
        ),
    )
    columns: list[str] = Field([], description="The table's columns that hold the ballot.")
    count: str | None = Field(None, description="The column that says how many voters cast each ballot.")
    question: str | None = Field(None, description="The question to count, where a form has several.")

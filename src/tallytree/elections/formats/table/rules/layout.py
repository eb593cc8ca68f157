"""What a table's rows and columns stand for.

Each layout has two rules. One says how well the table fits, and one which columns then hold the ballot.
"""

from collections.abc import Callable
from dataclasses import replace

from tallytree.elections.formats.table import words
from tallytree.elections.formats.table.plan import BY_COLUMN, count_line
from tallytree.elections.formats.table.rules import by_column, long_rows, places, rankings, ranks
from tallytree.elections.formats.table.rules.sample import Sample
from tallytree.io.sniff.decision import Proposal

Rule = Callable[[Sample], list[Proposal]]

# The likelier come first. The last three can be a question of a form.
_RULES: dict[str, tuple[Rule, Rule, str]] = {
    "battles": (long_rows.fits_battles, long_rows.sides, "Each row compares two."),
    "row_per_mark": (
        long_rows.fits_marks,
        long_rows.parts,
        "Each row is one voter's mark for one candidate.",
    ),
    "pairwise": (
        by_column.fits_pairwise,
        lambda _: [],
        "Each cell counts who prefers its row to its column.",
    ),
    "row_per_place": (
        by_column.fits_places,
        by_column.lists,
        "Each row is a place, and each column a ballot.",
    ),
    "row_per_candidate": (
        by_column.fits_candidates,
        by_column.judges,
        "Each row is a candidate, and each column a judge or a test.",
    ),
    "ranking_per_cell": (rankings.fits, rankings.column, "Each row is a ballot, which stands in one cell."),
    "rank_per_candidate": (
        ranks.fits,
        ranks.candidates,
        "Each row is a ballot, and each column a candidate.",
    ),
    "candidate_per_rank": (places.fits, places.places, "Each row is a ballot, and each column a place."),
}
# No convention holds against these.
_KNOWN_SHAPES = ("battles", "row_per_mark", "pairwise", "ranking_per_cell")
_RARE = ("pairwise", *BY_COLUMN)


def layouts(sample: Sample) -> list[Proposal]:
    if sample.plan.layout:
        return []
    if count_line(sample.plan):
        names = len(sample.with_texts(sample.open[1:])) > 1
        return [Proposal({"layout": "row_per_place" if names else "row_per_candidate"})]
    # Where a column names or counts the voters, each row is a voter's.
    by_row = sample.given.voter is not None or sample.given.counts is not None
    proposals = [
        replace(fit, options={"layout": layout}, text=text)
        for layout, (fits, _, text) in list(_RULES.items())[-3 if sample.form else 0 :]
        if not (by_row and layout in BY_COLUMN)
        for fit in fits(sample)
    ]
    if not proposals:
        raise sample.which_columns("no column seems to hold a ballot")
    if any(
        not each.doubt and not each.fallback and each.options["layout"] in _KNOWN_SHAPES for each in proposals
    ):
        proposals = [replace(each, convention=False) for each in proposals]
    plain = sample.saying(range(sample.body.width), words.NAME) or proposals[0].options["layout"] == "battles"
    if any(each.private for each in proposals) and not plain:
        proposals = [replace(each, private=True) for each in proposals]  # the headers may name the voters
    return sorted(
        proposals,
        key=lambda each: (bool(each.doubt) and each.options["layout"] in _RARE, not each.convention),
    )


def columns(sample: Sample) -> list[Proposal]:
    return _RULES[str(sample.plan.layout)][1](sample)

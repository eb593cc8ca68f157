"""The outcome is worded once."""

import pytest

import tallytree as tt
from tallytree.elections.report import ElectionReport

NAMES = ["Ash", "Birch", "Cedar", *"DEFGH"]


@pytest.mark.parametrize(
    ("ranks", "rules", "outcome"),
    [
        ([1, 2], {}, "Winner: Ash"),
        ([1, 1], {}, "Tied for first place: Ash and Birch"),
        ([1] * 8, {}, "Tied for first place: Ash, Birch, Cedar, D, E, F and 2 more"),
        ([1, 2, 3], {"seats": 3}, "Elected: Ash, Birch and Cedar"),
        ([1, 1], {"seats": 1}, "Undecided between Ash and Birch"),
        ([1, 2, 2], {"seats": 2}, "Elected: Ash; undecided between Birch and Cedar"),
        ([2, 1], {"seats": 1, "default_option": "Birch"}, "Nobody is elected"),
    ],
)
def test_every_view_of_a_result_says_the_same(ranks, rules, outcome, tmp_path):
    result = tt.rank(tt.Ballots.from_ranks([ranks], NAMES[: len(ranks)]), **rules)
    report = result.report()
    stored_earlier = ElectionReport.model_validate_json(report.model_dump_json(exclude={"outcome"}))
    assert result.outcome == report.outcome == report.headline() == stored_earlier.outcome == outcome
    assert f"<strong>{outcome}</strong>" in result._repr_html_()
    result.save(tmp_path / "report.html")
    assert f"<h1>{outcome}</h1>" in (tmp_path / "report.html").read_text()

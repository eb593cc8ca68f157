import re

import pytest

from tests.elections.formats.ballot_text import named, read, refusal


def test_both_forms_of_a_ballot():
    ballots = read(
        """{"candidates": ["Ash", "Birch", "Cedar", "Oak"], "ballots": [["Ash", ["Birch", "Cedar"]], [],
        {"ranking": [" cedar"], "count": 3, "no_opinion": ["Birch"]}]}"""
    )
    assert ballots.candidates == ("Ash", "Birch", "Cedar", "Oak")
    assert named(ballots) == [(1, [["Ash"], ["Birch", "Cedar"]]), (1, []), (3, [["Cedar"]])]
    assert ballots[2].no_opinion == [1]
    assert "cedar" in ballots.warnings[0]


def test_declared_case_variants_stay_apart():
    ballots = read('{"candidates": ["pH", "PH"], "ballots": [["PH"], ["pH"]]}')
    assert named(ballots) == [(1, [["PH"]]), (1, [["pH"]])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"candidates": ["Ash", "Birch"], "ballots": [["Ash"], ["Brich"]]}', 'ballot 2: "Brich".*"Birch"'),
        ('{"candidates": ["Ash", "Ash"], "ballots": [["Ash"]]}', "two candidates"),
        ('{"ballots": [["Ash", ["Ash"]]]}', "ballot 1.*twice"),
        ('{"ballots": [{"ranking": ["Ash"], "no_opinion": ["Ash"]}]}', "twice"),
        ('{"unranked": ["first"], "ballots": [["Ash"]]}', 'must be "last" or "ignored"'),
        ('{"ballots": [{"ranking": ["Ash"], "weight": 2}]}', '"weight"'),
        ('{"ballots": [{"ranking": ["Ash"], "count": true}]}', "count is true"),
        ('{"ballots": [{"ranking": ["Ash"], "count": -1.5}]}', "count is -1.5"),
        ('{"ballots": [{"ranking": ["Ash"], "count": NaN}]}', "count is NaN"),
        ('{"ballots": ["Ash > Birch"]}', "must be a list"),
        ('{"ballots": [[null]]}', "null"),
        ('{"ballots": [["\\ud800"]]}', "Unicode"),
        ('{"ballots": []}', "no ballots"),
        ('{"ballots": [["Ash"]], "ballots": [["Oak"]]}', "twice"),
        ('{"ballots": [["Ash"]], "strength": "margin"}', '"strength"'),
        ('{"ballots":\n[["Ash"],]}', "line 2: "),
        pytest.param('{"ballots": ' + "[" * 100_000, "nested", id="deep"),
        pytest.param('{"ballots": [[' + "9" * 5000 + "]]}", "digits", id="long"),
    ],
)
def test_refusals(text, cause):
    assert re.search(cause, refusal(text))

"""Real elections, and those whom their owners declared elected."""

import json

import tallytree as tt


def test_each_seats_those_who_were_declared(corpus):
    folder = corpus.parent / "declared"
    entries = json.loads((folder / "expected.json").read_text())
    assert {entry["options"]["method"] for entry in entries} == {"scottish_stv", "meek_stv"}
    for entry in entries:
        ballots = tt.read_ballots(folder / entry["file"])
        result = tt.rank(ballots, **entry["options"])
        assert (sorted(result.elected), result.undecided) == (sorted(entry["elected"]), []), entry["file"]
        assert ballots.reading.seats == entry["options"]["seats"], entry["file"]


def test_a_ward_has_the_declared_figures_to_the_last_decimal(corpus):
    result = tt.rank(tt.read_ballots(corpus.parent / "declared" / "angus_2017_ward6.csv"), "scottish_stv")
    assert {each.quota for each in result.rounds} == {1222}
    declared = [326, 979.28753, 1075.658, 1077.11351, 1323.16737]
    assert [each.votes["Richard Moore"] for each in result.rounds] == declared

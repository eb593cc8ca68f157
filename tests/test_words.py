"""Options in the controls' words, and long names as short labels."""

import io
import random

import pytest

import tallytree as tt
from tallytree.elections.options import ElectionOptions
from tallytree.option_words import in_words
from tallytree.short_names import short_names


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("under unranked=ignored, it differs", "under “Unranked candidates: Are not compared”, it differs"),
        (
            "set best to lowest for ranks, or to highest",
            "set “The numbers are” to “Ranks: the lowest is best” for ranks, "
            "or to “Scores: the highest is best”",
        ),
        ("add it to no_mark", "add it to “Words that mean no mark”"),
        ('"set best, no_mark" has the best count', '"set best, no_mark" has the best count'),
    ],
)
def test_options_are_named_as_their_controls_are(message, reworded):
    assert in_words(ElectionOptions, message) == reworded


def test_a_value_of_the_wrong_type_is_refused_in_plain_words():
    with pytest.raises(tt.InputError, match=r'seats cannot be "two": it must be a whole number$'):
        ElectionOptions.parse({"seats": "two"})


def test_names_that_begin_alike_keep_the_part_that_differs():
    start = "Amendment to the standing orders on "
    names = ["Ash", f"{start}quorum", f"{start}proxies", "A very long name that is like no other"]
    assert short_names(names, 24) == ["Ash", "Amendme…quorum", "Amendme…proxies", "A very long name that…"]


def test_short_names_never_look_the_same():
    rng = random.Random(3)
    for _ in range(300):
        names = list(
            {"".join(rng.choices(["north wing ", "a", "b", "樹"], k=rng.randint(1, 25))) for _ in range(20)}
        )
        labels = short_names(names, 24)
        assert len(set(labels)) == len(names) and max(map(len, labels)) <= 30


def test_blank_cells_are_no_repair():
    ballots = tt.read_ballots(io.BytesIO(b"Ash,Birch,Cedar\n1,,2\n,1,\n1,2,3\n"))
    assert ballots.reading.repairs == []


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_north_is_up_under_any_metric(metric):
    places = tt.read_graph(
        io.BytesIO(b"name,lat,lon\nOslo,59.9,10.8\nRome,41.9,12.5\nLisbon,38.7,-9.1\n"), metric=metric
    )
    assert places.positions[0].tolist() == [10.8, 59.9]

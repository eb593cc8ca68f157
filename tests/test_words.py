"""Options in the controls' words, and long names as short labels."""

import io
import random

import pytest

import tallytree as tt
from tallytree.elections.options import ElectionOptions
from tallytree.elections.report import ElectionReport
from tallytree.errors import Setting
from tallytree.short_names import short_names


def test_a_warning_is_a_text_for_programs_and_in_the_controls_words_in_the_report(tmp_path):
    ballots = tt.read_ballots(io.BytesIO(b"4: Ash\n3: Birch > Ash\n"))
    result = tt.rank(ballots)
    assert result.warnings == ['under unranked=ignored the winner would be "Birch"']
    stored = ElectionReport.model_validate_json(result.report().model_dump_json())
    assert stored.warning_parts[result.warnings[0]][1] == Setting("unranked", "ignored")
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Under “Unranked candidates: Are not compared” the winner" in page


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

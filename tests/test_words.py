"""Options in the controls' words, and long names as short labels."""

import io
import json
import random
import re
from pathlib import Path

import pytest

import tallytree as tt
from tallytree.elections.options import ElectionOptions
from tallytree.elections.report import ElectionReport
from tallytree.errors import Setting
from tallytree.graphs.options import TreeOptions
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
    with pytest.raises(tt.InputError, match=r'"two" cannot be used: it must be a whole number; give seats'):
        ElectionOptions.parse({"seats": "two"})


def assert_only_the_remedy_names_options(refusal):
    names = [name for name in ElectionOptions.model_fields | TreeOptions.model_fields if "_" in name]
    cause = re.sub(r'"[^"]*"', "", refusal.cause.removesuffix(f"; {refusal.remedy}"))
    assert not re.search("[a-z]=", cause) and not any(name in cause for name in names), cause


@pytest.mark.parametrize(("kind", "read"), [("elections", tt.read_ballots), ("graphs", tt.read_graph)])
def test_a_refused_file_leaves_options_names_to_the_remedy(kind, read):
    folder, refusals = Path(__file__).parent / "readings" / kind, []
    for entry in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        try:
            read(folder / entry["file"], strict=True)
        except tt.InputError as refusal:
            refusals.append(refusal)
    assert len(refusals) > 10
    for refusal in refusals:
        assert_only_the_remedy_names_options(refusal)


@pytest.mark.parametrize(
    ("model", "options", "named"),
    [
        (ElectionOptions, {"tie_break": "random_ballot"}, "tie_break"),
        (ElectionOptions, {"seed": 1}, "tie_break=random_ballot"),
        (ElectionOptions, {"quorum": 3}, "default_option"),
        (ElectionOptions, {"method": "schulze_stv", "seats": 2, "default_option": "Ash"}, "default_option"),
        (ElectionOptions, {"skip_lines": "top"}, "skip_lines"),
        (TreeOptions, {"maximum": True, "min_samples": 3}, "min_samples"),
    ],
)
def test_refused_options_are_named_in_the_remedy(model, options, named):
    with pytest.raises(tt.InputError, match=named) as caught:
        model.parse(options)
    assert caught.value.option in model.model_fields
    assert_only_the_remedy_names_options(caught.value)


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

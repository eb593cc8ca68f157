"""Small files that trouble a table reader: each is read rightly, or says where it may be wrong."""

import json
import math
from pathlib import Path

import pytest

import tallytree as tt

FOLDER = Path(__file__).parent / "readings"
READ = {"elections": tt.read_ballots, "graphs": tt.read_graph}
FILES = [
    pytest.param(kind, entry, id=f"{kind}/{entry['file']}")
    for kind in READ
    for entry in json.loads((FOLDER / kind / "expected.json").read_text(encoding="utf-8"))
]


def read(kind, entry, **options):
    return READ[kind](FOLDER / kind / entry["file"], **{**entry["options"], **options})


def is_right(content, entry):
    if "ranking" in entry:
        result = tt.schulze(content)
        ranking = list(map(sorted, result.ranking))
        return (ranking, result.num_voters) == (list(map(sorted, entry["ranking"])), entry["voters"])
    tree = tt.spanning_tree(content).report()
    counts = tree.num_vertices, tree.num_components, tree.num_tree_edges
    total = math.isclose(tree.total_weight, entry["total_weight"], rel_tol=1e-9)
    return total and counts == (entry["vertices"], entry["components"], entry["tree_edges"])


@pytest.mark.parametrize(("kind", "entry"), FILES)
def test_a_file_is_never_wrong_in_silence(kind, entry):
    try:
        content = read(kind, entry)
    except tt.InputError as refusal:
        right, named = entry["must"] == "read_or_refuse", {refusal.option}
    else:
        right, named = is_right(content, entry), {assumed.option for assumed in content.reading.assumptions}
    assert right or (entry["must"] == "say" and named & entry["settled_by"].keys())
    if entry["must"] == "say":
        assert is_right(read(kind, entry, **entry["settled_by"]), entry)


def offers(kind, entry, options):
    """The content, if there is any, and each set of options that its refusal or its assumptions offer."""
    try:
        content = read(kind, entry, **options)
    except tt.InputError as refusal:
        return None, [{refusal.option: choice} for choice in refusal.choices]
    assumptions = content.reading.assumptions
    return content, [
        {a.option: value} for a in assumptions for value in ([a.other] if a.other else a.choices)
    ]


@pytest.mark.parametrize(("kind", "entry"), [file for file in FILES if file.values[1]["must"] == "say"])
def test_the_offered_choices_lead_to_the_right_answer(kind, entry):
    tries = [{}]
    for options in tries:
        content, changes = offers(kind, entry, options)
        if content and is_right(content, entry):
            return
        tries += [options | change for change in changes if len(options) < 2]
    pytest.fail(f"none of these gives the right answer: {tries}")


@pytest.mark.parametrize(
    ("kind", "entry"), [file for file in FILES if file.values[1]["must"] != "read_or_refuse"]
)
def test_the_plan_reads_the_file_again_under_strict(kind, entry):
    plan = read(kind, entry, **entry["settled_by"]).reading.plan
    again = READ[kind](FOLDER / kind / entry["file"], **plan, strict=True)
    assert is_right(again, entry)
    assert (again.reading.plan, again.reading.assumptions) == (plan, [])

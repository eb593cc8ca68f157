"""Small files that trouble a table reader: each is read rightly, or refused with a way on."""

import json
import math

import pytest

import tallytree as tt
from tests.paths import TESTS

FOLDER = TESTS / "readings"
READ = {"elections": tt.read_ballots, "graphs": tt.read_graph}
FILES = [
    pytest.param(kind, entry, id=f"{kind}/{entry['file']}")
    for kind in READ
    for entry in json.loads((FOLDER / kind / "expected.json").read_text(encoding="utf-8"))
]


def outcome(kind, entry, options):
    """The report, or the refusal. Neither holds the file's secret."""
    options = {**entry["options"], **options}
    rules = {"unranked": options.pop("unranked")} if "unranked" in options else {}
    try:
        content = READ[kind](FOLDER / kind / entry["file"], **options)
        found = (tt.schulze(content, **rules) if kind == "elections" else tt.spanning_tree(content)).report()
        reply = found.model_dump_json()
    except tt.InputError as refusal:
        found, reply = refusal, repr((refusal, vars(refusal)))
    assert entry.get("secret", "\0") not in reply
    return found


def is_right(found, entry):
    if isinstance(found, tt.InputError):
        return False
    if "ranking" in entry:
        ranking = list(map(sorted, found.ranking))
        return (ranking, found.num_voters) == (list(map(sorted, entry["ranking"])), entry["voters"])
    counts = found.num_vertices, found.num_components, found.num_tree_edges
    total = math.isclose(found.total_weight, entry["total_weight"], rel_tol=1e-9)
    return total and counts == (entry["vertices"], entry["components"], entry["tree_edges"])


def right_report(kind, entry, options, rounds=2):
    """The right result that these options give, or that offered readings lead to."""
    found = outcome(kind, entry, options)
    if not isinstance(found, tt.InputError):
        return found if is_right(found, entry) else None
    assert len(found.readings) <= 6
    further = (
        right_report(kind, entry, options | each.options, rounds - 1) for each in found.readings if rounds
    )
    return next(filter(None, further), None)


@pytest.mark.parametrize(("kind", "entry"), FILES)
def test_a_file_is_answered_rightly_or_asked_about(kind, entry):
    found, must = outcome(kind, entry, {}), entry["must"]
    refused = isinstance(found, tt.InputError)
    if must == "refuse":
        assert refused
    elif must == "read":
        assert is_right(found, entry), found
    elif must == "ask":
        assert right_report(kind, entry, {}), found
    elif must == "convention":
        assert not refused, found
        assert is_right(found, entry) or entry["settled_by"].keys() & {
            a.option for a in found.reading.assumptions
        }
    else:
        assert refused or is_right(found, entry), found
    if entry["settled_by"]:
        assert right_report(kind, entry, entry["settled_by"])


@pytest.mark.parametrize(
    ("kind", "entry"), [file for file in FILES if file.values[1]["must"] in ("read", "ask", "convention")]
)
def test_the_plan_reads_the_file_again_under_strict(kind, entry):
    plan = right_report(kind, entry, entry["settled_by"]).reading.plan
    again = outcome(kind, entry, {**plan, "strict": True})
    assert is_right(again, entry), again
    assert (again.reading.plan, again.reading.assumptions) == (plan, [])

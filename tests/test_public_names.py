"""Every public Python name has a docstring with its parameters and an example, and the examples run."""

import doctest
import inspect
import pydoc
import re
import shutil
import subprocess
import sys
from functools import cached_property
from typing import get_args, get_type_hints

import numpy as np
import pytest

import tallytree as tt
from tallytree import client
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.options import ElectionOptions, Rules
from tallytree.graphs.graph_options import GraphOptions
from tallytree.graphs.queries.bottleneck import Bottleneck
from tallytree.graphs.query_options import CutOptions, SaveOptions
from tallytree.options import choices
from tests import write_keywords
from tests.paths import ROOT

ADDRESS = "http://localhost:8000"
# Users are given these, and do not make them.
RETURNED = {"ElectionResult", "Meeting", "SpanningTree", "Bottleneck", "Job", "Jobs", "JobSummary"}
# Their names have no underscore, but they are no part of the manual.
INTERNAL = {
    *("Ballots.recast", "Ballots.short_marks", "Ballots.tied_count", "Ballots.total_count"),
    *("Ballots.battles", "Ballots.num_battles", "ElectionResult.brief", "ElectionResult.finished"),
    *("Meeting.finished", "Graph.as_read", "Points.as_read", "Points.rounded"),
    *("SpanningTree.edge_rows", "SpanningTree.forest", "SpanningTree.finished"),
}

TOP = {name: getattr(module, name) for module in (tt, client) for name in module.__all__}
TOP["Bottleneck"] = Bottleneck
MEMBERS = {
    f"{name}.{member}": getattr(kind, member)
    for name, kind in TOP.items()
    if inspect.isclass(kind)
    for base in kind.__mro__
    if base.__module__.startswith("tallytree.")
    for member, value in vars(base).items()
    if not member.startswith("_")
    and (inspect.isfunction(value) or isinstance(value, classmethod | property | cached_property))
}
PUBLIC = {name: value for name, value in (TOP | MEMBERS).items() if name not in INTERNAL}
CALLED = [name for name, value in PUBLIC.items() if callable(value)]


def parameters(name):
    value = PUBLIC[name]
    if name in RETURNED or (inspect.isclass(value) and not inspect.isfunction(value.__init__)):
        return []
    return [each for each in inspect.signature(value).parameters if each != "self"]


def test_every_name_is_described():
    assert [name for name, value in PUBLIC.items() if not value.__doc__] == []
    assert [name for name in INTERNAL if "For tallytree's own use." not in MEMBERS[name].__doc__] == []


def test_every_parameter_is_described():
    assert [
        f"{name}({parameter})"
        for name in CALLED
        for parameter in parameters(name)
        if not re.search(rf"^ +(\*\*)?{parameter}: |`{parameter}`", PUBLIC[name].__doc__ or "", re.M)
    ] == []


@pytest.mark.parametrize("name", ["tallytree", *CALLED])
def test_there_is_an_example_and_it_runs(name, request, tmp_path, monkeypatch):
    text = PUBLIC.get(name, tt).__doc__ or ""
    if ADDRESS in text:
        text = text.replace(ADDRESS, str(request.getfixturevalue("http").base_url))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(text, {"tt": tt, "np": np}, name, None, 0)
    said = []
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples, out=said.append)
    assert attempted, "there is no example"
    assert not failed, "".join(said)


def test_the_reference_page_has_every_name():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in PUBLIC if not re.search(rf"[`.]{name.rpartition('.')[2]}[`(]", page)] == []


@pytest.mark.parametrize(
    ("function", "model"),
    [
        (tt.read_ballots, BallotOptions),
        (tt.read_graph, GraphOptions),
        (tt.SpanningTree.clusters, CutOptions),
        (tt.SpanningTree.save, SaveOptions),
        (tt.rank, Rules),
        (tt.schulze, Rules),
        (tt.rank_questions, ElectionOptions),
    ],
)
def test_editors_and_help_see_every_option(function, model):
    hints = get_type_hints(function)
    *named, rest = inspect.signature(function).parameters
    [keywords] = get_args(hints[rest])
    typed = get_type_hints(keywords) | {name: hints[name] for name in named if name in model.model_fields}
    assert typed.keys() == model.model_fields.keys()
    shown = " ".join(pydoc.render_doc(function).split())
    for name, field in model.model_fields.items():
        is_text = typed[name] in (str, str | None)
        assert is_text or set(choices(typed[name])) == set(choices(field.annotation)), name
        assert re.search(rf" {name}( \(.*?\))?: {re.escape(field.description)}", shown), name


def test_the_typed_keywords_follow_the_models():
    written = write_keywords.PATH.read_text(encoding="utf-8")
    assert written == write_keywords.keywords(), "run python -m tests.write_keywords"


@pytest.mark.parametrize("model", [BallotOptions, ElectionOptions, GraphOptions])
def test_dependents_name_options(model):
    assert set(model.dependents).union(*model.dependents.values()) <= model.model_fields.keys()


def test_importing_the_package_loads_nothing_else():
    script = "import sys, tallytree; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"numba", "numpy", "pandas", "pyarrow", "pydantic"}

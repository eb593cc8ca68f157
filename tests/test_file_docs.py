"""The pages on file formats show every format and every reading option, and their examples are read."""

import io
import re

import pytest

import tallytree as tt
from tallytree.elections import formats as ballot_formats
from tallytree.elections.ballot_options import BallotOptions
from tallytree.graphs import formats as graph_formats
from tallytree.graphs.graph_options import GraphOptions
from tests.paths import ROOT


@pytest.mark.parametrize(
    ("name", "read", "registry", "options"),
    [
        ("ballot-files.md", tt.read_ballots, ballot_formats.REGISTRY, BallotOptions),
        ("graph-files.md", tt.read_graph, graph_formats.REGISTRY, GraphOptions),
    ],
    ids=["ballots", "graphs"],
)
def test_a_page_is_complete_and_true(name, read, registry, options):
    docs = ROOT / "docs"
    page = "".join((docs / each).read_text(encoding="utf-8") for each in ("reading.md", name))
    examples = re.findall(r"^```(?!pycon)(\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert {format for format, _ in examples} == {each.name for each in registry.formats() if not each.binary}
    assert [each.name for each in registry.formats() if f"`{each.name}`" not in page] == []
    for format, text in examples:
        found = read(io.BytesIO(text.encode()))
        assert (found.reading.format, found.warnings) == (format, ())
    assert [option for option in options.model_fields if f"`{option}`" not in page] == []

"""The answers in the `expected.json` files of the corpus and the cases, for tests of any interface.

@pytest.mark.parametrize("case", cases("elections"))
def test_election(case):
    case.check(result)            # the result as JSON; or, where case.refused:
    case.check_refusal(message)
"""

import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path

import pytest

_CASES = Path(__file__).parent / "cases"
_RULES = {
    "ranking": {},
    "ranking_margin": {"strength": "margin"},
    "ranking_ratio": {"strength": "ratio"},
    "ranking_winning_then_losing_votes": {"strength": "winning_then_losing"},
    "ranking_unranked_ignored": {"unranked": "ignored"},
}
# The corpus gives one ranking for this file, although margins change it by the definition.
_DEFAULT_RULES_ONLY = {"preflib_websearch_1467.soi"}
# An entry says what a warning is about. These words must all be in one.
_WARNING_WORDS = {"that 0 was read as unranked": ("0 ", "unranked")}
_COUNTS = {
    "candidates": "num_candidates",
    "voters": "num_voters",
    "vertices": "num_vertices",
    "components": "num_components",
    "tree_edges": "num_tree_edges",
}


@dataclass(frozen=True)
class Case:
    path: Path
    entry: dict
    rules: dict = field(default_factory=dict)  # options of the count

    @property
    def reading_options(self):
        return self.entry["options"]

    @property
    def options(self):
        return {**self.reading_options, **self.rules}

    @property
    def refused(self):
        return "error" in self.entry

    def under_each_rule(self):
        """This election under each rule. In the corpus, a rule that is not listed changes nothing."""
        lists_every_change = _CASES not in self.path.parents and self.path.name not in _DEFAULT_RULES_ONLY
        for key, rules in _RULES.items():
            if key not in self.entry and not lists_every_change:
                continue
            ranking = self.entry.get(key, self.entry["ranking"])
            yield Case(self.path, {**self.entry, "ranking": ranking, "winners": ranking[0]}, rules)

    def check(self, result):
        """Compare a result, as JSON gives it, with the entry."""
        entry, where = self.entry, f"{self.path.name} with {self.options}"
        assert not self.refused, f"{where} must be refused, saying {entry['error']}"
        for key, name in _COUNTS.items():
            if key in entry:
                assert result[name] == entry[key], f"{where}: {name} is {result[name]}, not {entry[key]}"
        if "ranking" in entry:
            assert sorted(result["winners"]) == sorted(entry["winners"]), f"{where}: {result['winners']} won"
            ranking = list(map(sorted, result["ranking"]))
            assert ranking == list(map(sorted, entry["ranking"])), f"{where}: the ranking is {ranking}"
        else:
            total = result["total_weight"]
            assert math.isclose(total, entry["total_weight"], rel_tol=1e-9), f"{where}: the total is {total}"
        if "warning" in entry:
            words = _WARNING_WORDS[entry["warning"]]
            warned = any(all(word in warning for word in words) for warning in result["warnings"])
            assert warned, f"{where} must warn {entry['warning']}, and says {result['warnings']}"

    def check_refusal(self, message):
        assert self.refused, f"{self.path.name} was refused: {message}"
        for word in self.entry["error_mentions"]:
            assert word.lower() in message.lower(), f"{word!r} is not in {message!r}"


def cases(kind):
    """Test parameters for "elections" or "graphs"."""
    folders = {"cases": _CASES / kind}
    if corpus := os.environ.get("TALLYTREE_CORPUS"):
        folders["corpus"] = Path(corpus) / kind
    parameters = []
    for label, folder in folders.items():
        for entry in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
            path = folder / entry["file"]
            parameters.append(pytest.param(Case(path, entry), id=f"{label}/{path.name}"))
    if not corpus:
        skip = pytest.mark.skip(reason="TALLYTREE_CORPUS does not name a folder of real files")
        parameters.append(pytest.param(None, id="corpus", marks=skip))
    return parameters

"""A download of the ballots is counted by the rules that it names."""

import io
import json

import pytest

import tallytree as tt
from tallytree.elections.formats import packed

BALLOTS = b"4: A\n3: B > C > None & co\n2: C > B\n1: None & co > C\n"
DRAW = {
    "method": "instant_runoff",
    "seats": 2,
    "unranked": "ignored",
    "tie_break": "random_ballot",
    "seed": 7,
}
DEBIAN = {"default_option": "None & co", "quorum": 1.5, "supermajority": ["A=3:1", "B=2:1"]}


def download(path, **rules):
    result = tt.rank(tt.read_ballots(io.BytesIO(BALLOTS)), **rules)
    result.save(path)
    return result, tt.read_ballots(path)


@pytest.mark.parametrize("suffix", ["json", "blt", "abif", "toi"])
@pytest.mark.parametrize("rules", [DRAW, DEBIAN, {"method": "schulze_stv", "seats": 2}, {}])
def test_it_counts_to_the_same_result_and_says_so(rules, suffix, tmp_path):
    first, ballots = download(tmp_path / f"ballots.{suffix}", **rules)
    again = tt.rank(ballots)
    assert (again.options, ballots.reading.rules) == (first.options, rules)
    assert list(map(set, again.ranking)) == list(map(set, first.ranking))
    [said] = [each for each in again.warnings if "the file names, were applied" in each] or [""]
    assert all(f"{name}=" in said for name in rules) and bool(said) == bool(rules)
    packed.write(ballots, sent := io.BytesIO())
    assert tt.read_ballots(io.BytesIO(sent.getvalue())).reading.rules == rules


@pytest.mark.parametrize(
    ("own", "given", "left"),
    [
        (DRAW, {"method": "schulze", "tie_break": "none"}, {"seats": 2, "unranked": "ignored"}),
        (DRAW, {"method": "proportional", "unranked": "last"}, {"method": "proportional", "seats": 2}),
        (DRAW, {"seats": None, "unranked": "last", "tie_break": "none"}, {"method": "instant_runoff"}),
        (DEBIAN, {"method": "minimax"}, {"method": "minimax"}),
    ],
)
def test_given_options_go_first(own, given, left, tmp_path):
    result = tt.rank(download(tmp_path / "ballots.blt", **own)[1], **given)
    assert result.options.for_a_recount() == left
    assert any("gave way to the options of this count" in each for each in result.warnings)


def test_the_report_words_them_and_schulze_stays_schulze(tmp_path):
    _, ballots = download(tmp_path / "ballots.json", **DRAW)
    assert tt.schulze(ballots).options.for_a_recount() | {"method": "instant_runoff"} == DRAW
    assert tt.schulze(ballots).options.method == "schulze"
    tt.rank(ballots).save(tmp_path / "report.html")
    assert "were applied: “Method: Instant runoff”, " in (tmp_path / "report.html").read_text()


def test_an_earlier_releases_stv_is_schulzes_and_rules_that_cannot_hold_are_said():
    def count(rules):
        text = json.dumps({"recount_with": rules, "ballots": [["A", "B"]]})
        return tt.rank(tt.read_ballots(io.BytesIO(text.encode())))

    assert count({"method": "stv", "seats": 1}).options.method == "schulze_stv"
    assert "none was applied" in count({"method": "dice"}).warnings[0]

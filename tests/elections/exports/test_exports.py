"""The downloads, read back."""

import csv
import gzip
import hashlib
import io
import json
from html.parser import HTMLParser
from itertools import permutations

import numpy as np
import pytest

import tallytree as tt
from tallytree.elections.api import run_election
from tallytree.elections.exports import DOWNLOADS
from tallytree.elections.options import ElectionOptions
from tests.elections import definition

NAMES = ["<script>alert(1)</script>", "=1+1", '$x$ "q" \'', "שלום", "a > b, [c] # d", "\\ {{ 7*7 }}"]
BALLOT_FILES = ["ballots.json", "ballots.blt", "ballots.abif", "ballots.toi"]


@pytest.fixture
def saved(tmp_path):
    def save(result, name):
        result.save(tmp_path / name)
        return (tmp_path / name).read_bytes()

    return save


def election(seed, names=NAMES):
    rng = np.random.default_rng(seed)
    shape = 40, len(names)
    ranks = np.where(rng.random(shape) < 0.5, np.nan, rng.integers(0, 3, shape))
    ranks[0] = np.nan
    return ranks, names, rng.integers(1, 10**12, len(ranks))


def by_name(ballots):
    voters = {}
    for tiers, aside, count in ballots:
        key = tuple(frozenset(ballots.candidates[at] for at in tier) for tier in [*tiers, aside])
        voters[key] = voters.get(key, 0) + count
    return set(ballots.candidates), voters


@pytest.mark.parametrize("name", BALLOT_FILES)
def test_ballots_come_back_equal_and_keep_no_trace_of_their_order(saved, name):
    for seed in range(4):
        ranks, names, counts = election(seed)
        ballots = tt.Ballots.from_ranks(ranks, names, counts)
        written = saved(tt.schulze(ballots), name)
        back = tt.read_ballots(io.BytesIO(written))
        assert by_name(back) == by_name(ballots)
        assert (len(back), back.warnings) == (len(by_name(ballots)[1]), ())
        turned = tt.Ballots.from_ranks(ranks[::-1, ::-1] * 2, names[::-1], counts[::-1])
        assert saved(tt.schulze(turned), name) == written


def test_only_json_holds_no_opinion(saved, tmp_path):
    ballots = tt.Ballots.from_ranks([[1, 2, 3]], no_opinion=[[False, True, False]])
    assert by_name(tt.read_ballots(io.BytesIO(saved(tt.schulze(ballots), "ballots.json")))) == by_name(
        ballots
    )
    for name in BALLOT_FILES[1:]:
        with pytest.raises(tt.InputError, match="cannot hold No opinion"):
            saved(tt.schulze(ballots), name)
        assert not (tmp_path / name).exists()


def test_a_files_own_rule_for_the_unranked_is_not_lost(saved):
    text = b"#/Candidates: A;B;C\n#/Implicit Ranking: false\nA > B\nB * 5\nB > C\n"
    result = tt.schulze(tt.read_ballots(io.BytesIO(text)))
    back = tt.schulze(tt.read_ballots(io.BytesIO(saved(result, "ballots.json"))))
    assert back.ranking == result.ranking == [["A"], ["B"], ["C"]]
    with pytest.raises(tt.InputError, match="not compared"):
        saved(result, "ballots.blt")


def test_a_name_that_a_format_would_change_is_refused(saved):
    result = tt.schulze(tt.Ballots.from_ranks([[1, 2, 3]], ["Ash", "Red\noak", "Yew"]))
    for name in ("ballots.blt", "ballots.toi"):
        with pytest.raises(tt.InputError, match=r'cannot hold the name "Red\\noak"'):
            saved(result, name)


def test_matrices_and_the_ranking(saved):
    ranks, names, counts = election(0)
    result = tt.schulze(tt.Ballots.from_ranks(ranks, names, counts))
    votes = definition.pairwise(ranks, counts)
    inert = [name.replace("=", "'=") for name in names]
    for name, matrix in (("pairwise", votes), ("strongest_paths", definition.paths(votes))):
        assert json.loads(saved(result, f"{name}.json")) == {"candidates": names, "matrix": matrix.tolist()}
        assert np.array_equal(np.load(io.BytesIO(saved(result, f"{name}.npy"))), matrix)
        rows = list(csv.reader(io.StringIO(saved(result, f"{name}.csv").decode("utf-8-sig"))))
        assert rows == [
            ["", *inert],
            *([label, *map(str, row)] for label, row in zip(inert, matrix, strict=True)),
        ]
    rows = csv.DictReader(io.StringIO(saved(result, "ranking.csv").decode("utf-8-sig")))
    assert [row["candidate"] for row in rows] == [inert[at] for at in np.argsort(result.tiers, kind="stable")]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_keeps_names_as_text_and_stands_alone(saved):
    ranks, names, counts = election(1, [*NAMES, "Elm\r\u202eFir"])
    page = Page(saved(tt.schulze(tt.Ballots.from_ranks(ranks, names, counts), seats=2), "report.html"))
    assert not [tag for tag, has in page.tags if tag == "script" or has.keys() & {"src", "href"}]
    assert all(name in page.text for name in [*NAMES, "\u2068שלום\u2069", r"Elm\r\u202eFir"])
    cells = {(has["data-a"], has["data-b"]): has["title"] for _, has in page.tags if "data-a" in has}
    votes = definition.pairwise(ranks, counts)
    assert cells == {
        (
            names[a],
            names[b],
        ): f"{'wins' if votes[a, b] > votes[b, a] else 'loses'} {votes[a, b]:,} to {votes[b, a]:,}"
        for a, b in permutations(range(len(names)), 2)
    }


def test_the_report_of_hundreds_shows_the_top(saved):
    page = Page(saved(tt.schulze(tt.Ballots.from_ranks([range(240)])), "report.html"))
    assert "Only the top 50 of 240" in page.text
    assert sum("data-a" in has for _, has in page.tags) == 20 * 19


@pytest.mark.parametrize(
    ("ranks", "rules", "headline"),
    [
        ([[1]], {}, "Winner: 0"),
        ([[1, 1]], {}, "Tied for first place: 0 and 1"),
        ([[1, 1]], {"seats": 1}, "Undecided between 0 and 1"),
        ([[1, 1]], {"seats": 1, "default_option": "1", "quorum": 2}, "Nobody is elected"),
        ([[1, 1, 2]], {"tie_break": "random_ballot", "seed": 0}, "with the seed 0"),
        ([[1, 2, 3]], {"method": "schulze_stv", "seats": 2}, "Elected: 0 and 1"),
    ],
)
def test_every_download_of_an_unusual_result(saved, ranks, rules, headline):
    result = tt.schulze(tt.Ballots.from_ranks(ranks), **rules)
    files = {each.name: saved(result, each.name) for each in DOWNLOADS if each.name != "rounds.csv"}
    assert headline in Page(files["report.html"]).text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_report_has_the_sha256_of_the_file_as_it_was_read(tmp_path, pack):
    np.save(matrix := io.BytesIO(), [[0, 2, 1], [1, 0, 1], [2, 2, 0]])
    for content in map(pack, (b"2: 0 > 1 > 2\n", matrix.getvalue())):
        (file := tmp_path / "votes").write_bytes(content)
        election = tt.read_ballots(file)
        file.unlink()
        tt.schulze(election, exclude=["1"]).save(tmp_path / "report.html")
        assert hashlib.sha256(content).hexdigest() in (tmp_path / "report.html").read_text()


def test_the_report_states_a_convention_as_a_fact_and_has_no_example(saved):
    table = b"Oak,Elm,<b>Shares</b>\n2,1,300\n1,2,50\n2,1,7\n"
    result = run_election(io.BytesIO(table), ElectionOptions.parse({"count": 3, "no_mark": ["x", "y"]}))
    [assumed], [example, _] = result.reading.assumptions, result.reading.examples
    text = Page(saved(result, "report.html")).text
    assert text.index("3 ballots carrying 357 votes") < text.index("1 is the first choice.")
    assert "Winner: Elm" in text and "Assumed" not in text
    assert "x and y" in text and example.meaning not in text
    assert assumed.text in str(result)
    settled = tt.schulze(tt.read_ballots(io.BytesIO(table), columns=[1, 2], count="none", best="lowest"))
    text = Page(saved(settled, "report.html")).text
    assert "3 voters" in text and assumed.text not in text + str(settled)

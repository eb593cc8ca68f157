"""The rounds, as rounds.csv and the report publish them."""

import csv
import re
from decimal import Decimal

import pytest

import tallytree as tt
from tests.paths import ROOT

COUNCIL = ROOT / "examples" / "council.blt"


@pytest.mark.parametrize("method", ["scottish_stv", "meek_stv", "instant_runoff"])
def test_the_csv_has_every_round_and_adds_up(method, tmp_path):
    result = tt.rank(tt.read_ballots(COUNCIL), method)
    result.save(path := tmp_path / "rounds.csv")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    for each in result.rounds:
        own = [row for row in rows if row["round"] == str(each.number)]
        assert [sum(Decimal(row[column]) for row in own) for column in ("votes", "transfer")] == [229, 0]
        assert {row["candidate"]: float(row["votes"]) for row in own}.items() >= each.votes.items()
        assert [
            row["candidate"] for row in own if row["status"] == "out" and row["votes"] != "0"
        ] == each.eliminated
    assert {row["candidate"] for row in rows if row["status"] == "elected"} == set(result.elected or ())


def test_the_report_says_what_moved_and_why(tmp_path):
    tt.rank(tt.read_ballots(COUNCIL), "scottish_stv").save(path := tmp_path / "report.html")
    text = " ".join(re.sub(r"<.*?>|[\u2066-\u2069]", "", path.read_text()).split())
    assert "The quota is 58: the 229 valid votes divided by 4, rounded down, plus 1." in text
    assert "The surplus of Alder, 37 of 95 votes, is passed on" in text
    assert "Fir is excluded, with the fewest votes: 15." in text
    assert "53.75767 +23.75767" in text  # 61 ballots at 0.38947


def test_a_count_without_rounds_has_no_such_download(tmp_path):
    with pytest.raises(tt.InputError, match="not counted in rounds"):
        tt.rank(tt.read_ballots(COUNCIL)).save(tmp_path / "rounds.csv")

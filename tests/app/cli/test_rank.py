"""`tallytree rank`, run as a user runs it."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.paths import ROOT, TESTS

EXAMPLES = ROOT / "examples"
CASES = TESTS / "cases" / "elections"
ODD_NAMES = ["[bold red]Ash[/]", "Elm\x1b[2J\x9b31m", ":smile: \u202eFir", "Élan 樫"]
ODD_ELECTION = json.dumps({"ballots": [ODD_NAMES]}).encode()


@pytest.mark.parametrize(
    ("name", "winner"), [("lunch.txt", "Curry"), ("street_trees.csv", "Birch"), ("election.json", "Cedar")]
)
def test_examples(tallytree, name, winner):
    out, err = tallytree("rank", EXAMPLES / name, "--json")
    assert (json.loads(out)["winners"], err) == ([winner], "")


def test_a_methods_steps_are_shown_as_in_the_report(tallytree):
    out, _ = tallytree("rank", EXAMPLES / "lunch.txt", "--method", "instant_runoff")
    assert "The rounds" in out and ["Tacos", "5", "out", "5"] in [line.split() for line in out.splitlines()]


def test_a_file_with_seats_is_offered_stv_which_shows_its_rounds(tallytree):
    assert "--method scottish_stv" in tallytree("rank", EXAMPLES / "council.blt")[0]
    out, _ = tallytree("rank", EXAMPLES / "council.blt", "--method", "scottish_stv", COLUMNS="80")
    assert all(words in out for words in ("█|█", "95, elected in round 1", "Fir is excluded", "+23.75767"))


def test_the_table_shows_ties_and_the_reading(tallytree):
    out, _ = tallytree("rank", CASES / "games.txt")
    rows = [line.split() for line in out.splitlines()]
    assert out.startswith("Tied for first place: Chess and Go\n")
    assert [row for row in rows if row and row[0].isdigit()] == [
        ["1", "Chess", "tied"],
        ["1", "Go", "tied"],
        ["3", "Poker"],
        ["4", "Bridge"],
    ]
    assert "Read as" in out


def test_flags_reach_the_count(tallytree):
    flags = ["--exclude", "Ash, the elder", "--exclude", "Birch", "--unranked", "ignored", "--json"]
    ballots = {"ballots": [["Ash, the elder", "Birch", "Elm", "Cedar"], ["Cedar"], ["Cedar"]]}
    out, _ = tallytree("rank", "-", *flags, stdin=json.dumps(ballots).encode())
    assert json.loads(out)["ranking"] == [["Elm"], ["Cedar"]]


def test_a_refusal_names_the_line(tallytree):
    _, err = tallytree("rank", CASES / "lunch.txt", status=2)
    assert err.startswith("error: line 2:")
    assert "Rice" in err


def test_names_stay_plain_text(tallytree):
    out, _ = tallytree("rank", "-", stdin=ODD_ELECTION)
    for shown in ("[bold red]Ash[/]", r"Elm\x1b[2J\x9b31m", r":smile: \u202eFir", "Élan 樫"):
        assert shown in out
    assert not set(out) & set("\x1b\x9b\u202e")


def test_json_keeps_names_exact_in_any_locale(tallytree):
    out, _ = tallytree("rank", "-", "--json", stdin=ODD_ELECTION, PYTHONIOENCODING="ascii")
    assert json.loads(out)["ranking"] == [[name] for name in ODD_NAMES]
    assert not set(out) & set("\x1b\x9b\u202e")


def test_a_terminal_without_unicode_gets_escapes(tallytree):
    assert r"\xc9lan" in tallytree("rank", "-", stdin=ODD_ELECTION, PYTHONIOENCODING="ascii")[0]


def test_progress_goes_to_a_terminal_and_not_into_the_result():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "tallytree_app", "rank", EXAMPLES / "lunch.txt", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends it with an error
            while piece := reader.read(4096):
                shown += piece
        assert json.load(process.stdout)["winners"] == ["Curry"]
    assert b"%" in shown


def test_why_names_each_link_in_plain_text(tallytree):
    out, _ = tallytree("rank", "-", "--why", ODD_NAMES[1], ODD_NAMES[0], stdin=ODD_ELECTION)
    assert r"  [bold red]Ash[/] over Elm\x1b[2J\x9b31m, 1 to 0 (weakest)" in out.splitlines()
    assert not set(out) & set("\x1b\x9b")


def test_seats_and_downloads(tallytree, tmp_path):
    out, _ = tallytree("rank", EXAMPLES / "lunch.txt", "--seats", 2, "-o", "lunch-ranking.csv")
    assert out.startswith("Elected: Curry; undecided between Soup and Noodles\n")
    assert (tmp_path / "lunch-ranking.csv").read_text().splitlines()[2] == '2,"Soup","undecided"'
    _, err = tallytree("rank", EXAMPLES / "lunch.txt", "-o", "lunch.csv", status=2)
    assert "ranking.csv, rounds.csv, pairwise.csv" in err


def test_one_value_given_twice_gets_a_warning_beside_the_json(tallytree):
    flags = "--seats", 1, "--seats=2", "--exclude", "C", "--exclude", "D", "--json", "--json"
    out, err = tallytree("rank", "-", *flags, stdin=b"A > B > C > D\n")
    assert json.loads(out)["elected"] == ["A", "B"]
    assert err == "warning: --seats takes one value, and was given 2 times; only the last counts\n"


def test_a_refused_why_names_its_own_flag(tallytree):
    _, err = tallytree("rank", EXAMPLES / "lunch.txt", "--why", "Crry", "Soup", status=2)
    assert "(see --why)" in err

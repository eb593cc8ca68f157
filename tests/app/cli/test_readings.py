"""What the command line asks and says about a file's reading, and whether the flags that it prints work."""

import json
import os
import pty
import re
import select
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

import tallytree as tt
from tallytree_app.cli import app_of
from tallytree_app.cli.readings import ways_on
from tallytree_app.cli.shell import as_flags
from tests.io.sniff.test_readings import FILES, FOLDER, READ, right_report

COMMANDS = {"elections": "rank", "graphs": "mst"}
ANSWERED = [file for file in FILES if file.values[1]["must"] in ("read", "ask", "convention")]
RANKS = b"Voter,Oak,Elm,Pine\nAna,2,1,3\nBo,2,1,3\nCy,1,3,2\n"
ODD_COLUMN = "it's $HOME \\ \x1b[2J\x9b\u202e"
MINUS_ONE = FOLDER / "elections" / "minus_one.csv"
# The chair is ranked. The other two contests are given points, or are they ranks?
MEETING = (
    "Chair [Ash],Chair [Elm],Points [Fir],Points [Oak],Stars [Box],Stars [Yew]\n"
    + "1,2,1,2,1,2\n" * 3
    + "2,1,2,1,2,1\n"
)


def on_a_terminal(*arguments, typed=(), status=0):
    """The lines that are shown. Each of `typed` answers one prompt."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "tallytree_app", *map(str, arguments)]
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=variables)
    os.close(terminal)
    shown, answered = b"", 0
    try:
        with suppress(OSError):  # Linux ends it with an error
            while select.select([screen], [], [], 120)[0] and (piece := os.read(screen, 4096)):
                shown += piece
                if shown.count(b"Choose a number") > answered:
                    os.write(screen, typed[answered].encode())
                    answered += 1
        assert (process.wait(10), answered) == (status, len(typed)), shown
    finally:
        process.kill()
        os.close(screen)
    # The progress bar draws on an empty line, and erases it.
    text = re.sub(r"\x1b\[\?25l.*?\x1b\[\?25h\r(\x1b\[1A\x1b\[2K)?", "", shown.decode(), flags=re.DOTALL)
    return re.sub(r"\x1b\[[0-9;]*m", "", text).splitlines()


def flags_in(lines):
    [said] = [line for line in lines if line.startswith("To read it this way")]
    return said.partition("use: ")[2]


@pytest.fixture(params=["local", "server"])
def where(request):
    return [] if request.param == "local" else ["--server", request.getfixturevalue("http").base_url]


def result_of(kind, file, flags):
    """In this process, since there are many."""
    words = [COMMANDS[kind], str(file), "--json", *shlex.split(flags)]
    ran = CliRunner().invoke(app_of(words[:1]), words, catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


def test_a_terminal_asks_for_a_number_and_then_prints_the_flags(where):
    lines = on_a_terminal("rank", MINUS_ONE, *where, typed=["9\n", "two\n", "2\n"])
    assert lines[0].startswith("How should the file be read? Some numbers are below 1")
    assert lines[1] == '  1. The lowest number is best. "-1" means no mark.' and " means " in lines[2]
    assert flags_in(lines) == "--best lowest --no-mark ''"
    expected = tt.schulze(tt.read_ballots(MINUS_ONE, best="lowest", no_mark=[""])).winners
    assert f"Winner: {expected[0]}" in lines


@pytest.mark.parametrize("typed", ["0\n", "\x04"])
def test_with_no_reading_chosen_it_shows_rows_and_exits_with_2(typed):
    lines = on_a_terminal("rank", MINUS_ONE, typed=[typed], status=2)
    assert "Some of the file's rows:" in lines and "--layout, --columns" in lines[-1]
    assert not any("Winner" in line for line in lines)


def test_each_contest_gets_its_own_reading(where, tallytree, tmp_path):
    (file := tmp_path / "meeting.csv").write_text(MEETING)
    command = ["rank", file, "--all-questions", "--per-question", "Chair:title=Head", *where]
    lines = on_a_terminal(*command, "--report", tmp_path / "asked.html", typed=["1\n", "2\n"])
    assert '  1. In the question "Points" only: The highest number is best.' in lines
    winners = ["Winner: Ash", "Winner: Oak", "Winner: Box"]
    assert [line for line in lines if line.startswith("Winner")] == winners
    assert re.findall("<h1>(Winner.*?)</h1>", (tmp_path / "asked.html").read_text()) == winners
    out, _ = tallytree("rank", file, "--all-questions", *shlex.split(flags_in(lines)), *where)
    assert re.findall("Winner.*", out) == winners and "== Head ==" in out


def test_the_server_is_sent_the_file_once_and_keeps_no_refused_job(http, tmp_path):
    (file := tmp_path / "asked once.csv").write_bytes((FOLDER / "graphs/name_in_two_cases.csv").read_bytes())
    lines = on_a_terminal("mst", file, "--server", http.base_url, typed=["2\n"])
    assert flags_in(lines) == "--no-ignore-case"
    [listed] = [job for job in http.get("/v1/spanning-trees").json()["jobs"] if job["filename"] == file.name]
    job = http.get(listed["links"]["self"]).json()
    assert job["upload"] != job["id"] and job["result"]["total_weight"] == 18


def test_odd_text_is_harmless_and_its_flag_can_be_pasted(tmp_path):
    (file := tmp_path / "roads.csv").write_text(f"from,to,{ODD_COLUMN},pounds\nmill,barn\x1b[2J,5,9\n")
    lines = on_a_terminal("mst", file, typed=["1\n"])
    assert not set("".join(lines)) & set("\x1b\x9b\u202e")
    command = f"{shlex.join([sys.executable, '-m', 'tallytree_app', 'mst', str(file)])} {flags_in(lines)}"
    result = json.loads(subprocess.run(["bash", "-c", command + " --json"], capture_output=True).stdout)
    assert (result["total_weight"], result["weight_column"]) == (5, ODD_COLUMN)


def test_elsewhere_the_readings_come_with_their_flags(tallytree, where):
    _, err = tallytree("mst", "-", *where, stdin=b"from,to,metres,pounds\nmill,barn,5,70\n", status=2)
    assert err.splitlines()[2:5] == [
        '  1. Column "metres" is the weight.',
        "       mill | barn | 5 | 70  means  mill to barn weighs 5",
        "     --weight metres",
    ]


@pytest.mark.parametrize(("kind", "entry"), FILES)
def test_the_printed_flags_say_what_each_reading_says(kind, entry):
    file = FOLDER / kind / entry["file"]
    try:
        READ[kind](file)
    except tt.InputError as refusal:
        printed = [line for line in ways_on(refusal) if line.startswith("     --")]
        for flags, offered in zip(printed, refusal.readings, strict=True):
            with suppress(tt.InputError):  # it may ask again
                assert offered.options.items() <= result_of(kind, file, flags)["options"].items()


def test_a_terminal_shows_conventions_and_examples_above_the_result(tmp_path):
    (file := tmp_path / "ranks.csv").write_bytes(RANKS)
    assert on_a_terminal("rank", file)[:8] == [
        "Assumed    1 is the first choice.",
        "Otherwise  --best highest",
        "",
        "Cells of   Oak  Elm  Pine",
        "Example    2    1    3     means  Elm > Oak > Pine",
        "Example    1    3    2     means  Oak > Pine > Elm",
        "",
        "Winner: Elm",
    ]


def test_a_pipe_starts_with_the_result_and_loses_no_convention(tallytree):
    out, err = tallytree("rank", "-", stdin=RANKS)
    assert out.startswith("Winner: Elm\n") and "--best highest" in out and "Elm > Oak > Pine" in out
    assert err.splitlines()[1:] == ["otherwise: --best highest"]
    out, why_err = tallytree("rank", "-", "--why", "Elm", "Oak", stdin=RANKS)
    assert (why_err, "--best" in out) == (err, False)
    out, err = tallytree("rank", "-", "--json", stdin=RANKS)
    assert (json.loads(out)["reading"]["assumptions"][0]["option"], err) == ("best", "")


def test_weighed_ballots_are_told_from_votes(tallytree):
    out, _ = tallytree("rank", FOLDER / "elections" / "shares.csv", "--count", "Shares")
    assert "4 candidates, 9 ballots carrying 1,140 votes" in out


@pytest.mark.parametrize(("kind", "entry"), ANSWERED)
def test_the_plan_as_flags_gives_the_same_result(kind, entry):
    file = FOLDER / kind / entry["file"]
    right = right_report(kind, entry, entry["settled_by"])
    again = result_of(kind, file, "--strict " + as_flags(entry["options"] | right.reading.plan))
    for part in ("ranking", "num_voters", "num_ballots", "edges", "total_weight", "weight_column"):
        assert again.get(part) == right.model_dump().get(part)
    assert again["reading"]["plan"] == right.reading.plan

"""What the command line says of a file's reading, and whether the flags that it offers work."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.testing import CliRunner

import tallytree as tt
from tallytree_app.cli import app
from tallytree_app.cli.choices import flags_for, other_readings, remedies
from tests.test_readings import FILES, FOLDER, read

COMMANDS = {"elections": "rank", "graphs": "mst"}
POINTS = b"Voter,Oak,Elm,Pine\nAna,2,1,3\nBo,2,1,3\nCy,1,3,2\n"
ODD_COLUMN = "it's $HOME \\ \x1b[2J\x9b\u202e"


def on_a_terminal(*arguments, stdin):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "tallytree_app", *arguments]
    variables = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    done = subprocess.run(command, input=stdin, stdout=terminal, stderr=subprocess.PIPE, env=variables)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends it with an error
        while piece := reader.read(4096):
            shown += piece
    assert (done.returncode, done.stderr) == (0, b"")
    return re.sub(r"\x1b\[[0-9;]*m", "", shown.decode()).splitlines()


def result_of(kind, file, flags):
    """In this process, since there are many."""
    ran = CliRunner().invoke(
        app, [COMMANDS[kind], str(file), "--json", *shlex.split(flags)], catch_exceptions=False
    )
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


def as_flags(options):
    return " ".join(flags_for(option, value) for option, value in options.items())


def test_a_terminal_shows_assumptions_and_examples_above_the_result():
    assert on_a_terminal("rank", "-", stdin=POINTS)[:8] == [
        "Assumed    1 was taken as the best mark. If these are points, set best to highest.",
        "Otherwise  --best highest",
        "",
        "Cells of   Oak  Elm  Pine",
        "Example    2    1    3     means  Elm > Oak > Pine",
        "Example    1    3    2     means  Oak > Pine > Elm",
        "",
        "Winner: Elm",
    ]


def test_a_pipe_starts_with_the_result_and_loses_no_assumption(tallytree):
    out, err = tallytree("rank", "-", stdin=POINTS)
    assert out.startswith("Winner: Elm\n") and "--best highest" in out and "Elm > Oak > Pine" in out
    assert err.splitlines()[1:] == ["otherwise: --best highest"]
    out, why_err = tallytree("rank", "-", "--why", "Elm", "Oak", stdin=POINTS)
    assert (why_err, "--best" in out) == (err, False)
    out, err = tallytree("rank", "-", "--json", stdin=POINTS)
    assert (json.loads(out)["reading"]["assumptions"][0]["option"], err) == ("best", "")


def test_a_flag_with_odd_text_is_harmless_and_can_be_pasted(tmp_path):
    table = f"from,to,length_km,{ODD_COLUMN},weight_limit\nmill,barn\x1b[2J,1,5,9\n".encode()
    lines = on_a_terminal("mst", "-", stdin=table)
    assert not set("".join(lines)) & set("\x1b\x9b\u202e")
    offered = next(line for line in lines if line.startswith("Otherwise")).split(None, 1)[1].split("  or  ")
    command = f"{shlex.quote(sys.executable)} -m tallytree_app mst - --json {offered[0]}"
    result = json.loads(subprocess.run(["bash", "-c", command], input=table, capture_output=True).stdout)
    assert (result["total_weight"], result["weight_column"]) == (5, ODD_COLUMN)


def test_a_refusal_offers_its_choices_as_flags(tallytree):
    _, err = tallytree("mst", "-", stdin=b"from,to,metres,pounds\nmill,barn,5,70\n", status=2)
    flags = [f"  --weight {choice}" for choice in ("metres", "pounds", "none")]
    assert err.splitlines()[1:] == ["Run it again with one of:", *flags]


@pytest.mark.parametrize(
    ("text", "options", "flags"),
    [
        ("from,to,km\na,b,3\nb,c,4\nTotal,,7\n", {"strict": True}, ["--skip-lines 4", "--skip-lines none"]),
        ("Roads\nfrom,to,km\na,b,3\nb,c,1\nb,c,\n", {"skip_lines": 3}, ["--skip-lines 3 --skip-lines 5"]),
    ],
)
def test_a_choice_for_a_list_is_the_whole_list(tmp_path, text, options, flags):
    (file := tmp_path / "roads.csv").write_text(text)
    with pytest.raises(tt.InputError) as caught:
        tt.read_graph(file, **options)
    assert remedies(caught.value) == flags
    assert result_of("graphs", file, flags[0])["num_edges"] > 0


def test_weighed_ballots_are_told_from_votes(tallytree):
    out, _ = tallytree("rank", FOLDER / "elections" / "shares.csv", "--count", "Shares")
    assert "4 candidates, 9 ballots carrying 1,140 votes" in out


@pytest.mark.parametrize(("kind", "entry"), [f for f in FILES if f.values[1]["must"] != "read_or_refuse"])
def test_the_plan_as_flags_gives_the_same_result(kind, entry):
    file = FOLDER / kind / entry["file"]
    first = result_of(kind, file, as_flags(entry["options"] | entry["settled_by"]))
    again = result_of(kind, file, "--strict " + as_flags(first["reading"]["plan"]))
    for part in ("ranking", "num_voters", "num_ballots", "edges", "total_weight", "weight_column"):
        assert again.get(part) == first.get(part)
    assert again["reading"]["plan"] == first["reading"]["plan"]


@pytest.mark.parametrize("name", ["nl_blank.csv", "subtotal_counts.csv", "minus_one.csv", "flats.csv"])
def test_the_offered_flags_settle_their_assumption(name):
    entry = {"file": name, "options": {}}
    assumed = read("elections", entry).reading.assumptions[-1 if name == "nl_blank.csv" else 0]
    flags = flags_for(assumed.option, assumed.value), *other_readings(assumed)
    file, more = FOLDER / "elections" / name, " --best lowest" * (name == "minus_one.csv")
    plans = [result_of("elections", file, each + more)["reading"]["plan"] for each in flags]
    assert plans[0][assumed.option] == assumed.value != plans[1][assumed.option]

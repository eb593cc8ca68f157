"""What all commands share."""

import re

import pytest

from tallytree import __version__
from tallytree.elections.options import ElectionOptions
from tallytree.graphs.options import TreeOptions


def test_version(tallytree):
    assert tallytree("--version") == (f"tallytree {__version__}\n", "")


def test_help_loads_no_engine(tallytree):
    out, imports = tallytree("--help", python=["-X", "importtime"])
    assert all(command in out for command in ("serve", "worker", "rank", "mst"))
    assert "typer" in imports
    assert not re.search(r"\b(numba|_native|pyarrow|fastapi)\b", imports)


@pytest.mark.parametrize(("command", "model"), [("rank", ElectionOptions), ("mst", TreeOptions)])
def test_every_option_is_a_flag(tallytree, command, model):
    flags = set(re.findall(r"--([\w-]+)", tallytree(command, "--help")[0]))
    assert {name.replace("_", "-") for name in model.model_fields} <= flags


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rank", "missing.txt"], 'cannot read "missing.txt"'),
        (["rank", "-"], "empty"),
        (["rank", "-", "--strength", "loudest"], "winning_votes"),
        (["rank", "-", "--strenght", "margin"], "--strength"),
        (["mst", "-", "--algorithm", "serial_kruskal", "--backend", "cuda"], "backend=cpu"),
    ],
)
def test_bad_use_exits_with_2(tallytree, arguments, cause):
    assert cause in tallytree(*arguments, status=2)[1]


def test_a_bad_setting_is_named(tallytree):
    _, err = tallytree("rank", "-", stdin=b"Ash > Elm\n", status=2, TALLYTREE_MAX_CANDIDATES="many")
    assert "TALLYTREE_MAX_CANDIDATES" in err


def test_cuda_without_a_gpu_is_refused(tallytree):
    _, err = tallytree(
        "rank", "-", "--backend", "cuda", stdin=b"Ash > Elm\n", status=2, CUDA_VISIBLE_DEVICES=""
    )
    assert "backend=cuda cannot run" in err

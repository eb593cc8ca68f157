"""What must hold in a container, under Kubernetes, and on a system that is not Linux."""

import re
import subprocess
import sys

import pytest

from tallytree.jobs.settings import Settings
from tallytree.limits import Limits
from tests.paths import ROOT
from tests.workers.running import environment, run

AS_ON_WINDOWS = """
import mmap, os, runpy, signal, sys
import numba, numpy, pyarrow.csv  # these know their systems
for name in ("register_at_fork", "sysconf", "sched_getaffinity", "getuid", "fork"):
    delattr(os, name)
del mmap.MADV_DONTNEED, signal.SIGHUP, signal.SIGUSR1
sys.modules["fcntl"] = sys.modules["resource"] = None
runpy.run_module("tallytree_app", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("command", "text", "answer"),
    [
        ("rank", "Ash,Elm\n" + "1,2\n" * 600_000, "Winner: Ash"),
        ("mst", "from,to,km\na,b,7\n", "total weight 7"),
    ],
    ids=["rank", "mst"],
)
def test_the_command_line_needs_nothing_of_linux(command, text, answer):
    words = [sys.executable, "-c", AS_ON_WINDOWS, command, "-"]
    done = subprocess.run(words, input=text, capture_output=True, text=True, env=environment())
    assert answer in done.stdout, done.stderr


def test_a_data_folder_that_cannot_be_written_is_named():
    failed = run("serve", "--port", 0, "--data-dir", "/dev/null/data")
    assert "/dev/null/data" in failed.stderr and "--data-dir" in failed.stderr


def test_the_port_that_kubernetes_sets_is_passed_over(monkeypatch):
    monkeypatch.setenv("TALLYTREE_PORT", "tcp://10.0.0.11:80")
    assert Settings().port == 8000


def test_every_setting_is_documented_and_compose_passes_on_every_limit():
    page = (ROOT / "docs/operations.md").read_text()
    assert {name.upper() for name in Settings.model_fields} <= set(re.findall(r"`(\w+)`", page))
    wanted = {*Limits.model_fields, *Settings.model_fields} - {"workers", "data_dir", "files_url"}
    passed = re.findall(r"TALLYTREE_(\w+):", (ROOT / "docker-compose.yml").read_text())
    assert {name.upper() for name in wanted} <= set(passed)


def test_a_group_that_is_repeated_possessively_is_atomic():
    """Before 3.11.5, Python's `(?:a b)*+` keeps what a failed turn took, and `(?>a b)*+` does not."""
    openings = []
    for path in (ROOT / "src").rglob("*.py"):
        for line in filter(re.compile(r"\)[*+?]\+").search, path.read_text("utf-8").splitlines()):
            unclosed = []
            for part in re.findall(r"\\.|\[(?:\\.|[^\]\\])+\]|\((?:\?>)?|\)(?:[*+?]\+)?", line):
                if part[0] == "(":
                    unclosed.append(part)
                elif part[0] == ")" and unclosed and (opening := unclosed.pop()) and part != ")":
                    openings.append((opening, line))
    assert len(openings) > 20 and [line for opening, line in openings if opening != "(?>"] == []

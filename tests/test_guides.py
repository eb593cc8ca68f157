"""The README and the guides are followed as a reader follows them, and show what really happens.

A `console` block holds commands after `$ `, each with its output on a terminal. There, `…` alone on a line
stands for any lines, and inside a line for any text. A `pycon` block is a doctest.
"""

import doctest
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.paths import ROOT
from tests.workers.running import environment, free_ports, program

README = ROOT / "README.md"
GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
# The README's way to what these tests already have.
SET_UP = ["make install", "source .venv/bin/activate", "tallytree serve"]


def blocks(text, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [block for kind, block in found if kind == language]


def shows(shown, printed):
    """Whether `shown` is `printed`, with parts left out only where it says so. Columns may shift."""
    shown, printed = (re.sub(" +", " ", text) for text in (shown, printed))
    lines = [
        r"(?:.*\n)*?" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in shown.splitlines()
    ]
    return bool(re.fullmatch("".join(lines), "".join(f"{line.rstrip()}\n" for line in printed.splitlines())))


def on_a_terminal(script, folder, variables):
    """What bash prints, without colours. Whatever the script leaves running is killed."""
    screen, terminal = pty.openpty()
    shell = subprocess.Popen(
        ["bash", "-c", script],
        cwd=folder,
        env=variables | {"TERM": "dumb", "COLUMNS": "200", "LINES": "50"},
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
    )
    os.close(terminal)
    printed = b""
    try:
        with suppress(OSError):  # how Linux says that the terminal was closed
            while piece := os.read(screen, 65536):
                printed += piece
    finally:
        os.close(screen)
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    return re.sub(r"\x1b\[[0-9;]*m|\r", "", printed.decode())


def follow_commands(text, folder, variables):
    """One shell runs them all, so that a variable or a background process lasts from step to step."""
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(text, "console")), re.M)
    script = "".join(f"{command}\nprintf '\\f%s\\f' $?\n" for command, _ in steps)
    parts = on_a_terminal(script, folder, variables).split("\f")
    assert len(parts) == 2 * len(steps) + 1 > 1, parts[-1]
    for (command, shown), printed, status in zip(steps, parts[::2], parts[1::2], strict=False):
        assert shows(shown, printed.lstrip("\n")), f"$ {command}\n{printed}"
        assert int(status) == (128 + signal.SIGKILL if command.startswith("kill -9") else 0), command
        for name in re.findall(r"(?:-o|--report|--clusters) (\S+)", command):
            assert (folder / name).stat().st_size > 0


def follow_python(text):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(text, "pycon")), {}, "page", None, 0)
    said = []
    assert not doctest.DocTestRunner(verbose=False).run(examples, out=said.append).failed, "".join(said)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The working folder, with the examples in it."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """An environment in which `tallytree`, `python` and `jq` are commands."""
    folder = tmp_path_factory.mktemp("bin")
    for name, module in (("tallytree", "-m tallytree_app"), ("python", "")):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {module} "$@"\n')
        (folder / name).chmod(0o755)
    (folder / "jq").symlink_to(shutil.which("jq") or program("jq", ">=1.7", "jq"))
    return environment() | {"PATH": f"{folder}:{os.environ['PATH']}", "no_proxy": "*"}


def test_the_readme(http, clone, variables):
    text = README.read_text(encoding="utf-8").replace("localhost:8000", http.base_url.netloc.decode())
    assert [line.partition("#")[0].strip() for line in "".join(blocks(text, "sh")).splitlines()] == SET_UP
    follow_commands(text, clone, variables)
    follow_python(text)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide(guide, clone, variables):
    [port] = free_ports(1)
    text = guide.read_text(encoding="utf-8").replace("localhost:8000", f"localhost:{port}")
    assert set(re.findall(r"^```(\w+)", text, re.M)) <= {"console", "pycon"}, "no other block is run"
    assert f"(docs/guides/{guide.name})" in README.read_text(encoding="utf-8")
    follow_commands(text, clone, variables | {"TALLYTREE_PORT": str(port)})
    follow_python(text)


@pytest.mark.parametrize(
    "page",
    [
        "```console\n$ echo Soup\nCurry\n```",
        "```console\n$ echo Soup; echo Curry\nSoup\n```",
        "```console\n$ echo Soup; echo Curry\n…\nCurry\n…\nSoup\n```",
        "```console\n$ echo Soup; false\nSoup\n```",
        "```console\n$ true\n```\n```pycon\n>>> 1 + 1\n3\n```",
    ],
)
def test_a_page_that_is_wrong_fails(page, tmp_path, variables):
    with pytest.raises(AssertionError):
        follow_commands(page, tmp_path, variables)
        follow_python(page)


@pytest.mark.parametrize("page", [README, *sorted((ROOT / "docs").rglob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def prose(path):
        return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)

    def exists(name, anchor):
        target = page.parent / name if name else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", prose(target), re.M)
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    assert [link for link in links if not exists(*link)] == []

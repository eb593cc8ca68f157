import io
import re

import pytest

import tallytree as tt
from tallytree.limits import Limits
from tallytree.machine import usable_cores, usable_memory
from tests.paths import ROOT


def test_every_limit_is_documented():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`TALLYTREE_(MAX_\w+)`", page)) >= {name.upper() for name in Limits.model_fields}


def test_nesting_is_limited_and_brackets_in_names_do_not_count(set_limit):
    set_limit(max_nesting=3)
    assert tt.read_ballots(io.BytesIO(rb'{"ballots": [["a\\", "\"[[[["]]}')).candidates == ("a\\", '"[[[[')
    with pytest.raises(tt.InputError, match="MAX_NESTING"):
        tt.read_ballots(io.BytesIO(b'{"ballots": [[["a", "b"]]]}'))


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": "4096"}),
        ("0::/pod/box", {"pod/memory.max": "4096", "pod/box/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/box", {"memory/memory.limit_in_bytes": "4096"}),
    ],
)
def test_a_containers_limit_is_the_usable_memory(tmp_path, groups, files):
    assert usable_memory(container(tmp_path, groups, files)) == 4096


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("3:cpu,cpuacct:/box", {"cpu/cpu.cfs_quota_us": "250000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ("3:cpu,cpuacct:/box", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_quota_is_the_usable_cores(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64))
    assert usable_cores(container(tmp_path, groups, files)) == cores


def container(root, groups, files):
    texts = {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{name}": text for name, text in files.items()}}
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return root


def test_resampling_that_would_take_too_long_is_refused_before_it_starts(set_limit):
    set_limit(max_resampling_seconds=1)
    with pytest.raises(tt.InputError, match="MAX_RESAMPLING_SECONDS"):
        tt.rank(tt.read_ballots(io.BytesIO(b"Ash > Elm")), resamples=100_000).report()

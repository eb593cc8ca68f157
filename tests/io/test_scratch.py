"""A killed process's temporary files do not stay."""

import subprocess
import sys
import tempfile

from tallytree.io.scratch import remove_abandoned

HOLDS_ONE = """
from tallytree.io.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "map.gpkg").touch()
    print(flush=True)
    input()
"""


def test_a_folder_is_removed_once_its_process_is_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen(
        [sys.executable, "-c", HOLDS_ONE], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        remove_abandoned()
        assert list(tmp_path.glob("*/map.gpkg"))
        other.kill()
    remove_abandoned()
    assert not list(tmp_path.iterdir())

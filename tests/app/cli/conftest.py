import os
import subprocess
import sys

import pytest


@pytest.fixture
def tallytree(tmp_path):
    """Runs the real command in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, stdin=b"", python=(), **environment):
        command = [sys.executable, *python, "-m", "tallytree_app", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, cwd=tmp_path, env=os.environ | environment
        )
        out, err = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, err
        assert "Traceback" not in err
        assert not (status and out)
        return out, err

    return run

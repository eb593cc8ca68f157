"""The service on a disk of its own, which a test can fill or take the power from."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from tallytree.jobs.connection import socket_path
from tallytree.jobs.context import Context
from tallytree.jobs.settings import Settings
from tests.workers.running import descendants, free_ports, http_client, living, serving, until


@contextmanager
def _serving_on(unshare, mount, folder, **settings):
    """Only the service has the disk, so its `data_dir` and `context` go through its view of the files."""
    folder.mkdir(exist_ok=True)
    wrapper = ["unshare", *unshare, "sh", "-c", f'mount {mount} "{folder}" && exec "$@"', "sh"]
    if refusal := subprocess.run([*wrapper, "true"], capture_output=True, text=True, check=False).stderr:
        pytest.skip(f"this user may not mount a disk in a namespace: {refusal}")
    with serving(folder, wrapper=wrapper, **settings) as service:
        root = f"/proc/{service.process.pid}/root"
        service.data_dir = Path(f"{root}{folder}")
        service.context = Context(Settings(data_dir=folder, redis_url=f"unix://{root}{socket_path(folder)}"))
        yield service


def serving_on_a_small_disk(folder, megabytes, **settings):
    return _serving_on(
        ["--map-root-user", "--mount"], f"-t tmpfs -o size={megabytes}m tmpfs", folder, **settings
    )


@contextmanager
def full_disk(service):
    filler = service.data_dir / "another program's"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
    try:
        yield
    finally:
        filler.unlink()


class Machine(ExitStack):
    """The service on an ext4 image. The image holds what has reached the disk, and none of the page cache."""

    def __init__(self, folder, megabytes, **settings):
        super().__init__()
        if os.geteuid():
            pytest.skip("only root may mount an ext4 image")
        self._folder, self._image = folder / "data", folder / "disk"
        self._settings = settings | {"port": free_ports(1)[0]}
        eagerly = "lazy_itable_init=0,lazy_journal_init=0"
        subprocess.run(
            ["mkfs.ext4", "-q", "-m0", "-b4096", "-E", eagerly, self._image, f"{megabytes}M"], check=True
        )
        self._running = self.enter_context(ExitStack())
        self._start()
        self.http = self.enter_context(http_client(self.service.http.base_url))

    def cut_power(self):
        """Stop every process, copy the image as it is, and start on the copy."""
        family = [self.service.process.pid, *descendants(self.service.process.pid)]
        _signal(family, signal.SIGSTOP)
        copy, written = self._image.with_suffix(".copy"), None
        while written != (written := self._image.stat().st_mtime_ns):  # the kernel may write meanwhile
            subprocess.run(["cp", "--sparse=always", self._image, copy], check=True)
        _signal(family, signal.SIGKILL)
        until(lambda: not living(family))
        self._running.close()
        copy.replace(self._image)
        self._start()

    def _start(self):
        mount = f'-o loop "{self._image}"'
        self.service = self._running.enter_context(
            _serving_on(["--mount"], mount, self._folder, **self._settings)
        )


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)

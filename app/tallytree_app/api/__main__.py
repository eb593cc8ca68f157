"""The API process, as `tallytree serve` starts it: the argument is a bound socket's descriptor."""

import resource
import socket
import sys
from contextlib import suppress

import uvicorn

from tallytree.jobs.settings import Settings
from tallytree_app.api.app import create_app
from tallytree_app.api.deadline import protocol_with_deadline
from tallytree_workers.launch import settle
from tallytree_workers.logs import start_logging

# Uploads that are still arriving after this long are dropped.
_GRACE_SECONDS = 3
_MOST_SOCKETS = 10_240  # where the system names no limit


def main(port: socket.socket) -> None:
    settings = Settings()
    start_logging(settings)
    with suppress(ValueError, OSError):  # each waiting client holds a socket, and a shell may allow only 256
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most if most > 0 else _MOST_SOCKETS, most))
    app = create_app(settings)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.job_events.close()  # waiting clients get their jobs as they stand
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        http=protocol_with_deadline(settings.header_seconds),
        timeout_keep_alive=settings.header_seconds,  # uvicorn's 5 s end just as httpx may reuse a connection
        forwarded_allow_ips=settings.trusted_proxies,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    settle()
    Server(config).run([port])


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))

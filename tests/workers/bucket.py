"""A real S3 server on loopback: conda-forge's SeaweedFS."""

import json
from contextlib import contextmanager, suppress

import httpx

from tests.workers.running import free_ports, program, started, until

_SERVERS = ("master", "volume", "filer", "s3")
_CREDENTIALS = {"accessKey": "tallytree", "secretKey": "tallytree"}


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False)


@contextmanager
def s3_server(folder):
    """Gives its process, and the variables that lead an S3 client to it and to nothing else."""
    weed = program("seaweedfs", ">=4.18", "weed")
    (folder / "data").mkdir(parents=True)
    user = {"name": "tallytree", "credentials": [_CREDENTIALS], "actions": ["Admin", "Read", "Write", "List"]}
    reader = {
        "name": "reader",
        "credentials": [dict.fromkeys(_CREDENTIALS, "reader")],
        "actions": ["Read", "List"],
    }
    (folder / "users.json").write_text(json.dumps({"identities": [user, reader]}))
    names = [f"{server}.port{protocol}" for server in _SERVERS for protocol in ("", ".grpc")]
    flags = dict(zip(names, free_ports(len(names)), strict=True)) | {
        "dir": folder / "data",
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 100,
        "volume.max": 20,
        "s3": "true",
        "s3.config": folder / "users.json",
        "s3.port.iceberg": 0,
    }
    command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
    endpoint = f"http://127.0.0.1:{flags['s3.port']}"
    with started(command, folder / "weed.log") as server:
        try:
            until(lambda: _answers(endpoint), 120)
            yield (
                server,
                {
                    "AWS_ENDPOINT_URL": endpoint,
                    "AWS_ACCESS_KEY_ID": _CREDENTIALS["accessKey"],
                    "AWS_SECRET_ACCESS_KEY": _CREDENTIALS["secretKey"],
                    "AWS_DEFAULT_REGION": "us-east-1",
                    "AWS_EC2_METADATA_DISABLED": "true",
                    "AWS_MAX_ATTEMPTS": "1",
                },
            )
        finally:
            server.kill()

"""`tallytree serve`: the store, the workers and the API together."""

import os
from pathlib import Path
from typing import Annotated

import typer

DataDir = Annotated[
    Path | None,
    typer.Option(help="The folder for uploads and the store.", show_default="~/.local/share/tallytree"),
]
RedisUrl = Annotated[
    str | None,
    typer.Option(help="A running Valkey or Redis to use.", show_default="the data folder's own store"),
]


def check_system() -> None:
    if os.name != "posix":
        raise OSError("the service needs Linux or macOS; on Windows, run it in WSL or Docker")


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port to listen on; 0 picks a free one.", show_default="8000")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            help="Workers for long jobs, beside the one for short jobs; 0 runs the API alone.",
            show_default="one per GPU, or one",
        ),
    ] = None,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    allow_anonymous: Annotated[
        bool, typer.Option("--allow-anonymous", help="Listen beyond loopback without TALLYTREE_API_KEYS.")
    ] = False,
) -> None:
    """Run the service: store, workers and HTTP API. Ctrl-C stops them all."""
    check_system()
    from tallytree.jobs.settings import Settings
    from tallytree_workers.serve.service import run_service
    from tallytree_workers.serve.supervisor import StartError

    settings = Settings.with_flags(
        host=host,
        port=port,
        workers=workers,
        data_dir=data_dir,
        redis_url=redis_url,
        allow_anonymous=allow_anonymous or None,
    )
    try:
        run_service(settings, "tallytree_app.api")
    except StartError as failure:
        typer.echo(f"error: {failure}", err=True)
        raise typer.Exit(1) from None

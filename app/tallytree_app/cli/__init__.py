"""The `tallytree` command. Each command loads the engine only when it runs."""

import io
import sys
import warnings
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer
from pydantic import ValidationError

import tallytree
from tallytree.errors import BackendError, InputError, quoted
from tallytree.words import plain
from tallytree_app.cli.flags import Command, flag_of
from tallytree_workers.launch import start_quickly

# Each is defined in the module of its name.
_COMMANDS = ("serve", "worker", "rank", "mst", "doctor", "bench")
_FAILED = 1
_BAD_INPUT = 2


def app_of(names: Sequence[str] = _COMMANDS) -> typer.Typer:
    """With these commands alone, so that a run loads only its own."""
    app = typer.Typer(
        callback=_tallytree,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in names:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(cls=Command, short_help=command.__doc__)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"tallytree {tallytree.__version__}")
        raise typer.Exit


def _tallytree(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact Schulze rankings and minimum spanning trees, on a GPU or a CPU."""


def main() -> None:
    start_quickly()
    warnings.showwarning = lambda message, *_, **__: typer.echo(f"warning: {plain(message)}", err=True)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app_of([name for name in sys.argv[1:2] if name in _COMMANDS] or _COMMANDS)(prog_name="tallytree")
    except InputError as refusal:
        from tallytree_app.cli.readings import ways_on

        see = f" (see {flag_of(refusal.option)})" if refusal.option and not refusal.readings else ""
        _exit(f"{refusal}{see}", _BAD_INPUT, ways_on(refusal))
    except ValidationError as invalid:  # options raise InputError, so this is a setting
        first = invalid.errors()[0]
        name = "".join(f"TALLYTREE_{part}".upper() for part in first["loc"][:1]) or invalid.title
        _exit(f"{name} cannot be {quoted(first['input'])}: {first['msg']}", _BAD_INPUT)
    except BackendError as failure:
        _exit(str(failure), _BAD_INPUT)
    except MemoryError:
        _exit("this machine ran out of memory", _FAILED)
    except OSError as failure:
        _exit(str(failure), _FAILED)


def _exit(message: str, status: int, below: Iterable[str] = ()) -> NoReturn:
    typer.echo("\n".join(map(plain, [f"error: {message}", *below])), err=True)
    sys.exit(status)

"""The `tallytree` command. Each command loads the engine only when it runs."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer
from pydantic import ValidationError

import tallytree
from tallytree.errors import BackendError, InputError, quoted
from tallytree_app.cli.bench import bench
from tallytree_app.cli.choices import remedies
from tallytree_app.cli.doctor import doctor
from tallytree_app.cli.flags import Command, flag_of
from tallytree_app.cli.mst import mst
from tallytree_app.cli.rank import rank
from tallytree_app.cli.serve import serve
from tallytree_app.cli.terminal import plain
from tallytree_app.cli.worker import worker

_FAILED = 1
_BAD_INPUT = 2
# Loading Numba makes many lasting objects. Searching them for garbage, then and at exit, slows a short run.
_OBJECTS_PER_COLLECTION = 200_000

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (serve, worker, rank, mst, doctor):
    app.command(cls=Command, short_help=command.__doc__)(command)
app.add_typer(bench, name="bench")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"tallytree {tallytree.__version__}")
        raise typer.Exit


@app.callback()
def _tallytree(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact Schulze rankings and minimum spanning trees, on a GPU or a CPU."""


def main() -> None:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tallytree")
    except InputError as refusal:
        see = f" (see {flag_of(refusal.option)})" if refusal.option else ""
        _exit(f"{refusal}{see}", _BAD_INPUT, remedies(refusal))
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


def _exit(message: str, status: int, flags: Sequence[str] = ()) -> NoReturn:
    typer.echo(f"error: {plain(message)}", err=True)
    if flags:
        typer.echo("Run it again with one of:" if len(flags) > 1 else "Run it again with:", err=True)
        typer.echo("\n".join(f"  {plain(each)}" for each in flags), err=True)
    sys.exit(status)

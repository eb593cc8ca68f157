"""The arguments that commands share, and a flag for each field of an options model."""

import inspect
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import IO, Annotated, Any, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand, TyperOption

from tallytree.errors import InputError
from tallytree.options import Options, choices, types_in

FileArgument = Annotated[
    str, typer.Argument(metavar="FILE", help="The file to read, or - for standard input.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
ServerFlag = Annotated[
    str | None,
    typer.Option("--server", metavar="URL", help="Send the file to this service, and run it there."),
]
KeyFlag = Annotated[
    str | None,
    typer.Option("--key", metavar="KEY", envvar="TALLYTREE_API_KEY", help="The key for --server."),
]


class Command(TyperCommand):
    """Warns of a flag that takes one value and is given again, since only the last counts."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and isinstance(flag, TyperOption) and _takes_one_value(flag):
                name = max(flag.opts, key=len)
                warning = f"{name} takes one value, and was given {times} times; only the last counts"
                typer.echo(f"warning: {warning}", err=True)
        return super().parse_args(ctx, args)


def _takes_one_value(flag: TyperOption) -> bool:
    return not flag.multiple and (not flag.is_flag or bool(flag.secondary_opts))


def input_of(file: str) -> str | IO[bytes]:
    if file != "-":
        return file
    if sys.stdin is None:
        raise InputError("standard input is closed; name a file instead of -")
    return sys.stdin.buffer


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")


def output_flag(*flags: str, help: str) -> Any:
    return typer.Option(*flags, metavar="OUT", readable=False, help=help)


def with_option_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each of the command's parameters that is an options model by one flag for each field."""
    signature = inspect.signature(command)
    models: dict[str, type[Options]] = {
        name: kind for name, kind in command.__annotations__.items() if isinstance(kind, type(Options))
    }

    @wraps(command)
    def run(**values: object) -> None:
        for parameter, model in models.items():
            flags = {name: values.pop(name) for name in model.model_fields}
            values[parameter] = model.parse({k: v for k, v in flags.items() if v is not None})
        command(**values)

    parameters = [parameter for name, parameter in signature.parameters.items() if name not in models]
    for model in models.values():
        parameters += [_parameter(name, field) for name, field in model.model_fields.items()]
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """Values stay text, so that the model checks them as it checks a keyword or a query parameter."""
    parts = list(types_in(field.annotation))
    kind: Any = str
    flag, words = flag_of(name), [field.description or ""]
    numbers = ["NUMBER"] if int in parts or float in parts else []
    metavar = "|".join([*numbers, *map(shlex.quote, choices(field.annotation))]) or "TEXT"
    if field.annotation in (bool, bool | None):
        kind = bool
        if field.default is not False:
            flag += "/" + flag_of(f"no_{name}")
    elif any(get_origin(part) is list for part in parts):
        kind = list[str]
        words.append("Repeat the flag for each.")
    elif field.default is not None:
        words.append(f"[default: {field.default}]")
    option = typer.Option(flag, help=" ".join(words), metavar=None if kind is bool else metavar)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@contextmanager
def refused_as(option: str) -> Iterator[None]:
    """A flag may stand for several parameters of a query. A refusal of any of them names the flag."""
    try:
        yield
    except InputError as refusal:
        refusal.option = option
        raise

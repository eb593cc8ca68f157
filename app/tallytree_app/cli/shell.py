"""Options as flags that are ready to paste into a shell."""

import shlex
from collections.abc import Mapping

from tallytree.words import plain
from tallytree_app.cli.flags import flag_of


def as_flags(options: Mapping[str, object]) -> str:
    """A list repeats its flag."""
    return " ".join(
        _flag(option, item)
        for option, value in options.items()
        for item in (value if isinstance(value, list) else [value])
    )


def _flag(option: str, value: object) -> str:
    if isinstance(value, bool):
        return flag_of(option if value else f"no_{option}")
    return f"{flag_of(option)} {_shell_word(str(value))}"


def _shell_word(text: str) -> str:
    """A text with control characters takes the form $'…', in which a shell reads their escapes."""
    if plain(text) == text:
        return shlex.quote(text)
    return "$'" + "".join(map(_escaped, text)) + "'"


def _escaped(letter: str) -> str:
    if plain(letter) != letter:
        return "".join(f"\\{byte:03o}" for byte in letter.encode())
    return f"\\{letter}" if letter in "\\'" else letter

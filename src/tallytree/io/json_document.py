"""JSON as both kinds of job take it: an object with known keys, which holds lists of names."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tallytree.errors import InputError, listed, quoted
from tallytree.limits import check_limit

# Loose enough that almost-JSON gets a JSON error, and strict enough to leave a header such as [Ash] alone.
_OPENING = re.compile(r"""(?>(\s*+(```|//|/\*).*+))*+\s*+(\{\s*+(["'}/“]|\w+\s*:|\Z)|\[\s*+([\[\]{"]|\Z))""")
_FENCE = re.compile(r"(?m)^[ \t]*+```\w*+")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def looks_like_json(head: str) -> bool:
    return bool(_OPENING.match(head))


def check_nesting(text: str) -> None:
    """Refuse JSON that is nested past the limit, before it is parsed."""
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    signs = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = signs == ord('"')
    brackets = signs[~(quotes | np.logical_xor.accumulate(quotes))]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    check_limit("max_nesting", int(steps.cumsum(dtype=np.int32).max(initial=0)), "levels of nested JSON")


def load_value(text: str) -> Any:
    if text.lstrip().startswith("```"):  # copied from Markdown with its fence
        text = _FENCE.sub("", text)
    check_nesting(text)
    return parsed(text)


def parsed(text: str) -> Any:
    """As `load_value`, for text whose nesting has been checked."""
    try:
        return json.loads(
            text, object_pairs_hook=_with_whole_keys if _SURROGATE.search(text) else _without_repeats
        )
    except json.JSONDecodeError as failure:
        cause = f"the JSON is not valid at column {failure.colno}: {failure.msg.removesuffix(' at')}"
        raise InputError(cause, failure.lineno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("the JSON holds a number with too many digits") from None


def load_object(text: str, required: str, *optional: str) -> dict[str, Any]:
    """The object that `text` holds. It has the key `required`, may have `optional`, and has no other."""
    document = load_value(text)
    if not isinstance(document, dict):
        raise InputError(f'the JSON must be an object, such as {{"{required}": […]}}')
    check_keys(document, required, optional, "the JSON object")
    return document


def check_keys(value: dict[str, Any], required: str, optional: Sequence[str], what: str) -> None:
    if required not in value:
        raise InputError(f'{what} needs the key "{required}", and has {listed(value) or "none"}')
    if unknown := [key for key in value if key != required and key not in optional]:
        raise InputError(f"{what} cannot have {listed(unknown)}; it takes {listed([required, *optional])}")


def as_list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{what} must be a list, and is {described(value)}")
    return value


def as_name(value: object) -> str:
    """Text as it stands, or a whole number as its digits."""
    if type(value) is int:
        return str(value)
    if not isinstance(value, str):
        raise InputError(f"a name must be text or a whole number, and this is {described(value)}")
    if not value.isascii() and _HALF_A_CHARACTER.search(value):
        raise InputError(f"the name {quoted(value)} is not valid Unicode")
    return value


def described(value: object) -> str:
    """A JSON value as a message shows it."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return quoted(value) if isinstance(value, str) else quoted(json.dumps(value))[1:-1]


def _with_whole_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keys reach results and errors, which cannot hold half a character. `as_name` checks the values."""
    for key, _ in pairs:
        if _HALF_A_CHARACTER.search(key):
            raise InputError(f"the key {quoted(key)} is not valid Unicode")
    return _without_repeats(pairs)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"a JSON object has the key {quoted(key)} twice")
    return members

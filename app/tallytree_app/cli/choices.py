"""The other readings of a file, as flags that are ready to paste into a shell."""

import shlex

from tallytree.errors import InputError
from tallytree.io.reading import Assumption
from tallytree_app.cli.flags import flag_of
from tallytree_app.cli.terminal import plain

_MOST_CHOICES = 20
# A choice for one of these adds to what the reader had found, which a given option would replace.
_GROWING_LISTS = ("skip_lines", "no_mark")
# A choice for one of these is only one of the items that it needs.
_WHOLE_LISTS = ("columns", "coordinates", "marks")


def flags_for(option: str, value: object) -> str:
    """The flags that give an option this value. A list repeats its flag."""
    if isinstance(value, list):
        return " ".join(flags_for(option, item) for item in value)
    if option == "header":
        return "--header" if str(value).lower() == "true" else "--no-header"
    return f"{flag_of(option)} {_shell_word(str(value))}"


def other_readings(assumed: Assumption) -> list[str]:
    if assumed.other:
        return [flags_for(assumed.option, assumed.other)]
    if isinstance(assumed.value, list):
        return [_some_of(assumed.option, assumed.choices)]
    taken = flags_for(assumed.option, assumed.value)
    every = (flags_for(assumed.option, choice) for choice in assumed.choices)
    return _capped([flags for flags in every if flags != taken])


def remedies(refusal: InputError) -> list[str]:
    """The flags, of which any one settles the refusal."""
    option, reading = refusal.option, refusal.reading
    if not (option and refusal.choices):
        return []
    for assumed in reading.assumptions if reading else []:
        if refusal.cause.endswith(assumed.text):  # strict refused it
            return [flags_for(option, assumed.value), *other_readings(assumed)]
    if option in _WHOLE_LISTS:
        return [_some_of(option, list(refusal.choices))]
    found = reading.plan.get(option) if reading and option in _GROWING_LISTS else None
    kept = [item for item in found if item not in ("none", "")] if isinstance(found, list) else []
    return _capped([flags_for(option, [*kept, choice]) for choice in refusal.choices])


def _some_of(option: str, items: list[str]) -> str:
    return "those that apply of " + " ".join(_capped([flags_for(option, item) for item in items]))


def _capped(choices: list[str]) -> list[str]:
    return choices if len(choices) <= _MOST_CHOICES else [*choices[:_MOST_CHOICES], "…"]


def _shell_word(text: str) -> str:
    """A text with control characters takes the form $'…', in which a shell reads their escapes."""
    if plain(text) == text:
        return shlex.quote(text)
    return "$'" + "".join(map(_escaped, text)) + "'"


def _escaped(letter: str) -> str:
    if plain(letter) != letter:
        return "".join(f"\\{byte:03o}" for byte in letter.encode())
    return f"\\{letter}" if letter in "\\'" else letter

"""Options in the words of the web page's controls, for readers who never see their names.

The page does the same in option-words.js, from the OpenAPI document.
"""

import re

from tallytree.options import Options

_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"|\b([a-z_]+)(?:=(\w+))?\b')


def _spelled(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _labels(model: type[Options], option: str) -> dict[str, str]:
    extra = model.model_fields[option].json_schema_extra
    labels = extra.get("x-labels") if isinstance(extra, dict) else None
    return {value: str(words) for value, words in labels.items()} if isinstance(labels, dict) else {}


def option_title(model: type[Options], option: str) -> str:
    return model.model_fields[option].title or _spelled(option)


def value_words(model: type[Options], option: str, value: object) -> str:
    if isinstance(value, bool):
        return _labels(model, option).get(str(value).lower(), "Yes" if value else "No")
    return _labels(model, option).get(str(value), str(value))


def in_words(model: type[Options], message: str) -> str:
    """The message with `set layout to battles`, `unranked=last` and the like reworded. Quoted text stays."""
    named = ""

    def reworded(found: re.Match[str]) -> str:
        nonlocal named
        word, value = found.groups()
        after_set, after_to = (
            message.endswith(ends, 0, found.start()) for ends in ("set ", (" to ", " or "))
        )
        if word in model.model_fields and (after_set or value or "_" in word):
            named = word
            chosen = f": {_labels(model, word).get(value, _spelled(value))}" if value else ""
            return f"“{option_title(model, word)}{chosen}”"
        if named and (after_to or "_" in (word or "")) and word in _labels(model, named):
            return f"“{_labels(model, named)[word]}”"
        return found[0]

    return _WORD.sub(reworded, message)

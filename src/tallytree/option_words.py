"""Options in the words of the web page's controls, for readers who never see their names."""

from tallytree.errors import Setting
from tallytree.options import Options, choices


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


def choice_words(model: type[Options], option: str, value: str) -> str:
    """For an option that takes one of a few names."""
    return _labels(model, option).get(value, _spelled(value))


def setting_words(model: type[Options], setting: Setting) -> str:
    words = choice_words if choices(model.model_fields[setting.option].annotation) else value_words
    return f"“{option_title(model, setting.option)}: {words(model, setting.option, setting.value)}”"

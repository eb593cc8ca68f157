"""An options model as query parameters."""

from functools import cache
from typing import Any

from starlette.datastructures import QueryParams

from tallytree.errors import InputError, quoted
from tallytree.options import FileOptions, Options


@cache
def _schemas(model: type[Options]) -> dict[str, dict[str, Any]]:
    """Each option's schema without its null, which a query says by leaving the option out."""
    schemas = {}
    for name, field in model.model_json_schema()["properties"].items():
        schema = {key: value for key, value in field.items() if value not in (None, [])}
        if not model.model_fields[name].title:
            schema.pop("title", None)  # pydantic's own only repeats the name
        if _is_about_reading(model, name):
            schema["x-reading"] = True
        if name in model.dependents:
            schema["x-dependents"] = list(model.dependents[name])
        given = [choice for choice in schema.pop("anyOf", []) if choice != {"type": "null"}]
        if given:
            schema |= given[0] if len(given) == 1 else {"anyOf": given}
        schemas[name] = schema
    return schemas


def _is_about_reading(model: type[Options], name: str) -> bool:
    """Whether the option says how the file is read, rather than what is computed from it."""
    declared_by = [each for each in model.__mro__ if name in getattr(each, "model_fields", ())][-1]
    return issubclass(declared_by, FileOptions)


def option_parameters(model: type[Options]) -> list[dict[str, object]]:
    """The options' OpenAPI description."""
    return [
        {"name": name, "in": "query", "description": schema.get("description", ""), "schema": schema}
        | ({"required": True} if model.model_fields[name].is_required() else {})
        for name, schema in _schemas(model).items()
    ]


def query_values(query: QueryParams, model: type[Options]) -> dict[str, Any]:
    """The parameters by name, still unchecked. Only a list may repeat."""
    for name, field in model.model_fields.items():
        if field.is_required() and name not in query:
            raise InputError(f"option {name} is needed. {field.description or ''}".strip(), option=name)
    values: dict[str, Any] = {}
    for name in query:
        given = query.getlist(name)
        if _schemas(model).get(name, {}).get("type") == "array":
            values[name] = given
        elif len(set(given)) > 1:
            raise InputError(f"option {quoted(name)} is given more than once, and takes one value")
        else:
            values[name] = given[0]
    return values

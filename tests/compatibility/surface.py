"""What users can rely on: the HTTP API, the Python names and the command line.

Each name has a list of facts. A fact that starts with ! is a demand on the caller, and may be dropped or
eased. Any other is an offer, and must stay. `python -m tests.compatibility.surface` adds to the snapshot.
"""

import ast
import inspect
import json
import tempfile
import textwrap
import typing
from pathlib import Path

import typer
from pydantic import TypeAdapter
from typer.core import TyperArgument

import tallytree
from tallytree.client import Job, Jobs, JobSummary
from tallytree.graphs.queries.bottleneck import Bottleneck
from tallytree.jobs.settings import Settings
from tallytree_app import cli
from tallytree_app.api.app import create_app

SNAPSHOT = Path(__file__).with_name("snapshot.json")

# Users are given these, and do not make them.
_RETURNED = (tallytree.ElectionResult, tallytree.SpanningTree, Bottleneck, Job, Jobs, JobSummary)
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def surface():
    with tempfile.TemporaryDirectory() as folder:
        document = create_app(Settings(data_dir=Path(folder), redis_url=None, files_url=None)).openapi()
    public = {name: getattr(tallytree, name) for name in tallytree.__all__}
    returned = {kind.__name__: kind for kind in _RETURNED}
    return http_facts(document) | python_facts(public, returned) | command_facts(cli.app)


def breaks(old, new):
    """What worked by the old facts, and may not by the new."""
    found = []
    for name, facts in old.items():
        if name not in new:
            found.append(f"{name} is gone")
            continue
        offers = [fact for fact in facts if not fact.startswith("!")]
        demands = [fact for fact in new[name] if fact.startswith("!")]
        found += [f"{name} lost {fact}" for fact in offers if not _is_offered(fact, new[name])]
        found += [f"{name} now has {fact}" for fact in demands if not _was_demanded(fact, facts)]
    return found


def _is_offered(fact, facts):
    wider = "takes string" if fact.startswith("takes '") else {"takes integer": "takes number"}.get(fact)
    if fact[0].isdigit() and fact.endswith(" anything"):  # a response of no stated type may state one
        return any(each.startswith(fact.removesuffix("anything")) for each in facts)
    return fact in facts or wider in facts


def _was_demanded(fact, facts):
    rule, _, value = fact[1:].partition(" ")
    if rule not in _FLOORS + _CEILINGS:
        return fact in facts
    before = [json.loads(each.split()[1]) for each in facts if each.startswith(f"!{rule} ")]
    return any(json.loads(value) <= old if rule in _FLOORS else json.loads(value) >= old for old in before)


def http_facts(document):
    facts = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            facts[route] = own = []
            for parameter in operation.get("parameters", []):
                if parameter["in"] != "path":
                    name = f"{parameter['in']} {parameter['name']}"
                    facts[f"{route} {name}"] = list(_takes(parameter["schema"]))
                    own += [f"!needs {name}"] * parameter.get("required", False)
            body = operation.get("requestBody", {})
            own += ["!needs body"] * body.get("required", False)
            for media_type, content in body.get("content", {}).items():
                facts |= _body_facts(f"{route} body {media_type}", content["schema"])
            for status, response in operation["responses"].items():
                contents = response.get("content", {}) if status.startswith("2") else {}
                own += [status] * (status != "default") + [
                    f"{status} {media_type} {_shape(content.get('schema', {}))}"
                    for media_type, content in contents.items()
                ]
    for name, schema in document.get("components", {}).get("schemas", {}).items():
        for field, described in schema.get("properties", {}).items():
            always = ["always"] * (field in schema.get("required", []))
            values = [f"may be {value!r}" for part in _choices(described) for value in part.get("enum", [])]
            facts[f"field {name}.{field}"] = [_shape(described), *always, *values]
    return facts


def _choices(schema):
    return schema.get("anyOf", [schema])


def _takes(schema):
    if "default" in schema:
        yield f"default {schema['default']!r}"
    for part in _choices(schema):
        values = [part["const"]] if "const" in part else part.get("enum", [])
        yield from [f"takes {value!r}" for value in values] or [f"takes {part.get('type', 'anything')}"]
        yield from (f"!{rule} {part[rule]}" for rule in (*_FLOORS, *_CEILINGS, "pattern") if rule in part)
        yield from (f"!needs {name}" for name in part.get("required", []))
        if "items" in part:
            yield from _takes(part["items"])


def _body_facts(name, schema):
    facts = {name: list(dict.fromkeys(_takes(schema)))}
    for part in _choices(schema.get("items", schema)):
        for field, described in part.get("properties", {}).items():
            facts |= _body_facts(f"{name} .{field}", described)
    return facts


def _shape(schema):
    """A response's type. A reader is written for exactly this one, so even a wider one is a break."""
    if "anyOf" in schema:
        return "|".join(sorted({_shape(part) for part in schema["anyOf"]}))
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    inner = schema.get("items") or schema.get("additionalProperties")
    return schema.get("type", "anything") + (f"[{_shape(inner)}]" if isinstance(inner, dict) else "")


def python_facts(public, returned):
    facts = {}
    for name, value in (public | returned).items():
        if not inspect.isclass(value):
            facts |= _call_facts(name, value)
            continue
        own = [
            kind for kind in value.__mro__ if kind.__module__.split(".")[0] == value.__module__.split(".")[0]
        ]
        if name not in returned and inspect.isfunction(value.__init__):
            facts |= _call_facts(name, value)
        bases = [kind for kind in value.__mro__[1:-1] if issubclass(kind, Exception)]
        facts.setdefault(f"python {name}", []).extend(f"is {kind.__name__}" for kind in bases)
        for attribute in sorted({each for kind in own for each in _attributes(kind)}):
            member = getattr(value, attribute, None)
            if inspect.isfunction(member) or inspect.ismethod(member):
                facts |= _call_facts(f"{name}.{attribute}", member)
            else:
                facts[f"python {name}.{attribute}"] = ["attribute"]
    return facts


def _attributes(kind):
    """The public names that a class declares, and those that its methods set on self."""
    stored = [
        node.attr
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind))))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    ]
    names = [*vars(kind), *inspect.get_annotations(kind), *stored]
    return [name for name in names if not name.startswith(("_", "model_"))]


def _call_facts(name, function):
    facts = {f"python {name}": ["callable"]}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            facts[f"python {name}"].append(parameter.kind.description)
            continue
        facts[f"python {name}({parameter.name})"] = own = []
        own += [f"position {position}"] * (parameter.kind != parameter.KEYWORD_ONLY)
        own += ["keyword"] * (parameter.kind != parameter.POSITIONAL_ONLY)
        if typing.get_origin(parameter.annotation) is typing.Literal:
            own += [f"takes {value!r}" for value in typing.get_args(parameter.annotation)]
        elif parameter.annotation is str:
            own.append("takes string")
        if parameter.default is parameter.empty:
            facts[f"python {name}"].append(f"!needs {parameter.name}")
        else:
            own.append(f"default {parameter.default!r}")
    return facts


def command_facts(app):
    return dict(_commands("tallytree", typer.main.get_command(app)))


def _commands(name, command):
    declared = inspect.signature(command.callback).parameters if command.callback else {}
    demands, position = [], 0
    for parameter in command.params:
        if isinstance(parameter, TyperArgument):
            words = [f"argument {(position := position + 1)}"]
        else:
            words = [*parameter.opts, *parameter.secondary_opts]
        demands += [f"!needs {words[0]}"] * parameter.required
        for word in words:
            yield f"{name} {word}", _flag_facts(declared[parameter.name])
    yield name, demands
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", below)


def _flag_facts(declared):
    """An option's flag takes text. Its values are held under its query parameter."""
    schema = TypeAdapter(declared.annotation).json_schema()
    facts = [fact for fact in _takes(schema) if fact != "takes null"]
    if declared.default not in (declared.empty, None):
        facts.append(f"default {declared.default!r}")
    for flag in getattr(declared.annotation, "__metadata__", ()):
        bounds = {"!minimum": flag.min, "!maximum": flag.max, "reads": flag.envvar}
        facts += [f"{rule} {value}" for rule, value in bounds.items() if value is not None]
    return facts


if __name__ == "__main__":
    old, new = json.loads(SNAPSHOT.read_text()), surface()
    if found := breaks(old, new):
        raise SystemExit("\n".join(found))
    offers = {name: [fact for fact in facts if not fact.startswith("!")] for name, facts in old.items()}
    kept = {name: facts + [f for f in offers.get(name, []) if f not in facts] for name, facts in new.items()}
    lines = [f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(kept.items())]
    SNAPSHOT.write_text("{\n" + ",\n".join(lines) + "\n}\n")

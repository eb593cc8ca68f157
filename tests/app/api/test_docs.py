"""The OpenAPI document, Swagger UI and the health routes."""

import json
import re

import pytest

from tallytree_app.api.kinds import KINDS


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.task)
def test_examples_succeed_as_swagger_ui_sends_them(http, kind):
    route = http.get("/openapi.json").json()["paths"][kind.path]["post"]
    schemas = {each["name"]: each["schema"] for each in route["parameters"]}
    assert set(schemas) == {*kind.options.model_fields, "from_job", "Prefer", "Idempotency-Key"}
    defaults = {name: schema["default"] for name, schema in schemas.items() if "default" in schema}
    bodies = route["requestBody"]["content"]
    assert bodies["multipart/form-data"]["schema"]["properties"]["file"]["format"] == "binary"
    for media_type in ("application/json", "text/plain"):
        example = bodies[media_type]["example"]
        content = example if isinstance(example, str) else json.dumps(example)
        answer = http.post(kind.path, params=defaults, content=content, headers={"Content-Type": media_type})
        assert kind.job.model_validate_json(answer.content).status == "done"


def test_every_schema_is_defined_and_every_error_is_a_problem(http):
    document = http.get("/openapi.json")
    named = set(re.findall(r"#/components/schemas/([\w-]+)", document.text))
    assert named == set(document.json()["components"]["schemas"])
    assert "Problem" in named and "HTTPValidationError" not in named


def test_swagger_ui_loads_nothing_from_elsewhere(http):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
    assert addresses
    for address in addresses:
        assert re.match(r"\w+/", address)
        assert http.get(address).status_code == 200


def test_health(http):
    assert http.get("/healthz").json()["status"] == "ok"
    assert http.get("/readyz").json()["workers"]["quick"] == 1
    assert http.get("/nowhere").headers["content-type"] == "application/problem+json"

"""Every file of the corpus and the cases gives its answer through the library and the command line."""

import json

import pytest
from typer.testing import CliRunner

import tallytree as tt
from tallytree_app.cli import app_of
from tests.expected import cases


def as_json(result):
    return result.report().model_dump(mode="json")


@pytest.mark.parametrize("case", cases("elections"))
def test_election(case, backend):
    if case.refused:
        with pytest.raises(tt.InputError) as refusal:
            tt.read_ballots(case.path, **case.reading_options)
        case.check_refusal(str(refusal.value))
        return
    ballots = tt.read_ballots(case.path, **case.reading_options)
    for ruled in case.under_each_rule():
        ruled.check(as_json(tt.schulze(ballots, backend=backend, **ruled.rules)))


@pytest.mark.parametrize("case", cases("graphs"))
def test_graph(case, backend):
    if case.refused:
        with pytest.raises(tt.InputError) as refusal:
            tt.read_graph(case.path, **case.reading_options)
        case.check_refusal(str(refusal.value))
        return
    graph = tt.read_graph(case.path, **case.reading_options)
    case.check(as_json(tt.spanning_tree(graph, backend=backend)))


@pytest.mark.parametrize(
    ("command", "case"),
    [
        pytest.param(command, *case.values, id=f"{command}-{case.id}", marks=case.marks)
        for command, kind in [("rank", "elections"), ("mst", "graphs")]
        for case in cases(kind)
    ],
)
def test_command_line(command, case):
    flags = [
        f"--{name.replace('_', '-')}={value}"
        if not isinstance(value, bool)
        else f"--{'' if value else 'no-'}{name.replace('_', '-')}"
        for name, given in case.options.items()
        for value in (given if isinstance(given, list) else [given])
    ]
    run = CliRunner().invoke(app_of(), [command, str(case.path), "--json", *flags])
    if isinstance(run.exception, tt.InputError):
        case.check_refusal(str(run.exception))
    else:
        case.check(json.loads(run.stdout))

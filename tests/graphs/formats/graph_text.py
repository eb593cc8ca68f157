"""Graph files as text in, and plain lists of edges or of offered readings out."""

import io

import pytest

import tallytree as tt


def read(text, **options):
    return tt.read_graph(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def edges(graph):
    ends = [graph.names_of(side).to_pylist() for side in (graph.sources, graph.targets)]
    return list(zip(*ends, graph.weights.tolist(), strict=True))


def refusal(text, **options):
    with pytest.raises(tt.InputError) as raised:
        read(text, **options)
    return str(raised.value)


def offered(text, **options):
    """The options of each reading that the refusal offers."""
    with pytest.raises(tt.InputError) as raised:
        read(text, **options)
    return [reading.options for reading in raised.value.readings]


def chosen(text, answer, **options):
    """What a user gets who is asked, and takes the first reading that has the options in `answer`."""
    readings = offered(text, **options)
    fitting = [each for each in readings if answer.items() <= each.items()]
    assert fitting, readings
    return read(text, **options | fitting[0])


def answered(text, answer, **options):
    """The same, where no `answer` means that nothing may be asked."""
    return chosen(text, answer, **options) if answer else read(text, **options)

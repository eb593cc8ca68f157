"""Ballot files as text in, and plain lists of names out."""

import io

import pytest

import tallytree as tt


def read(text, **options):
    return tt.read_ballots(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def offered(text, **options):
    """The ballots under each reading that the refusal offers, likeliest first."""
    with pytest.raises(tt.InputError) as raised:
        read(text, **options)
    found = []
    for reading in raised.value.readings:
        try:
            found.append(read(text, **options | reading.options))
        except tt.InputError:
            found += offered(text, **options | reading.options)
    return found


def named(ballots):
    """Each ballot as its count and its tiers. A tier is a sorted list of names."""
    names = ballots.candidates
    return [
        (ballot.voters, [sorted(names[at] for at in tier) for tier in ballot.tiers]) for ballot in ballots
    ]


def refusal(text, **options):
    with pytest.raises(tt.InputError) as raised:
        read(text, **options)
    return str(raised.value)

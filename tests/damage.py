"""Valid files, cut short or with bytes changed."""

import io
import random
from contextlib import suppress

import tallytree as tt

_TELLING_BYTES = b'0123456789 \t\r\n,.:;-+=>*#%"{}[]()eE\\\x00\xff'


def read_or_refuse_when_damaged(read, text, format):
    """Raises where a damaged copy of `text` gives anything but a result or an InputError."""
    whole, rng = text.encode() if isinstance(text, str) else text, random.Random(0)
    assert read(io.BytesIO(whole)).reading.format == format
    copies = [whole[:end] for end in rng.sample(range(len(whole)), min(len(whole), 25))]
    for _ in range(35):
        copy = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(copy))
            byte = rng.choice([rng.choice(_TELLING_BYTES), rng.randrange(256)])
            copy[at : at + rng.randint(0, 2)] = [byte] * rng.choice([0, 1, 1, 1, 25])
        copies.append(bytes(copy))
    for copy in copies:
        with suppress(tt.InputError):
            read(io.BytesIO(copy), **rng.choice([{}, {"format": format}]))

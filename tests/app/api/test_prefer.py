import pytest
from starlette.datastructures import Headers

from tallytree_app.api.prefer import seconds_to_wait


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("", 10),
        ("respond-async", 0),
        ("respond-async, wait=5", 5),
        ('Wait = "3"; note, wait=4', 3),
        ("wait=0", 0),
        ("wait=soon, return=minimal", 10),
        ("wait=-1", 10),
        ("wait=" + "9" * 5000, 600),
    ],
    ids=lambda value: str(value)[:30],
)
def test_seconds_to_wait(header, seconds):
    assert seconds_to_wait(Headers({"Prefer": header}), 10) == seconds

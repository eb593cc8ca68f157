"""Prints JSON, tables and progress. Whatever a user wrote is shown as plain text."""

import re
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Column, Table
from rich.text import Text

from tallytree.progress import listening
from tallytree.words import plain

# Those of `words.CONTROLS` that command a terminal or reorder a line, and that JSON does not escape itself.
_CONTROLS_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def print_json(report: BaseModel) -> None:
    text = _CONTROLS_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", report.model_dump_json(indent=2))
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.buffer.flush()


def table_of(headings: Iterable[str], rows: Iterable[Iterable[object]], numbers: Container[int]) -> Table:
    """The columns in `numbers` are set to the right. A long cell is folded onto more lines, never cut."""
    columns = [
        Column(heading, justify="right" if at in numbers else "left", overflow="fold")
        for at, heading in enumerate(headings)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    return table


class ProgressBar:
    """A listener that draws a bar on standard error."""

    def __init__(self) -> None:
        from rich.progress import Progress, SpinnerColumn

        columns = SpinnerColumn(), *Progress.get_default_columns()[:3]
        self.drawing = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._task = self.drawing.add_task("start", total=1)

    def __call__(self, stage: str, done: float) -> None:
        label = escape(plain(stage))  # it may come from a server
        if label != self.drawing.tasks[0].description:
            self.drawing.reset(self._task, description=label)
        self.drawing.update(self._task, completed=done)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        self.drawing.stop()
        yield
        self.drawing.start()


@contextmanager
def showing_progress() -> Iterator[ProgressBar | None]:
    """A bar while the block runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = ProgressBar()
    with bar.drawing, listening(bar):
        yield bar

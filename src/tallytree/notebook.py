"""What a result shows of itself in a notebook. Whatever a user wrote stays text."""

from collections.abc import Iterable, Sequence
from html import escape

MOST_ROWS = 20


def summary_html(
    headline: str, columns: Sequence[str], rows: Iterable[Iterable[object]], notes: Iterable[str]
) -> str:
    def row_of(cells: Iterable[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row_of(row, "td") for row in rows)
    table = f"<table><thead>{row_of(columns, 'th')}</thead><tbody>{body}</tbody></table>"
    below = "".join(f"<p>{escape(note)}</p>" for note in notes)
    # The classes keep MathJax from reading a name's dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(headline)}</strong></p>'
        f"{table}{below}</div>"
    )

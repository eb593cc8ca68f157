"""A ballot table's cells as codes, so that each distinct text is looked at once."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats.table.parts import Coder, Part
from tallytree.elections.formats.table.plan import Columns
from tallytree.elections.formats.table.texts import Texts
from tallytree.errors import InputError, listed, quoted, unclear
from tallytree.io.reading import Findings
from tallytree.io.tables.numbers import written_numbers
from tallytree.io.tables.table_body import Body, folded
from tallytree.kernels.threads import in_parallel
from tallytree.limits import check_memory

_CELLS_PER_STEP = 1 << 18
_BYTES_PER_CELL = 16


def which_question(wanted: str | None, questions: Iterable[str]) -> InputError:
    cause = f"no row answers {quoted(wanted)}" if wanted else "the rows answer several questions"
    choices = list(questions)
    remedy = (
        f"set question to one of: {listed(choices)} (if they all answer one, set question_column to none)"
    )
    return InputError(cause, None, "question", choices, remedy)


class Cells:
    """`codes[column, row]` is a position in `texts`. Columns that are not read are held as if empty.

    The rules and the readers take the `plan` and its `columns` from here.
    """

    has_shares = False  # whether the counts have decimals, once they are read

    def __init__(
        self, body: Body, plan: BallotOptions, columns: Columns, findings: Findings | None = None
    ) -> None:
        coder, parts = Coder(body, plan, columns), list[Part]()
        questions: dict[str, None] = {}
        self.body, self.plan, self._uses = body, plan, dict[tuple[int, ...], NDArray[np.intp]]()
        kept = body.only([*columns.ballot, *columns[1:]])
        for part in kept.map(coder.of_batch, findings, not body.header, coder.of_plain_lines):
            questions |= dict.fromkeys(part.questions)
            parts += [part] if len(part.lines) else []
        if len(questions) > 1 if plan.question is None else questions and not parts:
            raise which_question(plan.question, questions)
        if findings and questions:
            findings.questions = [name for name in questions if name]
            wanted = folded(plan.question or next(iter(questions)))
            findings.question = next((name for name in questions if folded(name) == wanted), None) or None
        if not parts:
            raise InputError("there are no ballots")
        self.last_rows = parts[-1].last_rows
        self.short = np.concatenate([part.short for part in parts])
        self.voters = None if columns.voter is None else _numbered([part.voters for part in parts])[0][1:]
        self.widest = max(len(part.read) for part in parts)  # all columns from here on are empty
        self.codes, written = _joined(parts, body.width if body.header else max(self.widest, body.width))
        self.texts = Texts(written, plan)
        self.lines = np.concatenate([part.lines for part in parts])
        # Without a header, rows further down may be longer than any at the top. Their ballots go on.
        if not body.header and len(columns.ballot) > 1 and columns.ballot[-1] == body.width - 1:
            columns = columns._replace(ballot=[*columns.ballot, *range(body.width, len(self.codes))])
        self.columns = columns
        # Where all questions are read, each row's, as the code of its first spelling.
        self.asked = None if (asking := columns.of_all_questions(plan)) is None else self._questions(asking)
        if self.asked is not None and self.voters is not None:  # a voter may vote once in each contest
            numbers = pa.array(self.in_each_contest(self.voters)).dictionary_encode().indices.to_numpy()
            self.voters = np.where(self.voters > 0, numbers + 1, 0)

    @property
    def num_rows(self) -> int:
        return len(self.lines)

    @property
    def marking(self) -> list[int]:
        """The columns that hold ranks or scores."""
        if self.plan.layout == "row_per_mark":
            return self.columns.ballot[2:]
        return self.columns.ballot if self.plan.layout in ("rank_per_candidate", "row_per_candidate") else []

    @property
    def naming(self) -> list[int]:
        """The columns in which each cell names the candidate for a place or a mark."""
        if self.plan.layout == "row_per_mark":
            return self.columns.ballot[1:2]
        return self.columns.ballot if self.plan.layout in ("candidate_per_rank", "row_per_place") else []

    def follow(self, plan: BallotOptions) -> None:
        """Take the rows and the texts as a plan does that has grown."""
        if lines := [line for line in plan.skip_lines if line not in self.plan.skip_lines]:
            self.keep(~np.isin(self.lines, lines))
        if (plan.marks, plan.no_mark) != (self.plan.marks, self.plan.no_mark):
            self.texts = Texts(self.texts.written, plan)
        self.plan = plan

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Drop the other rows."""
        if not rows.any():
            raise InputError("there are no ballots")
        if not rows.all():
            self.codes, self.lines, self.short = self.codes[:, rows], self.lines[rows], self.short[rows]
            self.voters = None if self.voters is None else self.voters[rows]
            self.asked = None if self.asked is None else self.asked[rows]
            self._uses.clear()

    def in_each_contest(self, codes: NDArray[Any]) -> NDArray[Any]:
        """A code for each row, which rows share only if they share one of `codes` and their question."""
        return codes if self.asked is None else self.asked.astype(np.int64) << 32 | codes

    def _questions(self, column: int) -> NDArray[Any]:
        used, first = pa.array(self.codes[column]).unique().to_numpy(), {"": 0}
        meant = np.zeros(len(self.texts), self.codes.dtype)
        meant[used] = list(map(first.setdefault, map(folded, self.texts.at(used)), used.tolist()))
        return np.asarray(meant[self.codes[column]])

    def uses(self, columns: Sequence[int]) -> NDArray[np.intp]:
        """How often each text occurs in the columns."""
        if (key := tuple(columns)) not in self._uses:
            self._uses[key] = self._counted(columns)
        return self._uses[key]

    def _counted(self, columns: Sequence[int]) -> NDArray[np.intp]:
        filled = self.within_rows(columns)
        codes = self.codes_of(filled)
        step = max(_CELLS_PER_STEP, 4 * len(self.texts)) // max(len(filled), 1) + 1

        def count(start: int, stop: int) -> NDArray[np.intp]:
            steps = (codes[:, at : min(at + step, stop)].ravel("K") for at in range(start, stop, step))
            return sum((np.bincount(s, minlength=len(self.texts)) for s in steps), np.zeros(1, np.intp))

        uses: NDArray[np.intp] = np.sum(in_parallel(count, self.num_rows, len(filled)), axis=0)
        uses[0] += (len(columns) - len(filled)) * self.num_rows
        return uses

    def within_rows(self, columns: Sequence[int]) -> list[int]:
        """Those of the columns that any row reaches. A header may be far wider than the rows."""
        return [column for column in columns if column < self.widest]

    def codes_of(self, columns: list[int]) -> NDArray[Any]:
        """`codes[columns]`, with no copy where they stand side by side."""
        first = columns[0] if columns else 0
        together = columns == list(range(first, first + len(columns)))
        return self.codes[first : first + len(columns)] if together else self.codes[columns]

    def first(self, columns: Sequence[int], faulty: NDArray[Any]) -> tuple[int, str]:
        """The line and the column's quoted name of the first cell whose text is `faulty`."""
        found = faulty[self.codes[list(columns)]]
        row = int(found.any(axis=0).argmax())
        return int(self.lines[row]), quoted(self.body.name(columns[int(found[:, row].argmax())]))

    def numbers(self, columns: Sequence[int], wanted: NDArray[np.bool_], texts: Texts) -> NDArray[Any]:
        """The exact numbers that the `wanted` texts stand for, which occur in these columns."""
        codes = np.flatnonzero(wanted)

        def refuse(at: int, cause: str, about_mark: bool) -> NoReturn:
            line, column = self.first(columns, np.arange(len(wanted)) == codes[at])
            if about_mark:
                raise unclear(f"under {column}, {cause}", "decimal", ["point", "comma"], line)
            raise InputError(f"under {column}, {cause}", line)

        numerals = pa.chunked_array([texts.numerals.take(codes)])
        numbers, _ = written_numbers(numerals, self.plan.decimal, self.body.table.delimiter, refuse)
        for at in np.flatnonzero(np.isinf(numbers))[:1]:
            refuse(int(at), "the number is infinite", False)
        return numbers

    def voters_in(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """How many voters cast each ballot. A share is one voter's."""
        return np.ones_like(counts) if self.has_shares else counts

    def count_no_marks(self, uses: NDArray[np.intp], blank: NDArray[np.bool_], findings: Findings) -> None:
        """Code 0 is the empty cell, which is the ordinary way to give no mark, and so no repair."""
        for code in filter(None, np.flatnonzero(blank & (uses > 0)).tolist()):
            findings.repairs[f'"{self.texts.plain[code].as_py()}" cells read as no mark'] += int(uses[code])


def _joined(parts: list[Part], width: int) -> tuple[NDArray[Any], pa.Array]:
    """The codes of all parts, as columns × rows, and the texts that they stand for."""
    numbers = pa.array(np.arange(max(part.first_word for part in parts) - 1)).cast(pa.string())
    recoded, written = _numbered([numbers, *(part.words for part in parts)])
    words = np.cumsum([len(numbers) + 1, *(len(part.words) for part in parts)])
    rows = np.cumsum([0, *(len(part.lines) for part in parts)])
    dtype = np.min_scalar_type(-len(written))
    check_memory(width * int(rows[-1]) * _BYTES_PER_CELL, "this table")
    # Ballots are read row by row. But where the rows are short, the empty columns should cost no memory.
    by_row = 2 * sum(part.codes.size for part in parts) >= width * int(rows[-1])
    codes = np.zeros((width, rows[-1]), dtype, "F" if by_row else "C")

    def fill(start: int, stop: int) -> None:
        for at, part in enumerate(parts[start:stop], start):
            read, own = np.flatnonzero(part.read[:width]), part.codes
            if len(part.words):
                shared = np.concatenate([np.arange(part.first_word), recoded[words[at] : words[at + 1]]])
                own = shared.astype(dtype)[own]
            together = len(read) and read[-1] - read[0] == len(read) - 1
            columns = slice(read[0], read[-1] + 1) if together else read
            codes[columns, rows[at] : rows[at + 1]] = own[:, : len(read)].T
            part.codes = part.codes[:0].copy()

    in_parallel(fill, len(parts), codes.size // len(parts))
    return codes, written


def _numbered(runs: list[pa.Array]) -> tuple[NDArray[np.int32], pa.Array]:
    """A code for the empty text, which is 0, and then for each text of the runs; and the distinct texts."""
    texts = pa.chunked_array([pa.array([""]), *runs]).cast(pa.large_string())
    coded = texts.combine_chunks().dictionary_encode()
    return coded.indices.to_numpy(), coded.dictionary

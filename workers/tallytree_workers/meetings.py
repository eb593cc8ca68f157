"""The readings that are offered where one contest of a meeting is refused."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tallytree.elections.contests import parse_per_question, written_per_question
from tallytree.errors import InputError, quoted
from tallytree.io.reading import OfferedReading


def contest_of(refusal: InputError) -> str | None:
    """The question whose count was refused, or None where the fault lies with the whole file."""
    question = refusal.reading.plan.get("question") if refusal.reading else None
    return str(question) if refusal.cause.startswith(f"in the question {quoted(question)}") else None


@contextmanager
def readings_per_question(given: Sequence[str]) -> Iterator[None]:
    """Makes each reading of one contest a value for `per_question`, which keeps the `given` settings."""

    def of_one(question: str, offered: OfferedReading) -> OfferedReading:
        settings = parse_per_question(given)
        # It goes last, since a part of the question's name may stand for the same contest.
        settings[question] = settings.pop(question, {}) | offered.options
        text = f"In the question {quoted(question)} only: {offered.text}"
        options = {"per_question": written_per_question(settings)}
        return offered.model_copy(update={"text": text, "options": options})

    try:
        yield
    except InputError as refusal:
        if question := contest_of(refusal):
            refusal.readings = [of_one(question, offered) for offered in refusal.readings]
        raise

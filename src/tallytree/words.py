"""Numbers and users' texts as a terminal, a report or a picture shows them."""

import re
from decimal import Decimal

# They would break a line, turn its direction or command a terminal. XML allows most of them nowhere.
CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]"


def plain(text: object, controls: str = CONTROLS) -> str:
    """The text with its control characters as escapes, such as \\x07."""
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], str(text))


def in_full(number: float | Decimal) -> str:
    """With all its digits and no exponent."""
    return f"{Decimal(str(number)):,f}".removesuffix(".0")


def in_brief(number: float) -> str:
    """As the web page has it: a whole number in full, and another to six digits or two decimals."""
    if isinstance(number, int):
        return f"{number:,}"
    if number and not 1e-6 <= abs(number) < 1e21:
        return f"{number:.4g}"
    return in_full(float(f"{number:.6g}") if abs(number) < 1e4 else round(number, 2))


def counted(number: float, one: str, many: str = "") -> str:
    return f"{in_full(number)} {one if number == 1 else many or one + 's'}"

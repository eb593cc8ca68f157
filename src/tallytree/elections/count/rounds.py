"""The rounds of a count as a table, with a row for each candidate and a column for each round."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from tallytree.elections.report import ElectionReport, Round
from tallytree.elections.wording import Explanation, Flagged, Shown

_LAST_ROUNDS_SHOWN = 60


def figure(votes: float, decimals: int) -> str:
    """Votes to so many decimals, or with none if they are whole."""
    whole, _, rest = f"{votes:z,.{decimals}f}".partition(".")
    return f"{whole}.{rest}" if rest.strip("0") else whole


def in_order(report: ElectionReport, rounds: Sequence[Round]) -> list[str]:
    """Those who stand in the first of these rounds: by their places, and then by how long they lasted."""
    tiers = report.tier_by_name()
    last: dict[str, tuple[int, float, str]] = {}
    for each in rounds:
        last |= {name: (-each.number, -votes, name) for name, votes in each.votes.items()}
    return sorted(rounds[0].votes, key=lambda name: (tiers[name], last[name]))


def shown_rounds(report: ElectionReport) -> list[Round]:
    return (report.rounds or [])[-_LAST_ROUNDS_SHOWN:]


def gains_between(before: Round, each: Round, decimals: int) -> dict[str, float]:
    return {name: round(each.votes.get(name, 0) - votes, decimals) for name, votes in before.votes.items()}


def changes(rounds: Sequence[Round], decimals: int) -> Iterator[tuple[Round, dict[str, float], float]]:
    """Each round with what the candidates and the exhausted gained. Earlier releases stored no transfers."""
    for before, each in zip([*rounds[:1], *rounds], rounds, strict=False):
        lost = Decimal(str(each.exhausted)) - Decimal(str(before.exhausted))
        yield each, gains_between(before, each, decimals) | each.transfers, float(lost)


def rounds_table(
    report: ElectionReport, shown: Shown, decimals: int, exhausted: str, notes: Sequence[str]
) -> Explanation:
    """`exhausted` is the method's word for the votes that no candidate holds."""
    rounds = shown_rounds(report)
    columns = list(changes(report.rounds or [], decimals))[-len(rounds) :]

    def signed(gain: float) -> str:
        size = figure(abs(gain), decimals)
        return "" if size == "0" else f"+{size}" if gain > 0 else f"−{size}"

    def cell(name: str, each: Round, gains: dict[str, float]) -> str | Flagged:
        if name not in each.votes:
            return Flagged("", "", change) if (change := signed(gains.get(name, 0))) else ""
        return Flagged(each.fate_of(name), figure(each.votes[name], decimals), signed(gains.get(name, 0)))

    rows: list[list[str | Flagged]] = [
        [shown(name), *(cell(name, each, gains) for each, gains, _ in columns)]
        for name in in_order(report, rounds)
    ]
    rows.append(
        [
            exhausted,
            *(Flagged("", figure(each.exhausted, decimals), signed(gain)) for each, _, gain in columns),
        ]
    )
    if rounds[0].quota is not None:
        rows.append(["Quota", *(figure(each.quota or 0, decimals) for each in rounds)])
    if rounds[0].number > 1:
        notes = [*notes, f"The chart and the table have only the last {len(rounds)} rounds."]
    headings = ["Round", *(str(each.number) for each in rounds)]
    return Explanation("The rounds", headings, rows, range(1, len(headings)), notes, by_rounds=True)


def parts_of(explanation: Explanation, width: int, flags_beside: bool = False) -> list[Explanation]:
    """A table of rounds as several, whose figures take `width` letters at most. Empty rows are left out."""
    if not explanation.by_rounds:
        return [explanation]
    cells = [
        Flagged("", cell) if isinstance(cell, str) else cell for row in explanation.rows for cell in row[1:]
    ]
    widest = max(len(line) for cell in cells for line in (*cell, str(cell) * flags_beside))
    rounds, most = len(explanation.headings) - 1, max(width // (widest + 3), 1)
    each = -(-rounds // -(-rounds // most))  # so that the parts are about as wide
    parts = []
    for start in range(1, rounds + 1, each):
        own = slice(start, start + each)
        rows = [[row[0], *row[own]] for row in explanation.rows if any(row[own])]
        parts.append(
            explanation._replace(headings=[explanation.headings[0], *explanation.headings[own]], rows=rows)
        )
    return parts

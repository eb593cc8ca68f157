"""A count by transferable votes in words: who is elected or excluded in each round, and why."""

from collections.abc import Callable, Iterator
from functools import partial

from tallytree.elections.count.rounds import figure, rounds_table
from tallytree.elections.count.tally import Tally
from tallytree.elections.report import ElectionReport, Round
from tallytree.elections.wording import Explanation, Shown, named

_DECIMALS_SHOWN = 5
_MOST_NAMED = 12


def figures_of(report: ElectionReport) -> Callable[[float], str]:
    return partial(figure, decimals=_DECIMALS_SHOWN + report.count_decimals)


def explanation(
    report: ElectionReport, shown: Shown, notes: list[str], surplus: Callable[[Round], str]
) -> Explanation:
    """`surplus` words the transfer that follows a round."""
    rounds, votes = report.rounds or [], figures_of(report)
    if blank := rounds[0].exhausted:
        notes = [
            *notes,
            f"The non-transferable include {votes(blank)} with no first preference, which are not valid.",
        ]
    story = [" ".join(_sentences(each, report, shown, surplus)) for each in rounds]
    table = rounds_table(report, shown, _DECIMALS_SHOWN + report.count_decimals, "Non-transferable", notes)
    return table._replace(story=story)


def reason(tally: Tally, report: ElectionReport, upper: str, lower: str, shown: Shown) -> str:
    return " ".join(_fate(name, report, shown) for name in (upper, lower))


def _fate(name: str, report: ElectionReport, shown: Shown) -> str:
    rounds, votes = report.rounds or [], figures_of(report)
    for each in rounds:
        if name in (*each.elected, *each.eliminated):
            fate = "elected" if name in each.elected else "excluded"
            own = votes(each.votes[name])
            return f"{shown(name)} was {fate} in round {each.number}, with {own} of the votes."
    last = rounds[-1]
    held = f"{shown(name)} had {votes(last.votes[name])} of the votes"
    if not last.tied:
        return f"{held} when the last seat was filled."
    if name in (report.undecided or ()):
        return f"{held} in round {last.number}, and whether that leads to a seat depends on a lot."
    seat = "a seat" if name in (report.elected or ()) else "no seat"
    return f"{held} in round {last.number}, and takes {seat} however the lot falls."


def _sentences(
    each: Round, report: ElectionReport, shown: Shown, surplus: Callable[[Round], str]
) -> Iterator[str]:
    votes, quota = figures_of(report), each.quota or 0

    def names(group: list[str], one: str, many: str) -> str:
        return f"{named(group, _MOST_NAMED, shown)} {one if len(group) == 1 else many}"

    if reached := [name for name in each.elected if each.votes[name] >= quota]:
        yield f"{names(reached, 'is', 'are')} elected, having reached the quota of {votes(quota)}."
    if rest := [name for name in each.elected if name not in reached]:
        yield f"{names(rest, 'is', 'are')} elected without the quota: no more are left than seats."
    if tie := each.settled_tie:
        how = {
            "earlier_round": f"Their votes in round {tie.round} settle it.",
            "draw": "They were level in every round, so the draw settles it.",
            "either_way": "No seat depends on the lot that the rules call for, so the names’ order is used.",
        }
        place = "the fewest votes" if each.eliminated else "the largest surplus"
        yield f"{names(tie.candidates, 'ties', 'tie')} for {place}. {how[tie.by]}"
    if each.surplus_of:
        yield surplus(each)
    if each.eliminated:
        fewest = votes(each.votes[each.eliminated[0]])
        together = " each, and even together could not catch the next" * (len(each.eliminated) > 1)
        yield f"{names(each.eliminated, 'is', 'are')} excluded, with the fewest votes: {fewest}{together}."
    if each.tied:
        place = "the largest surplus" if each.votes[each.tied[0]] > quota else "the fewest votes"
        yield (
            f"{names(each.tied, 'ties', 'tie')} for {place}, and no earlier round parts them. "
            "The rules call for a lot, so the count stops here."
        )

"""Debian's procedure (constitution, A.5): options that fail against the default are dropped first."""

from fractions import Fraction

from tallytree.elections.candidates import position_of
from tallytree.elections.count.tally import Tally
from tallytree.elections.options import Rules, parse_supermajority
from tallytree.elections.report import Dropped
from tallytree.elections.wording import score
from tallytree.errors import InputError, quoted


def default_position(tally: Tally, rules: Rules) -> int | None:
    if rules.default_option is None:
        return None
    return _standing(rules.default_option, tally, rules, "default_option")


def dropped_options(tally: Tally, rules: Rules) -> list[Dropped]:
    default = default_position(tally, rules)
    if default is None:
        return []
    required = _supermajorities(tally, rules, default)
    over_options, over_default = tally.head_to_head(default)
    dropped = []
    for position, (votes, against) in enumerate(
        zip(over_default.tolist(), over_options.tolist(), strict=True)
    ):
        written, ratio = required.get(position, ("1:1", Fraction(1)))
        if position == default:
            continue
        if rules.quorum is not None and Fraction(votes, 10**tally.decimals) < Fraction(str(rules.quorum)):
            rule, cause = "quorum", f"short of the quorum of {rules.quorum:,.15g}"
        elif votes <= against:
            rule, cause = "majority", "which is no majority"
        elif votes < ratio * against:
            rule, cause = "supermajority", f"short of the supermajority of {written}"
        else:
            continue
        votes, against = tally.votes(votes), tally.votes(against)
        reason = f"{score(votes, against)} against the default option, {cause}"
        name = tally.candidates[position]
        dropped.append(Dropped(candidate=name, rule=rule, votes=votes, against=against, reason=reason))
    return dropped


def _supermajorities(tally: Tally, rules: Rules, default: int) -> dict[int, tuple[str, Fraction]]:
    required: dict[int, tuple[str, Fraction]] = {}
    for name, written, ratio in map(parse_supermajority, rules.supermajority):
        position = _standing(name, tally, rules, "supermajority")
        if position == default:
            raise InputError("the default option cannot need a supermajority", option="supermajority")
        if required.setdefault(position, (written, ratio))[1] != ratio:
            raise InputError(f"supermajority gives {quoted(name)} two ratios", option="supermajority")
    return required


def _standing(name: str, tally: Tally, rules: Rules, option: str) -> int:
    if name in rules.exclude:
        raise InputError(
            f"{quoted(name)} is withdrawn or excluded", option=option, remedy=f"correct {option}"
        )
    return position_of(name, tally.candidates, option)

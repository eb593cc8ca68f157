"""The lists in the report of an election that is too large to name everyone."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from tallytree.elections import report
from tallytree.elections.count.outcome import Outcome
from tallytree.elections.count.sparse import obstacles
from tallytree.elections.count.tally import Tally
from tallytree.elections.options import Rules

_LISTS = ("winners", "elected", "undecided", "smith_set", "schwartz_set")


def is_cut(tally: Tally, rules: Rules) -> bool:
    """Only a sparse count is. Any other keeps far more than a name for each candidate."""
    return tally.size > report.WHOLLY_LISTED and tally.is_sparse and not dict(obstacles(tally, rules))


def top_of(tally: Tally, outcome: Outcome) -> dict[str, Any]:
    """The report's `ranking`, `scores` and `ties_broken`, with `omitted`."""
    tiers, most = outcome.tiers, report.MOST_LISTED
    best = np.flatnonzero(tiers <= np.searchsorted(np.cumsum(np.bincount(tiers)), most))
    best = best[np.argsort(tiers[best], kind="stable")[:most]]
    tier_of = dict(zip(tally.names(best), tiers[best].tolist(), strict=True))
    scores = (
        None if outcome.scores is None else dict(zip(tier_of, outcome.scores[best].tolist(), strict=True))
    )
    omitted = dict.fromkeys(["ranking", *["scores"] * bool(scores)], tally.size - len(best))
    ties, room = [], most
    for tie in outcome.ties_broken[:most]:
        ties += [tie[:room]] if room > 1 else []
        room -= len(tie)
    if untold := sum(map(len, outcome.ties_broken)) - sum(map(len, ties)):
        omitted["ties_broken"] = untold
    ranking = [list(names) for _, names in groupby(tier_of, tier_of.__getitem__)]
    return {"ranking": ranking, "scores": scores, "ties_broken": ties, "omitted": omitted}


def shortened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A model's fields, with each long list of names cut, also in the other rules and methods."""
    most = report.MOST_LISTED
    long = {name: fields[name] for name in _LISTS if len(fields.get(name) or ()) > most}
    cut = {**fields, **{name: names[:most] for name, names in long.items()}}
    cut["omitted"] = fields["omitted"] | {name: len(names) - most for name, names in long.items()}
    for name in ("alternatives", "other_methods"):
        if fields.get(name):
            cut[name] = [other.model_copy(update=shortened(dict(other))) for other in fields[name]]
    return cut

"""Compares Scottish and Meek STV, round by round, with two other programs and with declared results.

    python benchmarks/transfer_agreement.py [--droop DIR] [--securepoll DIR] [--wards DIR DIR]

Each DIR is a checkout from github.com:

--droop       jklundell/droop, for its recorded Scottish and Meek counts.
--securepoll  wikimedia/mediawiki-extensions-SecurePoll, for its fixtures of Meek counts.
--wards       mggg/scot-elex for the ballots, and gerrymulvenna/council17 for the declared stages.

A file that differs for no known cause is named, and the exit status is then 1.
"""

import argparse
import json
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import tallytree as tt

Stages = list[list[float]]
Verdicts = Iterator[tuple[str, str]]


def stages_of(result: tt.ElectionResult) -> Stages:
    return [[each.votes.get(name, 0) for name in result.candidates] for each in result.rounds or []]


def on_seats(result: tt.ElectionResult, elected: Collection[int]) -> str:
    names = {result.candidates[at] for at in elected}
    if not result.undecided:
        return "same seats" if names == set(result.winners) else "DIFFERENT seats"
    fits = set(result.elected or ()) <= names <= set(result.winners)
    return "a lot decides seats" if fits else "DIFFERENT seats"


def on_stages(
    result: tt.ElectionResult, theirs: Stages, margin: float = 0, stop: tuple[int, str] | None = None
) -> str:
    """Each program draws lots in its own way, so stages count up to the first lot, or up to `stop`."""
    ours, rounds = stages_of(result), result.rounds or []

    def agree(many: int | None) -> bool:
        own, other = np.array(ours[:many]), np.array(theirs[:many])
        return own.shape == other.shape and np.allclose(own, other, rtol=0, atol=margin)

    if agree(None):
        return "all stages the same"
    lots = [each for each in rounds if each.tied or (each.settled_tie and not each.settled_tie.round)]
    stops = [(each.number, "a lot") for each in lots] + ([stop] if stop else [])
    if stops and agree(min(stops)[0]):
        return f"stages the same up to {min(stops)[1]}"
    return "DIFFERENT stages"


def droop_counts(checkout: Path, rules: str) -> Iterator[tuple[Path, list[list[str]]]]:
    for dump in sorted(checkout.glob(f"test/ref/dump/**/*-{rules}.txt")):
        ballots = next(checkout.glob(f"test/blt/**/{dump.name.removesuffix(f'-{rules}.txt')}.blt"))
        yield ballots, [line.split("\t") for line in dump.read_text(encoding="utf-8").splitlines()]


def droop_elected(rows: list[list[str]]) -> list[int]:
    states = [state for title, state in zip(rows[0], rows[-1], strict=True) if title.endswith(".state")]
    return [at for at, state in enumerate(states) if state == "E"]


def scottish_beside_droop(checkout: Path) -> Verdicts:
    for path, rows in droop_counts(checkout, "scotland-fixed-p5-d5"):
        result = tt.rank(tt.read_ballots(path), "scottish_stv")
        theirs: Stages = []
        for before, row in pairwise(rows):
            votes = list(map(float, row[6::3])) if row[1] in ("begin", "transfer") else []
            # Droop also gives a stage to a surplus of nothing, which rule 48 does not.
            if votes and not (before[1] == "unpend" and votes == theirs[-1]):
                theirs.append(votes)
        yield path.name, f"{on_stages(result, theirs)}; {on_seats(result, droop_elected(rows))}"


def meek_beside_droop(checkout: Path) -> Verdicts:
    """Droop passes on each surplus in full before it excludes, so only the seats can be compared."""
    for path, rows in droop_counts(checkout, "meek-prf-o6-fixed-p9-d9"):
        result = tt.rank(tt.read_ballots(path), "meek_stv")
        seats = on_seats(result, droop_elected(rows))
        looked_back = any(each.settled_tie and each.settled_tie.round for each in result.rounds or [])
        if "DIFFERENT" in seats and looked_back:
            seats = "other seats, after Droop draws a lot for a tie that an earlier round settles"
        yield path.name, seats


def meek_beside_securepoll(checkout: Path) -> Verdicts:
    """Stages are the same if they are within a millionth of a vote."""
    for path in sorted(checkout.glob("tests/phpunit/unit/fixtures/*.json")):
        election, expected, *_ = json.loads(path.read_text(encoding="utf-8"))
        names, cast = list(election["candidates"]), election["rankedVotes"].values()
        ranks = np.full((len(cast), len(names)), np.nan)
        for row, ballot in zip(ranks, cast, strict=True):
            row[[names.index(str(name)) for name in ballot["rank"].values()]] = list(map(int, ballot["rank"]))
        ballots = tt.Ballots.from_ranks(ranks, names, [ballot["count"] for ballot in cast])
        result = tt.rank(ballots, "meek_stv", seats=election["seats"])
        decisive = [each for each in expected["rounds"] if each["elected"] or each["eliminated"]]
        theirs = [[float(each["rankings"][name]["total"]) for name in names] for each in decisive]
        last = (result.rounds or [])[-1]
        stop = next(((at, "an early exclusion") for at, each in enumerate(decisive) if is_early(each)), None)
        if any(len(set(ballot["rank"].values())) < len(ballot["rank"]) for ballot in cast):
            stop = stop or (last.number - 1, "a ballot that counts twice for one candidate")
        if any(last.votes[name] < (last.quota or 0) for name in last.elected):
            stop = stop or (last.number - 1, "where as many are left as seats")
        seats = on_seats(result, [names.index(str(name)) for name in expected["elected"]])
        if len(expected["elected"]) < election["seats"]:
            seats = "SecurePoll leaves a seat empty"
        yield path.name, f"{on_stages(result, theirs, 1e-6, stop)}; {seats}"


def is_early(stage: dict[str, Any]) -> bool:
    """Whether SecurePoll, which compares whole votes, excludes one whom the surplus could still lift."""
    votes = sorted(
        float(each["total"]) for name, each in stage["rankings"].items() if float(stage["keepFactors"][name])
    )
    surplus = float(stage["surplus"])
    return len(stage["eliminated"]) == 1 and surplus > 1e-6 and votes[0] + surplus >= votes[1]


def scottish_beside_declared(wards: Path, results: Path) -> Verdicts:
    """A ward is matched to its result by the first preferences, since the two spell names differently."""
    declared = {}
    for path in results.glob("*/SCO/*/*/ResultsJson.json"):
        rows = json.loads(path.read_bytes()).get("Constituency", {}).get("countGroup") or []
        if any(row["Total_Votes"] == "" for row in rows):
            continue
        by_candidate: dict[str, list[dict[str, Any]]] = {}
        for row in sorted(rows, key=lambda row: int(row["Count_Number"])):
            by_candidate.setdefault(row["Candidate_Id"], []).append(row)
        records = sorted(
            ([float(row["Total_Votes"]) for row in own], any(row["Status"] == "Elected" for row in own))
            for own in by_candidate.values()
        )
        declared[tuple(votes[0] for votes, _ in records)] = records
    for path in sorted(wards.glob("*_cands/*.csv")):
        result = tt.rank(tt.read_ballots(path), "scottish_stv")
        ours = list(zip(*stages_of(result), strict=True))
        order = sorted(range(len(ours)), key=ours.__getitem__)
        if not (found := declared.get(tuple(ours[at][0] for at in order))):
            yield path.name, f"no declared result; {'a lot decides seats' if result.undecided else 'no lot'}"
            continue
        own = dict(zip(order, found, strict=True))
        theirs = list(map(list, zip(*(own[at][0] for at in sorted(own)), strict=False)))
        seats = on_seats(result, [at for at in own if own[at][1]])
        yield path.name, f"{on_transcribed(result, theirs)}; {seats}"


def on_transcribed(result: tt.ElectionResult, theirs: Stages) -> str:
    if "DIFFERENT" not in (said := on_stages(result, theirs)) or len(theirs) != len(result.rounds or []):
        return said
    ours, declared = np.array(stages_of(result)), np.array(theirs)
    is_rounded = (declared == declared.round(2)) & (abs(ours - declared) <= 0.005001)
    is_cut = (declared == declared.round(4)) & (abs(ours - declared) < 0.0001)
    differs = (ours != declared) & ~is_rounded & ~is_cut
    if not differs.any():
        return "all stages the same, where some have fewer decimals"
    return "one figure differs, and later stages agree" if differs[:-1].sum() == differs.sum() == 1 else said


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, folders in {"--droop": 1, "--securepoll": 1, "--wards": 2}.items():
        parser.add_argument(name, type=Path, nargs=folders)
    given, differs = parser.parse_args(), False
    comparisons: list[tuple[Any, list[Path] | None]] = [
        (scottish_beside_droop, given.droop),
        (meek_beside_droop, given.droop),
        (meek_beside_securepoll, given.securepoll),
        (scottish_beside_declared, given.wards),
    ]
    for compare, checkouts in comparisons:
        verdicts = dict(compare(*checkouts)) if checkouts else {}
        for said, files in Counter(verdicts.values()).most_common():
            named = [name for name in verdicts if verdicts[name] == said and "DIFFERENT" in said]
            print(f"{compare.__name__:26}{files:4}  {said}", *named, flush=True)
            differs = differs or bool(named)
    return int(differs)


if __name__ == "__main__":
    raise SystemExit(main())

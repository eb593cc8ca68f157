"""A counted meeting as one file, which a job keeps: a line of JSON, and then arrays.

The arrays are used where they are mapped, so opening the file and reading a page cost little at any size.
"""

import json
import mmap
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tallytree.elections.ballots import Ballots
from tallytree.elections.contests import Contests
from tallytree.elections.fingerprint import Fingerprint
from tallytree.elections.meeting_options import MeetingRules
from tallytree.elections.meetings.agenda import Agenda
from tallytree.elections.meetings.finished import FinishedMeeting
from tallytree.elections.origin import Origin
from tallytree.io.reading import Reading
from tallytree.io.tables.table import strings_of
from tallytree.kernels.backend import Ran
from tallytree.kernels.contests.batch import Standings
from tallytree.kernels.schulze.marks import Marks
from tallytree.stored_format import FORMAT_VERSION, NotWhole, check_format

Arrays = dict[str, NDArray[Any]]

_ALIGNMENT = 64
_OF_CONTESTS = ("first_candidates", "first_ballots")


def write_meeting(meeting: FinishedMeeting, file: IO[bytes]) -> None:
    agenda, together = meeting.agenda, meeting.agenda.together
    reports = [meeting.contest_report(contest).model_dump_json() for contest in meeting.alone]
    arrays = _of_texts("questions", agenda.questions) | _of_texts("reports", reports)
    arrays["alone"] = np.array(list(meeting.alone), np.int64)
    for contest, ballots in agenda.apart.items():
        arrays |= _of_ballots(f"{contest}.", ballots.candidates, ballots.marks)
    if together:
        names = together.names if together.candidates is None else together.names.take(together.candidates)
        arrays |= _of_ballots("", names, together.marks)
        arrays |= {name: getattr(together, name) for name in _OF_CONTESTS}
    arrays |= meeting.standings._asdict() if meeting.standings else {}
    head = {
        "version": FORMAT_VERSION,
        "options": agenda.options.model_dump(mode="json", exclude_unset=True),
        "filename": agenda.origin.filename,
        "own_options": list(agenda.own_options.items()),
        "together": together and _facts(together),
        "apart": [(contest, _facts(ballots), ballots.withdrawn) for contest, ballots in agenda.apart.items()],
        "ran": asdict(meeting.ran),
        "timings": meeting.timings,
        "arrays": {name: (array.dtype.str, len(array)) for name, array in arrays.items()},
    }
    line = json.dumps(head).encode()
    file.write(line + b" " * (~len(line) % _ALIGNMENT) + b"\n")
    for array in arrays.values():
        file.write(np.ascontiguousarray(array).data)
        file.write(bytes(-array.nbytes % _ALIGNMENT))


def open_meeting(path: Path, sha256: Fingerprint | None = None) -> FinishedMeeting:
    """`sha256` gives that of the upload, if a report asks for it."""
    head, arrays = _mapped(path)
    questions = _texts("questions", arrays).to_pylist()
    origin, together = Origin(head["filename"], fingerprint=sha256), None
    if head["together"]:
        names, firsts = _texts("names", arrays), [arrays[name] for name in _OF_CONTESTS]
        marks, facts = _marks("", arrays), _from_facts(head["together"])
        together = Contests(questions, names, None, firsts[0], firsts[1], marks, **facts, origin=origin)
    apart = {
        contest: Ballots(
            tuple(_texts(f"{contest}.names", arrays).to_pylist()),
            Marks._make(map(np.array, _marks(f"{contest}.", arrays))),
            withdrawn=tuple(withdrawn),
            origin=origin._replace(question=questions[contest], questions=tuple(questions)),
            **_from_facts(facts),
        )
        for contest, facts, withdrawn in head["apart"]
    }
    options = MeetingRules.parse(head["options"])
    agenda = Agenda(options, questions, origin, together, apart, dict(head["own_options"]))
    reports = _texts("reports", arrays)
    alone = {
        contest: partial(lambda at: reports[at].as_py(), at)
        for at, contest in enumerate(arrays["alone"].tolist())
    }
    standings = Standings._make(map(arrays.get, Standings._fields)) if "tiers" in arrays else None
    return FinishedMeeting(agenda, alone, standings, Ran(**head["ran"]), head["timings"])


def _mapped(path: Path) -> tuple[dict[str, Any], Arrays]:
    with path.open("rb") as file:
        if not (line := file.readline()).endswith(b"\n"):
            raise NotWhole("meeting")
        head = json.loads(line)
        check_format(head["version"])
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    arrays, start = {}, len(line)
    for name, (kind, size) in head["arrays"].items():
        num_bytes = np.dtype(kind).itemsize * size
        if (stop := start + num_bytes + -num_bytes % _ALIGNMENT) > len(mapped):
            raise NotWhole("meeting")
        arrays[name], start = np.frombuffer(mapped, kind, size, start), stop
    return head, arrays


def _facts(election: Ballots | Contests) -> dict[str, Any]:
    reading = election.reading and election.reading.model_dump(mode="json")
    facts = {"unranked": election.unranked, "reading": reading, "warnings": election.warnings}
    return facts | {"decimals": election.decimals}


def _from_facts(facts: dict[str, Any]) -> dict[str, Any]:
    reading = facts["reading"] and Reading.model_validate(facts["reading"])
    return facts | {"reading": reading, "warnings": tuple(facts["warnings"])}


def _of_ballots(prefix: str, names: Sequence[str] | pa.Array, marks: Marks) -> Arrays:
    return _of_texts(f"{prefix}names", names) | {prefix + name: own for name, own in marks._asdict().items()}


def _marks(prefix: str, arrays: Arrays) -> Marks:
    return Marks._make(arrays[prefix + name] for name in Marks._fields)


def _of_texts(name: str, texts: Sequence[str] | pa.Array) -> Arrays:
    strings = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    _, offsets, characters = strings.buffers()
    ends = np.frombuffer(offsets, np.int64, len(strings) + 1)
    return {f"{name}.offsets": ends, name: np.frombuffer(characters, np.uint8, ends[-1])}


def _texts(name: str, arrays: Arrays) -> pa.LargeStringArray:
    return strings_of(arrays[f"{name}.offsets"], arrays[name])

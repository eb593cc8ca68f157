"""The formats of one kind of file, and the choice among them."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from importlib import import_module
from typing import Generic, TypeVar

from tallytree.errors import InputError, LimitError, quoted
from tallytree.io.foreign import refuse_foreign
from tallytree.io.reading import Example
from tallytree.io.sniff.decision import Proposal, Question
from tallytree.io.sniff.trial import Trials
from tallytree.io.source import Source
from tallytree.limits import MIB
from tallytree.options import FileOptions

Content = TypeVar("Content")
Given = TypeVar("Given", bound=FileOptions)

_FIRST_LINE_OF_A_FRAME = 2  # below the names of its columns
_MOST_BYTES_TRIED = 4 * MIB  # of a file that is no table, and so has no first rows to try
_TABLES = ("table", "points", "matrix")


class Match(IntEnum):
    """How surely a file is in a format. The surest wins, and a tie is refused."""

    NO = 0
    LAST_RESORT = 1  # nothing speaks against it, and its reader gives the best error
    FITS = 2  # the content has the format's shape
    SUFFIX = 3  # the name ends in a suffix that only this format uses
    KEYWORD = 4  # the content names the format


@dataclass(frozen=True)
class Format(Generic[Content, Given]):
    name: str
    recognise: Callable[[Source, Given], Match]
    read: Callable[[Source, Given], Content]
    binary: bool = False  # asked before the bytes are decoded as text
    aliases: tuple[str, ...] = ()
    magic: tuple[bytes, ...] = ()  # how the binary forms of a text format start
    private: bool = False  # it names people, whom another format's reader would take for data

    def is_a_guess(self, source: Source, options: Given) -> bool:
        """Whether only the shape of its text speaks for this format."""
        structured = self.binary or self.private or source.head.lstrip().startswith(("{", "[", "<"))
        return not structured and self.recognise(source, options) == Match.FITS


def known_by(keyword: Callable[[str], object], *suffixes: str) -> Callable[[Source, FileOptions], Match]:
    """Recognises a format by what `keyword` finds at the start of the text, or else by the file's name."""

    def recognise(source: Source, options: FileOptions) -> Match:
        if keyword(source.head):
            return Match.KEYWORD
        return Match.SUFFIX if source.suffix in suffixes else Match.NO

    return recognise


class Registry(Generic[Content, Given]):
    """Every module of `package` is imported on first use, and registers its format."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._formats: dict[str, Format[Content, Given]] = {}
        self._loaded = False

    def register(self, format: Format[Content, Given]) -> None:
        self._formats[format.name] = format

    def formats(self) -> list[Format[Content, Given]]:
        if not self._loaded:
            for module in pkgutil.iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
            self._loaded = True
        return [self._formats[name] for name in sorted(self._formats)]

    def read(self, source: Source, options: Given) -> Content:
        """The file's content. `source.findings` says how it was read, and so does a refusal."""
        findings = source.findings
        try:
            content = self._read(source, options)
            if options.strict and findings.assumptions:
                assumed = findings.assumptions[0]
                cause = f"strict allows no assumption, and this file needs one: {assumed.text}"
                raise InputError(cause, option=assumed.option, choices=assumed.choices)
        except InputError as first:
            refusal = self._with_readings(first, source, options)
            refusal.reading = findings.reading() if findings.format else None
            if source.is_frame and refusal.line:
                refusal.cause = f"row {max(refusal.line - _FIRST_LINE_OF_A_FRAME, 0)}: {refusal.cause}"
                refusal.line = None
            raise refusal from None
        return content

    def _with_readings(self, refusal: InputError, source: Source, options: Given) -> InputError:
        """Where no answer to a question lets the file be read, the refusal is the likeliest one's fault."""
        findings = source.findings

        def attempt(proposal: Proposal) -> list[Example]:
            if (
                len(source.data) > _MOST_BYTES_TRIED
                and proposal.options.get("format", findings.format) not in _TABLES
            ):
                return []
            own = options.parse({**options.model_dump(exclude_unset=True), **proposal.options})
            self._read(trial := source.for_trial(own, findings.anonymous or proposal.private), own)
            return list(trial.findings.view.examples)

        trials = Trials(attempt, type(options))
        refusal.readings = trials.readings(trials.proposals_in(refusal))
        if not refusal.readings and isinstance(refusal, Question) and trials.vetoes:
            refusal = trials.vetoes[0]
        guessed = (
            findings.format
            and findings.encoding
            and not options.format
            and not isinstance(refusal, LimitError)
        )
        if not refusal.readings and guessed and self._named(findings.format).is_a_guess(source, options):
            refusal.readings = trials.readings([Proposal({"format": "table"}, "The file is a table.")])
        return refusal

    def _read(self, source: Source, options: Given) -> Content:
        binary = (f for f in self.formats() if f.binary and f.recognise(source, options) == Match.KEYWORD)
        chosen = self._named(options.format) if options.format else next(binary, None)
        if not (chosen and chosen.binary):
            refuse_foreign(source.data)
        chosen = chosen or self._recognised(source, options)
        is_text = not (chosen.binary or any(source.starts_with(*format.magic) for format in self.formats()))
        if options.format and is_text:
            for other in self.formats():
                if other.private and other != chosen and other.recognise(source, options) == Match.KEYWORD:
                    raise self._refusal(f"this file is not in the format {chosen.name}", [other])
        source.findings.format = chosen.name
        return chosen.read(source, options)

    def _named(self, name: str) -> Format[Content, Given]:
        for format in self.formats():
            if name.lower() in (format.name, *format.aliases):
                return format
        raise self._refusal(f"there is no format {quoted(name)}", self.formats())

    def _recognised(self, source: Source, options: Given) -> Format[Content, Given]:
        for format in self.formats():
            if source.starts_with(*format.magic):
                return format
        for binary in (True, False):
            matches = [(f.recognise(source, options), f) for f in self.formats() if f.binary == binary]
            best = max((match for match, _ in matches), default=Match.NO)
            surest = [format for match, format in matches if match == best != Match.NO]
            if len(surest) > 1:
                raise self._refusal("the file can be read in more than one way", surest)
            if surest:
                return surest[0]
        raise self._refusal("the file's format is not recognised", self.formats())

    def _refusal(self, cause: str, formats: list[Format[Content, Given]]) -> InputError:
        names = [format.name for format in formats]
        return InputError(cause, None, "format", names, f"set format to one of: {', '.join(names)}")

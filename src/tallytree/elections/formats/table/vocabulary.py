"""What the words in a ballot table's headers and cells mean."""

import re
from typing import Literal

from tallytree.io.body import folded, words_of
from tallytree.io.numbers import is_number

ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    *("eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"),
    *("eighteenth", "nineteenth", "twentieth"),
)
NO_OPINION = "no opinion"
NO_MARKS = (
    "",
    "undervote",
    "overvote",
    "under vote",
    "over vote",
    "skipped",
    "-",
    "–",
    "—",
    "n/a",
    "(blank)",
)
# These are no rank, but each could be a candidate's name.
FILLERS = (
    *("na", "nan", "null", "none", "blank", "abstain", "unranked", "not ranked", "no preference"),
    *("no vote", "no selection", "no choice", "no ranking", "no answer", "under", "over"),
    *("spoiled", "spoilt", "invalid", "informal"),
)

_PLACE = (
    "rank|ranking|choice|pref|preference|place|pick|position|priority|vote|wahl|choix|platz|rang|keuze|"
    "plaats|opción|lugar|preferencia|opção|escolha|scelta|posto|wybór|miejsce|место|выбор"
)
_ENDING = r"er|ère|ème|re|\.?[eoa]|[.°]"  # of an ordinal; alone, as in "1a", it may be a name
# A rank in words, such as "1st", "2e choix", "第1希望" or "1 (best)". Arrow and `re` both read this.
WORDED_RANK = (
    rf"^(?:(?:{_PLACE}|no\.?) ?#?|#|第)?[0-9]{{1,6}}"
    rf"(?:st|nd|rd|th|er|ème|[.°位]|希望|순위|(?:st|nd|rd|th|{_ENDING})? (?:{_PLACE}))?"
    r"(?: ?\([^0-9]*\)| [-–=:] [^0-9]*)?$"
)
# Where the user says that cells are ranks, any words may follow the number.
ANY_WORDED_RANK = r"^[0-9]{1,3}[^0-9@]*$"
SPELLED_RANK = rf"^(?P<word>{'|'.join(ORDINALS)})(?: (?:{_PLACE}))?(?: ?\([^0-9]*\))?$"
END_OF_A_SCALE = r"^(?:most|least)[ -](?:preferred|favou?rite|favou?red|important|liked|wanted|desired)$"
_RANK = re.compile(f"{WORDED_RANK}|{SPELLED_RANK}")

# Headers that are never a candidate's, whatever the column holds.
_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid|precinct|timestamp|respondent)|(precinct|cast vote record|unnamed)( .*)?|#"
    r"|(voter|ballot|respondent|member|membership|student|response|row|record|batch|serial|cvr|tabulator)"
    r" (no|nr|num|number|#|code|style|type|name|key|token)|voter|ballot|tabulator"
    r"|(voter|ballot|user|record)id|duration in seconds"
    r"|location (latitude|longitude)|(start|end|recorded) date|ip address"
)
# Headers that are about the voter, unless the column holds ranks: people also vote on "Email" or "Phone".
_PERSONAL = re.compile(
    r"((what is|what s|enter|please enter) )?(your .*name|your e ?mail.*|who are you)"
    r"|((first|last|full|user|voter s?|member|nick|display|recipient \w+) ?)?name"
    r"|(your )?first (and )?last name|name first (and )?last"
    r"|(.* )?(e ?mail|address|comments?|notes?|remarks?|feedback)|(start|completion|last modified) time"
    r"|surname|user|login|phone|date|time|submitted( .*)?|signature|member|judge|juror|reviewer|person|who"
    r"|participant|student|nom|nombre|nome"
)
# Headers that could be a candidate's or could describe the voter.
_TRAIT = re.compile(
    r"(.* )?age|ward|district|county|region|year|batch|index|row|group|table|class|grade|zip|postcode"
    r"|status|progress|finished|duration|round|team|member|judge|seat"
)
_AMOUNT = re.compile(r"n|no|nr|num|(.* )?number|number of .*|how many|tally|total|sum|(total )?score|shares")
_COUNT = re.compile(
    r"((vote|ballot|voter) )?(count|weight)s?|(((number|no|num|#) (of )?)|total )?(votes|voters|ballots)"
    r"|frequency|freq|multiplicity|quantity|qty|anzahl"
)
# The headers of a table with a row for each mark.
_CANDIDATE = re.compile(r"(candidate|option|alternative|item|model|nominee|proposal|entry)s?( name| id)?")
_RANK_HEADER = re.compile(r"(.* )?(rank|ranking|position|place|preference)|order|priority")
_SCORE_HEADER = re.compile(r"(.* )?(score|rating|points|stars)")
_ASKS_FOR_SCORES = re.compile(r"\b(rate|ratings?|scores?|points|stars)\b")
_TIME_OR_ADDRESS = re.compile(r"\S+@\S+\.\w+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]+\d\d?[:.]\d\d.*")
_BRACKETS = re.compile(r"(.*?)\s*[\[［]([^\[\]]+(?:\[[^\[\]]*\][^\[\]]*)*)[\]］]", re.DOTALL)
_NUMBERED_PLACES = [
    re.compile(r"\b(\d{1,6})(?:st|nd|rd|th)\b"),
    re.compile(rf"\b({'|'.join(ORDINALS)})\b(?! name)"),
    re.compile(rf"\b(?:{_PLACE}) (?:# |no |number )?(\d{{1,6}})\b"),
    re.compile(rf"(?:^|# )(\d{{1,6}})(?:(?:{_ENDING})? (?:{_PLACE})\b|$)"),
]
_NAMED_PLACES = [(re.compile(r"\brunner up\b"), 2), (re.compile(r"\b(winner|favou?rite|top|best)\b"), 1)]
_LONGEST_HEADER = 1000  # longer text is prose, and is not searched for a candidate


def is_rank(cell: str) -> bool:
    return is_number(cell) or bool(_RANK.match(folded(cell)))


def is_mark(cell: str) -> bool:
    return folded(cell) not in (*NO_MARKS, NO_OPINION)


def is_time_or_address(cell: str) -> bool:
    return len(cell) < _LONGEST_HEADER and bool(_TIME_OR_ADDRESS.fullmatch(cell))


def names_an_identifier(header: str) -> bool:
    return grid_of(header) is None and bool(_IDENTIFIER.fullmatch(words_of(header)))


def is_personal(header: str) -> bool:
    return grid_of(header) is None and bool(_PERSONAL.fullmatch(words_of(header)))


def may_describe_the_voter(header: str) -> bool:
    return header.endswith("?") or names_a_trait(header) or bool(_AMOUNT.fullmatch(words_of(header)))


def names_a_trait(header: str) -> bool:
    return bool(_TRAIT.fullmatch(words_of(header)))


def names_a_count(header: str) -> bool:
    return bool(_COUNT.fullmatch(words_of(header)))


def names_a_candidate(header: str) -> bool:
    return bool(_CANDIDATE.fullmatch(words_of(header)))


def names_a_mark(header: str) -> bool:
    return best_under(header) is not None or words_of(header) == "value"


def best_under(header: str) -> Literal["lowest", "highest"] | None:
    """Which number is best under a header such as "rank" or "score"."""
    words = words_of(header)
    return (
        "lowest" if _RANK_HEADER.fullmatch(words) else "highest" if _SCORE_HEADER.fullmatch(words) else None
    )


def asks_for_scores(header: str) -> bool:
    words = words_of(header)
    return bool(_ASKS_FOR_SCORES.search(words)) and not re.search(r"\b(rank|order|prefer)", words)


def speaks_of_voting(header: str) -> bool:
    return header.endswith(("?", ":")) or bool(re.search(rf"\b({_PLACE}|ballot)s?\b", words_of(header)))


def grid_of(header: str) -> tuple[str, str] | None:
    """The question and the row of a form's grid, from `Question [Row]`."""
    found = header.endswith(("]", "］")) and _BRACKETS.fullmatch(header[-_LONGEST_HEADER:])
    return (header[:-_LONGEST_HEADER] + found[1], found[2].strip()) if found else None


def place_of(header: str) -> tuple[int, str] | None:
    """The place that a header such as "2nd choice for chair" names, and the rest of its words."""
    words = words_of(header)
    for pattern in _NUMBERED_PLACES:
        if found := pattern.search(words):
            place = ORDINALS.index(found[1]) + 1 if found[1] in ORDINALS else int(found[1])
            rest = re.sub(rf"\b({_PLACE})\b|#", "", words[: found.start()] + words[found.end() :])
            return place, " ".join(rest.split())
    return next(
        ((place, pattern.sub("", words)) for pattern, place in _NAMED_PLACES if pattern.search(words)), None
    )

"""The English words that a ballot table's cells and headers are known by. For others there are options.

The patterns of cells are read by Arrow and by `re`, in lower case.
"""

import re

from tallytree.io.tables.table_body import words_of

_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    *("eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"),
    *("eighteenth", "nineteenth", "twentieth"),
)
_ORDINAL = "|".join(_ORDINALS)
_PLACE = "rank|ranking|choice|pref|preference|place|pick|position|priority|vote"
_LIKED = "preferred|favou?rite|favou?red|important|liked|wanted|desired"
_TOP, _BOTTOM = "most|best|top|favou?rite", "least|worst|bottom|last"
LAST = 1_000_000  # the last place, however many there are

NO_OPINION = "no opinion"
NO_MARK = r"^(?:[-–—]?|n/a|\(blank\)|[$<(\[]?(?:under ?vote|over ?vote|skipped)[>)\]]?)$"
OVERVOTED = r"^[$<(\[]?over(?: ?vote)?[>)\]]?$"
FILLER = (
    r"^\(?(?:na|nan|null|none|blank|abstain|unranked|not ranked|under|over|spoiled|spoilt|invalid|informal"
    r"|no (?:\w+ )?(?:preference|rank|vote|selection|choice|ranking|answer)(?: given| made)?)\)?$"
)
WORDED_RANK = (
    rf"^(?:(?:{_PLACE}|ranked|no\.?) ?#?|#)?[0-9]{{1,6}}(?:st|nd|rd|th)?(?: (?:{_PLACE}))?"
    r"(?: ?\([^0-9]*\)| [-–=:] [^0-9]*)?$"
)
SPELLED_RANK = (
    rf"^(?:{_ORDINAL}|last|(?:(?:{_ORDINAL})[ -](?:to[ -])?)?(?:(?:most|least)[ -](?:{_LIKED})|last)|"
    r"top choice)"
    rf"(?: (?:{_PLACE}))?(?: ?\([^0-9]*\))?$"
)
NUMBERED = r"^(?:[^0-9@]{0,12}[ #第])?[0-9]{1,3}[^0-9@]*$"
# What may follow a score: a percent sign, and its uncertainty.
AFTER_A_SCORE = r"([0-9]) ?%?(?: ?(?:±|\+/?-) ?[0-9.,]+ ?%?)?$"
TIE = r"^(?:tie|tied|draw|drawn|equal|both|neither)(?:$|[^a-z])|^1[/⁄]2 ?- ?1[/⁄]2$"
DRAW = r"[dtx=]|0?\.5|(½|1/2).*|draw|tie"  # among codes for who won
ADDRESS_WITHIN = r"\w@\w[-\w]*\.\w"
WRITE_IN = r"^(?:uwi|(?:undeclared |unresolved |unqualified )?write[ -]?ins?)$"

# Patterns that a whole header matches, as `words_of` gives it.
VOTER = (
    r"(voter|judge|juror|rater|reviewer|respondent|user|member|membership|student|participant|annotator)"
    r"( ?(id|name|no|nr|num|number|#|code|key|token))?|(.* )?e ?mail( address)?"
)
NUMBERED_VOTER = rf"({VOTER}) (\d+|\w)"
NAME = (
    r"((what is|what s|enter|please enter) )?your .*name|((first|last|full|user|nick|display|sur) ?)?name|who"
)
IDENTIFIER = (
    r"(.* )?(id|uuid|guid|precinct|timestamp)|(precinct|cast vote record|unnamed)( .*)?|#|no|nr|index"
    r"|(ballot|response|row|record|batch|serial|cvr|tabulator)( ?(no|nr|num|number|#|code|style|type))?"
)
TRAIT = (
    r"(.* )?(age|date|time|address|comments?|notes?|latitude|longitude|seconds|name)|ward|district|"
    r"county|region"
    r"|year|group|table|class|grade|zip|postcode|phone|status|progress|finished|duration|round|team|seat"
)
COUNT = (
    r"((vote|ballot|voter) )?counts?|((number|no|num|#) (of )?|total )?(votes|voters|ballots)|multiplicity"
)
WEIGHT = r"((vote|ballot|voter) )?weights?|freq(uency)?|quantity|qty|anzahl"
TALLY = "n|num|number|tally|total"
AMOUNT = rf"{TALLY}|number of .*|how many|sum|average|mean|(total )?score|shares"
SHARE = r"(.* )?(shares?|stake|fraction|ownership|entitlement|(voting )?power|percent(age)?)( .*)?"
SUMMARY = "(.* )?(overall|median|avg)( .*)?"
VERDICT = "(overall|total|final|average|mean|avg)( score)?|score|points|pts"
SIZE = r"(.* )?(params?|parameters|size|band|version|context|votes|n|std|ci)( .*)?"
TESTED = r"(model|system|method|algorithm|llm|classifier|solver|submission)s?( name| id)?"
CANDIDATE = r"(candidate|option|alternative|item|model|nominee|proposal|entry)s?( name| id)?"
CHOICE = r"(choice|system|method|algorithm|team|project|title|player|film)( name| id)?"
TASK = r"(ballot|response|benchmark|task|dataset|query|cvr)( ?(id|name|no|number))?"
RANK = r"(.* )?(rank|ranking|position|place|preference)|order|priority"
SCORE = r"(.* )?(score|rating|points|pts|stars)( given| assigned)?"
QUESTION = r"(contest|question|election)( id| name| title)?|(race|office|poll)( id| name| title)"
PERHAPS_QUESTION = "race|office|poll"
WINNER = r"(winner|winning|won|chosen)( name| id| model| team| player)?|result|outcome|preferred"
LOSER = r"(loser|losing|lost|rejected)( name| id| model| team| player)?"

# Patterns that a header or a cell holds somewhere.
OF_RANKS = re.compile(r"\b(rank|order|prefer|priorit)")
OF_SCORES = re.compile(
    r"\b(rate|ratings?|scores?|points?|pts|stars?|punkte?|puntos|punti|punten|sterne|notes?|grades?)\b"
)
_OF_COSTS = re.compile(
    r"\b(latency|errors?|err|costs?|price|loss|(run ?)?time|seconds|ms|memory|perplexity|ppl|penalty"
    r"|wer|cer|r?mse|mae|mape|fid|ece|rank)\b"
)
ORDINAL_RANK = re.compile(rf"\d+(st|nd|rd|th)\b|#\d|({_PLACE}|ranked) |\d+ ({_PLACE})|{SPELLED_RANK}")
OF_VOTING = re.compile(rf"\b({_PLACE}|ballot)s?\b")

_BRACKETS = re.compile(r"(.*?)\s*[\[［]([^\[\]]+(?:\[[^\[\]]*\][^\[\]]*)*)[\]］]", re.DOTALL)
_PLACES = [
    re.compile(rf"\b(?:(?:{_ORDINAL}|\d+(?:nd|rd|th)) (?:to )?)?(?:{_BOTTOM})\b(?! name)"),
    re.compile(r"\b\d{1,6}(?:st|nd|rd|th)\b"),
    re.compile(rf"\b(?:{_ORDINAL})\b(?! name)"),
    re.compile(rf"\b(?:{_PLACE}) (?:# |no |number )?\d{{1,6}}\b"),
    re.compile(rf"(?:^|# )\d{{1,6}}(?: (?:{_PLACE})\b|$)"),
    re.compile(rf"\b(?:runner up|winner|{_TOP})\b"),
]
_END = rf"(?:the |your )?(?:({_TOP})|{_BOTTOM})\b"
# Grades, best first. They only put the orders that a refusal offers in a likely sequence.
_GRADES = [
    *("excellent|outstanding|love|strongly (agree|support)", "very (good|satisfied|important)"),
    *(
        "good|like|agree|support|satisfied|important|yes|high|for",
        "fair|acceptable|ok|okay|average|neutral|maybe|medium",
    ),
    *("passable", "poor|insufficient|dislike|disagree|oppose|dissatisfied|no|low|against", "bad"),
    "very (poor|bad|dissatisfied)|terrible|hate|reject|strongly (disagree|oppose)",
]
_LONGEST_HEADER = 1000  # longer text is prose, and is not searched for a candidate


def says(header: str, *patterns: str) -> bool:
    return grid_of(header) is None and bool(re.fullmatch("|".join(patterns), words_of(header)))


def is_impersonal(header: str) -> bool:
    """Whether a header is known to be nobody's name."""
    known = VOTER, NAME, IDENTIFIER, TRAIT, COUNT, AMOUNT, SUMMARY, SIZE, CANDIDATE, CHOICE, RANK, SCORE
    return says(header, *known, NUMBERED_VOTER)


def is_cost(header: str) -> bool:
    return "↓" in header or bool(_OF_COSTS.search(words_of(header)))


def grade_of(word: str) -> int:
    return next(
        (at for at, grade in enumerate(_GRADES) if re.fullmatch(grade, word.lower())), len(_GRADES) // 2
    )


def rank_in(text: str) -> int:
    """The number of a rank in words, such as 2 for "second choice" and `LAST` - 1 for "second last"."""
    words, digits = re.sub(r"\(.*", "", text), re.search("[0-9]+", text)
    ordinal = re.search(_ORDINAL, words)
    place = (
        int(digits[0]) if digits else _ORDINALS.index(ordinal[0]) + 1 if ordinal else 1 + ("runner" in words)
    )
    from_the_end = re.search(rf"^(?:\w+[ -](?:to[ -])?)?(?:{_BOTTOM})\b", words) and not re.match(
        r"\d+ ", words
    )
    return LAST + 1 - place if from_the_end else place


def place_of(header: str) -> tuple[int, str] | None:
    """The place that a header such as "2nd choice for chair" names, and the rest of its words."""
    words = words_of(header)
    for found in filter(None, (pattern.search(words) for pattern in _PLACES)):
        rest = re.sub(rf"\b({_PLACE}|most|{_LIKED})\b|#", "", words[: found.start()] + words[found.end() :])
        return rank_in(found[0]), " ".join(rest.split())
    return None


def best_in_cell(cell: str) -> str | None:
    """Which numbers are best, where a cell says it as in "1 (least preferred)"."""
    return _end_named(re.match(rf"([0-9]{{1,3}})\W+{_END}", cell.lower()))


def best_in_header(header: str) -> str | None:
    """The same, where a question says it as in "5 = best"."""
    return _end_named(
        re.search(rf"\b([0-9]{{1,3}}) ?(?:= ?|\(|(?:is|being|for|as|means) ){_END}", header.lower())
    )


def _end_named(found: re.Match[str] | None) -> str | None:
    return found and ("lowest" if (int(found[1]) < 2) == bool(found[2]) else "highest")


def grid_of(header: str) -> tuple[str, str] | None:
    """The question and the row of a form's grid, from `Question [Row]`."""
    found = header.endswith(("]", "］")) and _BRACKETS.fullmatch(header[-_LONGEST_HEADER:])
    return (header[:-_LONGEST_HEADER] + found[1], found[2].strip()) if found else None

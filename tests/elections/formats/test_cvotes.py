import pytest

from tests.elections.formats.ballot_text import named, read, refusal

LIST = "#/Candidates: Ash; Birch; Cedar\n"
BALLOTS = "secret, 2 || Ash > Birch = Cedar ^2 * 3 # late\n/EMPTY_RANKING/ * 4\n"


def test_weights_count_only_where_they_are_allowed():
    tiers = [["Ash"], ["Birch", "Cedar"]]
    assert named(read(f"{LIST}#/weight allowed: TRUE\n{BALLOTS}")) == [(6, tiers), (4, [])]
    ballots = read(BALLOTS)
    assert named(ballots) == [(3, tiers), (4, [])]
    assert "Weight Allowed" in ballots.warnings[0]


@pytest.mark.parametrize(("value", "rule"), [("true", "last"), ("false", "ignored")])
def test_the_file_states_its_rule_for_the_unranked(value, rule):
    assert read(f"#/Implicit Ranking: {value}\nAsh > Birch").unranked == rule


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("secret || Ash > Brich", 'the nearest is "Birch"'),
        ("secret | Ash > Birch", "reserved"),
        ("Ash > Birch > Ash", "twice"),
        ("Ash * 8 ^7", "count"),
        ("Ash > /EMPTY_RANKING/", "not a declared"),
        ("#/Implicit Ranking: maybe", "true or false"),
        ("#/Implicit Ranking false", "colon"),
        ("#/Weights Allowed: true", "write weight allowed"),
        ("#/Candidates: Oak", "once"),
    ],
)
def test_refusals(line, cause):
    message = refusal(f"{LIST}{line}\nAsh")
    assert message.startswith("line 2: ") and cause in message and "secret" not in message


def test_both_words_for_a_blank_ballot():
    ballots = read("Ash > Elm\n/EMPTY/ * 2\nlate || /EMPTY_RANKING/\n")
    assert named(ballots) == [(1, [["Ash"], ["Elm"]]), (2, []), (1, [])]

"""Scottish ward results, and Clear Ballot's cast vote records."""

import pytest

import tallytree as tt
from tests.damage import read_or_refuse_when_damaged
from tests.elections.formats.ballot_text import named, read, refusal

WARD = (
    "3,1,\n5,1,\n4,2,3,\n3,3,2,1,\n"
    '"Candidate 1","Oak","Grove (G)",\n"Candidate 2","Elm, Jr","Hedge (H)",\n"Candidate 3","Pine","",\n'
    '""North, and Wood"",3,1,'
)


def record(*cards):
    """Two ranked contests and a plain one. A card is its cells: six for Chair, and two for Clerk."""
    ovals = [
        f"Town: Chair, 2031:{place}:Vote For 1:{name}:NON"
        for name in ("Oak", "Elm", "Write-in")
        for place in (1, 2)
    ]
    ovals += ["Clerk:1:Vote For 1:Fir:", "Clerk:1:Vote For 1:Yew:", "Levy:Vote For 1:Yes:"]
    header = ",".join(f'"Choice_{number}_1:{oval}"' for number, oval in enumerate(ovals))
    return f"BallotID,{header}\n" + "".join(f"secret,{','.join(card)},1\n".replace("-", "") for card in cards)


@pytest.mark.parametrize(
    "text", [WARD, WARD.replace(",\n", ",,,\r\n"), WARD.replace(",", ";").replace("; ", ", ")]
)
def test_a_ward(text):
    ballots = read(text)
    assert named(ballots) == [
        (5, [["Oak"]]),
        (4, [["Elm, Jr"], ["Pine"]]),
        (3, [["Pine"], ["Elm, Jr"], ["Oak"]]),
    ]
    assert (ballots.reading.format, ballots.warnings) == ("scottish", ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WARD.replace("4,2,3", "4,2,7"), "line 3: there is no candidate 7"),
        (WARD.replace("4,2,3", "4.5,2,3"), "line 3: the count"),
        (WARD.partition('"Candidate 3')[0], "candidate 3 has no row"),
        (WARD.partition('"')[0], "cut short"),
        (f"{WARD}\n{WARD}", "each ward in a file of its own"),
    ],
)
def test_ward_refusals(text, cause):
    assert cause in refusal(text)


def test_question_picks_a_contest_and_cards_without_it_are_no_voters():
    text = record("01100010", "000000--", "------01")
    with pytest.raises(tt.InputError) as raised:
        read(text)
    assert (raised.value.option, raised.value.choices) == ("question", ("Town: Chair, 2031", "Clerk"))
    chair = read(text, question="chair")
    assert (named(chair), chair.warnings) == ([(1, [["Elm"], ["Oak"]]), (1, [])], ())
    assert named(read(text, question="Clerk")) == [(1, [["Fir"]]), (1, [["Yew"]])]
    assert "secret" not in chair.reading.model_dump_json()


def test_overvotes_repeats_and_write_ins_get_warnings():
    ballots = read(record("101001--", "110000--"), question="Chair")
    assert named(ballots) == [(1, [["Write-in"]]), (1, [["Oak"]])]
    overvote, write_in, repeat = ballots.warnings
    assert "several candidates" in overvote and '"Write-in"' in write_in and "repeated" in repeat


def test_record_refusals():
    assert refusal(record("10000010", "20000010"), question="Chair").startswith("line 3: the cell under")
    assert "cut short" in refusal(record("10000010") + "secret,1,0", question="Chair")
    assert "no ranked contest is named" in refusal(record("10000010"), question="Levy")
    assert "no ballots" in refusal(record(), question="Clerk")


@pytest.mark.parametrize(
    ("text", "format"),
    [(WARD, "scottish"), (record("01100010").replace("Clerk:1:", "Clerk:"), "clear-ballot")],
)
def test_damage(text, format):
    read_or_refuse_when_damaged(tt.read_ballots, text, format)

import pytest

from tests.elections.formats.ballot_text import named, read, refusal

SHEET = """Tally Sheet for the votes cast.
   "V: vote   Login Name"
     Option 1---->: Ash
   /  Option 2--->: Birch [3:1]
   |/  Option 3-->: Further Discussion
   ||/
V: 21-     secret  Secret Name
V: 113     secret2 Other Secret
V: ---     secret3 Third Secret
"""


def test_a_sheet_with_names():
    ballots = read(SHEET)
    assert named(ballots) == [
        (1, [["Birch [3:1]"], ["Ash"]]),
        (1, [["Ash", "Birch [3:1]"], ["Further Discussion"]]),
        (1, []),
    ]
    assert "secret" not in f"{ballots.reading} {ballots.warnings}".lower()


def test_ranks_above_nine_are_letters():
    legend = "".join(f"Option {label}--->: Tree {label}\n" for label in "123456789AB")
    [(_, tiers)] = named(read(legend + "V: BA987654321 0f"))
    assert tiers == [[f"Tree {label}"] for label in "BA987654321"]


@pytest.mark.parametrize("damaged", ["V: 11", "V: 1x3", "V:", "113", "V: 1134"])
def test_a_damaged_ballot_is_refused_without_its_voter(damaged):
    message = refusal(SHEET.replace("V: 113", damaged))
    assert message.startswith("line 8: ") and "secret" not in message.lower()


@pytest.mark.parametrize("format", ["lines", "table", "cvotes"])
def test_no_other_reader_is_given_the_voters(format):
    assert refusal(SHEET, format=format).endswith("set format to one of: debian")


def test_a_last_ballot_without_its_mark_is_not_left_out():
    assert refusal(SHEET + "12- secret4\n").startswith("line 10: ")
    assert read(SHEET + "--- end of the sheet\n").num_voters == 3

import pytest

import tallytree as tt
from tallytree.elections.ballot_options import BallotOptions
from tallytree.elections.formats import lines
from tallytree.io.registry import Match
from tallytree.io.source import Source
from tests.elections.formats.ballot_text import named, read, refusal

AB, BA = [["A"], ["B"]], [["B"], ["A"]]


@pytest.mark.parametrize(
    ("text", "ballots"),
    [
        ("3: A > B = C\nA>B*2\nB, A", [(3, [["A"], ["B", "C"]]), (2, AB), (1, BA)]),
        ("A, B\nB > A", [(1, AB), (1, BA)]),
        ("2: A, B\n1: B, A,", [(2, AB), (1, BA)]),
        ("# lunch\n\nA > B # late\nB > A #proxy\n", [(1, AB), (1, BA)]),
        ("C# > Plan #2", [(1, [["C#"], ["Plan #2"]])]),
        ('sep=;\n"2: A > B";;\n""\n"B > A"', [(2, AB), (1, BA)]),
        ("5: Dale\n4: Dela", [(5, [["Dale"]]), (4, [["Dela"]])]),
        ("A > B\n4:", [(1, AB), (4, [])]),
        ("Oak, red > Elm, wych\nOak, red", [(1, [["Oak, red"], ["Elm, wych"]]), (1, [["Oak, red"]])]),
        ('2: "A > B" > “C; D”', [(2, [["A > B"], ["C; D"]])]),
        ("10:30 > 11:00\n2: 11:00 > 10:30", [(1, [["10:30"], ["11:00"]]), (2, [["11:00"], ["10:30"]])]),
        ("12:10>3\n6 * 14", [(12, [["10"], ["3"]]), (14, [["6"]])]),
        ("Dune: Two > Up\nUp > Dune: Two", [(1, [["Dune: Two"], ["Up"]]), (1, [["Up"], ["Dune: Two"]])]),
    ],
)
def test_typed_ballots(text, ballots):
    assert named(read(text)) == ballots


def test_plain_lists_are_read_on_request():
    assert named(read("A, B\nB, A", format="lines")) == [(1, AB), (1, BA)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("A > B > A", '"A" appears twice'),
        ("A > > B", "empty"),
        ("A > B >", "empty"),
        ("-2: A > B", "count"),
        ("1.5.1: A > B", "count"),
        ("1,000: A > B", "count"),
        ("1.000: A > B", "count"),
        ("A > B * 2,5", "count"),
        ("2: A > B * 2", "both ends"),
        (f"{2**63}: A > B", "above"),
        ("2: A < B", '"A < B"'),
        ("2: A; B", '"A; B"'),
        ("A -> B", '"A -"'),
        ("3 A > B", '"3 A"'),
        ("3x A > B", '"3x A"'),
        ("A > B x3", '"B x3"'),
        ("A > B ^3", '"B ^3"'),
        ("C > A, B", '"A, B"'),
        ("tag || A > B", "tag ||"),
        ("Room #A > Room #B", "comment"),
    ],
)
def test_a_slip_is_refused_with_its_line(second, cause):
    message = refusal(f"2: B > A\n{second}\n3: A > B\n")
    assert message.startswith("line 2: ") and cause in message


@pytest.mark.parametrize(
    "text",
    [
        "3: A B C\n2: B A C",
        "5: ACB\n4: BAC",
        "3: Red oak/5 > Elm/2\n2: Elm/4 > Red oak/1",
        "Candidates: A, B\nA > B\nB > A",
    ],
)
def test_other_notations_are_not_taken_for_names(text):
    assert refusal(text).startswith("line 1: ")


def test_a_voters_label_is_refused_and_not_shown():
    message = refusal("voter17: A > B\nvoter18: B > A")
    assert "label" in message and "voter17" not in message


def test_a_title_needs_the_header_option():
    text = "Lunch vote\nA > B\nB > A"
    assert "header" in refusal(text)
    assert named(read(text, header=True)) == [(1, AB), (1, BA)]
    assert read(text, header=False).num_voters == 3


@pytest.mark.parametrize(
    "text",
    [
        "A, B, C\nB, A, C",
        "Time,First,Second\n10:15:00,A,B\n10:16:30,B,A",
        "10:15,A,B\n10:16,B,A",
        "Timestamp,Rank (1 = best) [A],Rank (1 = best) [B]\n2024/07/25 4:09:01 PM,1,2",
        "sep=|\nA|B\n1|2\n2|1",
        "1 = best\nA,B\n1,2\n2,1",
        "2024: board\nA,B\n1,2\n2,1",
        "voter,ranking\nv1,A>B\nv2,B>A",
        "id,First,Second\nYQ==x,A,B\nYg==y,B,A",
    ],
)
def test_a_table_is_left_to_the_table_reader(text, tmp_path):
    (path := tmp_path / "ballots").write_text(text)
    options = BallotOptions()
    assert lines.recognise(Source(path, options), options) == Match.NO


def test_case_variants_become_the_usual_spelling():
    ballots = read("ash > Birch\nAsh > Birch\nBirch >  Ash \nE\u0301rable > Ash\n\u00c9rable")
    assert ballots.candidates == ("Birch", "Ash", "Érable")
    assert named(ballots)[0] == (1, [["Ash"], ["Birch"]])
    assert len(ballots.warnings) == 1 and '"ash"' in ballots.warnings[0]


def test_case_variants_on_one_ballot_stay_apart():
    assert read("pH > PH > Ash\nAsh > pH").candidates == ("pH", "PH", "Ash")


def test_too_many_candidates_are_refused_where_the_limit_is_crossed(set_limit):
    set_limit(max_candidates=2)
    with pytest.raises(tt.InputError, match=r"line 2: .*MAX_CANDIDATES"):
        read("A > B\nA > C")

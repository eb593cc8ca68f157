import pytest

from tests.elections.formats.ballot_text import named, read, refusal

NAMES = '"Ash"\n"Birch"\n"Cedar"\n"Trees"\n'
CLEAN = f"3 1\n4 1 2=3 0\n2 3 0\n0\n{NAMES}"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"# a count\n3 1 # sizes\n(a 1) 4 1 - 2 = 3 0 # late\n\n(a 2) 2.0 3 0\n0 # end\n{NAMES}",
        f"3 1\n4 1 2=3\n2 3\n0\n{NAMES}",
        f"3 1\n[nick a b c]\n[tie c b\na] /* by\nlot */\n4 a b=c 0\n2 c 0\n0\n{NAMES}",
        '3 1 4 1 2=3 0 2 3 0 0 "Ash" "Birch" "Cedar" "Trees"',
        "3 1\n4 1 2=3 0\n2 3 0\n0\nAsh\nBirch \nCedar\nTrees of 2024\n",
        '3 1\n4 1 2=3 0\n2 3 0\n0\n"Ash" # 1\n"Birch" "Cedar"\n"Trees"',
    ],
)
def test_ways_to_write_one_election(text):
    ballots = read(text)
    assert named(ballots) == [(4, [["Ash"], ["Birch", "Cedar"]]), (2, [["Cedar"]])]
    assert not ballots.warnings


@pytest.mark.parametrize("line", ["-1 -3", "-3\n-1", "-1 -3 0", "[withdrawn 1 3]"])
def test_withdrawn_candidates(line):
    assert read(CLEAN.replace("3 1\n", f"3 1\n{line}\n")).withdrawn == ("Ash", "Cedar")


def test_a_repeated_candidate_keeps_the_best_place():
    ballots = read(f"3 1\n1 2 1 2 3 0\n0\n{NAMES}")
    assert named(ballots) == [(1, [["Birch"], ["Ash"], ["Cedar"]])]
    assert "best place" in ballots.warnings[0]


def test_a_ballot_may_run_over_lines():
    ballots = read(CLEAN.replace("4 1 2=3 0", "4\n1\n2=3\n0"))
    assert named(ballots) == named(read(CLEAN))
    assert not ballots.warnings
    wrapped = read("3 1\n" + "4 1\n2 3 0\n" * 3 + f"0\n{NAMES}")
    assert named(wrapped) == named(read("3 1\n" + "4 1 2 3 0\n" * 3 + f"0\n{NAMES}"))


def test_a_warning_says_which_lines_are_names():
    assert '"Trees", is a candidate' in read(CLEAN.replace('"Birch"\n', "")).warnings[0]
    assert read(CLEAN + '"The council"').warnings[0].endswith('"Trees", "The council"')


def test_an_id_may_stand_in_place_of_the_count():
    assert named(read(f"3 1\n(a) 2 1 0\n(b) 3 0\n0\n{NAMES}")) == [
        (1, [["Birch"], ["Ash"]]),
        (1, [["Cedar"]]),
    ]


def test_namesakes_and_parties():
    ballots = read('3 1\n1 1 0\n0\n"Ash"\n"Ash"\n"Oak" "Green"\n"Trees"')
    assert ballots.candidates == ("Ash (1)", "Ash (2)", 'Oak "Green"')


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("2 3 0", "2 4 0", "line 3: there is no candidate 4"),
        ("2 3 0", "2 3", "line 3: this ballot does not end in 0"),
        ("4 1 2=3 0", "4 1 2", "line 2: this ballot does not end in 0"),
        ("4 1 2=3 0", "4 1", "line 2: this ballot does not end in 0"),
        ("2 3 0", "0.5.1 3 0", "line 3: the count"),
        ("3 1\n", "3 1\n-7\n", "line 2: there is no candidate 7"),
        ("3 1\n", "999999999 1\n", "line 1: 999,999,999 candidates"),
    ],
)
def test_refusals(old, new, start):
    assert refusal(CLEAN.replace(old, new)).startswith(start)


def test_a_file_cut_before_its_last_name_ends_is_refused():
    for end in range(CLEAN.index('"\n"Trees"') + 1):
        assert refusal(CLEAN[:end], format="blt")

"""Tables with a row for each mark, a cell for each ballot, or pairwise counts."""

import io

import numpy as np
import pytest

import tallytree as tt
from tests.elections.formats.ballot_text import named, offered, read, refusal

LONG = "Secret1,Ash,1\nSecret2,Elm,1\nSecret1,Elm,2\nSecret2,Oak,2\nSecret2,Ash,3\nSecret1,Oak,3\n"
CELLS = "1,Ash;Elm;Oak;\n2,Elm;Oak;Ash;\n"
SCORES = LONG.replace(",1", ",0.9").replace(",2", ",0.5").replace(",3", ",-1")
TWO_RANKINGS = "Chair,Clerk\nX;Y;,Ash;Elm;Oak;\nY;X;,Elm;Oak;Ash;\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("voter,candidate,rank\n" + LONG, {}),
        ("voter,candidate,rank\n" + LONG + "Secret1,Ash,4\nSecret2,undervote,4\n", {}),
        (
            "contest,voter,candidate,rank\nClerk,x,Fir,1\n" + LONG.replace("Secret", "Chair,"),
            {"question": "chair"},
        ),
        (SCORES, {"layout": "row_per_mark", "columns": ["1", "2", "3"], "best": "highest"}),
        ("ID,Trees\n" + CELLS, {}),
        ("ID,Trees\n" + CELLS.replace("\n", "\n\n"), {}),
        ("ID,Ballot\n" + CELLS, {}),
        ("ID,Trees\n1,\"['Ash', 'Elm', 'Oak']\"\n2,\"['Elm', 'Oak', 'Ash']\"\n", {}),
        ("User,Tree,Rank\n" + LONG, {}),
        ("voter,candidate,value\n" + LONG, {}),
        ("voter,candidate,rank\n" + LONG + "Total,,12\n", {}),
        (
            "voter,candidate,grade\n" + LONG.replace(",1", ",A").replace(",2", ",B").replace(",3", ",C"),
            {"marks": ["A", "B", "C"]},
        ),
        ("ID,Trees\n1,Ash Elm Oak\n2,Elm Oak Ash\n", {"layout": "ranking_per_cell", "separator": "space"}),
        ("Tree,Judge A,Judge B\nAsh,1,3\nElm,2,1\nOak,3,2\n", {}),
        (
            "No,Model,easy,hard,Average\n1,Ash,0.9,0.1,0.5\n2,Elm,0.5,0.9,0.7\n3,Oak,0.3,0.5,0.4\n",
            {"best": "highest"},
        ),
        (
            "Wald,x,y\nAsh,good,poor\nElm,fair,good\nOak,poor,fair\n",
            {"layout": "row_per_candidate", "marks": ["good", "fair", "poor"]},
        ),
        ("Place,x,y\n3rd,Oak,Ash\n1st,Ash,Elm\n2nd,Elm,Oak\n", {}),
        ("dataset,model,accuracy\n" + SCORES, {"best": "highest"}),
        ("ID,Question\n" + CELLS, {}),
        ("Ranking\nAsh;Elm;Oak;\nElm;Oak;Ash;\n", {}),
        ('Name;Trees\nSecret1;"Ash;Elm;Oak"\nSecret2;"Elm;Oak;Ash"\n', {}),
        ('voter,ranking\nSecret1,"Ash, Elm, Oak"\nSecret2,"Elm, Oak, Ash"\n', {}),
        ("voter,ranking\nSecret1,Ash > Elm > Oak\nSecret2,Elm > Oak > Ash\n", {}),
        (TWO_RANKINGS, {"columns": ["Clerk"]}),
    ],
)
def test_ways_to_save_one_election(text, options):
    ballots = read(text, **options)
    assert named(ballots) == [(1, [["Ash"], ["Elm"], ["Oak"]]), (1, [["Elm"], ["Oak"], ["Ash"]])]
    assert "Secret" not in f"{ballots.reading} {ballots.warnings}"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Benchmark,Model,Score\n" + SCORES, {}),
        ("VoterID,Choice,Position\n" + LONG.replace(",1", ",0").replace(",2", ",1").replace(",3", ",2"), {}),
        ("Wer,Baum,Platz\n" + LONG, {"layout": "row_per_mark", "best": "lowest"}),
        ("Wer,Baum,Platz\n" + LONG, {}),
        ("Wer,Baum,Platz\n" + LONG, {"columns": ["Wer", "Baum", "Platz"]}),
        (LONG, {}),
        ("ID,Trees\n1,Ash Elm Oak\n2,Elm Oak Ash\n", {}),
        ("x,y\nAsh,Elm\nElm,Oak\nOak,Ash\n", {"layout": "row_per_place"}),
        (TWO_RANKINGS, {"question": "clerk"}),
    ],
)
def test_ways_to_save_one_election_that_are_asked_about(text, options):
    assert named(offered(text, **options)[0]) == [
        (1, [["Ash"], ["Elm"], ["Oak"]]),
        (1, [["Elm"], ["Oak"], ["Ash"]]),
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("left,right,winner\nAsh,Elm,left\nElm,Oak,tie\nAsh,Oak,right\n", {}),
        (
            "judge,model_a,model_b,winner\nSecret,Ash,Elm,A\nSecret,Elm,Oak,tie "
            "(bothbad)\nSecret,Ash,Oak,model b\n",
            {},
        ),
        ("White,Black,Result\nAsh,Elm,1-0\nElm,Oak,½-½\nAsh,Oak,0-1\n", {}),
        ("Team 1,FT,Team 2\nAsh,2-1,Elm\nElm,0-0,Oak\nAsh,9-10,Oak\n", {"layout": "battles"}),
        ("Winner,Home,Away\nash,Ash,Elm\nDraw,Elm,Oak\nOak,Ash,Oak\n", {}),
        (
            "Weiß,Schwarz,Sieg\nAsh,Elm,Ash\nElm,Oak,=\nAsh,Oak,Oak\n",
            {"layout": "battles", "marks": ["1", "=", "2"]},
        ),
        ("white,black,result\nAsh,Elm,1-0\nElm,Oak,½\nAsh,Oak,0-1\n", {"marks": ["1-0", "½", "0-1"]}),
    ],
)
def test_ways_to_save_battles(text, options):
    ballots = read(text, **options)
    assert named(ballots) == [(1, [["Ash"], ["Elm"]]), (1, [["Elm", "Oak"]]), (1, [["Oak"], ["Ash"]])]
    assert ballots.unranked == "ignored"
    assert "Secret" not in str(ballots.reading)


def test_battles_of_a_winner_and_a_loser_in_any_order():
    assert named(read("date,loser,winner\n2026-01-01,Elm,Ash\n")) == [(1, [["Ash"], ["Elm"]])]


def test_a_match_s_statistics_are_no_questions():
    text = "winner_name,loser_name,w_1stWon,w_2ndWon,l_1stWon,l_2ndWon\nAsh,Elm,41,9,39,6\n"
    assert named(read(text)) == [(1, [["Ash"], ["Elm"]])]


def test_flags_beside_a_long_table_are_no_candidates():
    rows = "".join(f"{line},{at % 2},{1 - at % 2}\n" for at, line in enumerate(LONG.splitlines()))
    assert offered("judge,wine,rank,red,white\n" + rows)[0].candidates == ("Ash", "Elm", "Oak")


def test_half_time_and_full_time_are_asked_about():
    text = "Home,Away,HT,FT\n" + "Ash,Elm,0-1,2-1\nElm,Ash,1-0,1-3\n" * 2
    assert [tt.schulze(ballots).winners for ballots in offered(text)][:2] == [["Elm"], ["Ash"]]


def test_unknown_codes_for_the_winner_are_offered_as_marks():
    assert '"1", "0"' in refusal("a,b,winner\nAsh,Elm,1\nElm,Oak,0\nOak,Ash,1\n")


@pytest.mark.parametrize(("best", "winners"), [("highest", ["Elm"]), ("lowest", ["Ash"])])
def test_a_gap_among_benchmarks_scores_is_a_missing_score(best, winners):
    table = "model,a,b,c\nAsh,1,1,1\nElm,2,,\n"
    assert tt.schulze(read(table, layout="row_per_candidate", best=best)).winners == winners


def test_many_cells_of_semicolons_do_not_outvote_the_comma():
    assert read("ID,Trees\n" + CELLS * 100).candidates == ("Ash", "Elm", "Oak")


def test_ticked_boxes_beside_a_grid_are_left_out():
    ballots = read("Days,Tree [Ash],Tree [Elm]\nMon;Tue,1,2\nMon;Tue;Fri,2,1\n")
    assert ballots.reading.used_and_left_out()[1] == ["Days"]


def test_a_long_table_holds_ties_and_no_opinion():
    assert read("voter,option,rank\nv,A,1\nv,B,No opinion\nv,C,1\nv,D,\nv,E,7\n")[0] == (
        [[0, 2], [4]],
        [1],
        1,
    )


@pytest.mark.parametrize(
    "text",
    [
        ",Ash,Elm\nAsh,0,3\nElm,2,0\n",
        "Wins\n\nover;Ash;Elm\nelm;2;-\nAsh;-x-;3\n",
        '"Ash","Elm"\n"Ash",NA,3\n"Elm",2,NA\n',
        "Ash,Elm\n,3\n2,\n",
        ",,Ash,Elm,\n,Ash,,3.0,\n,Elm,2,,\n",
    ],
)
def test_ways_to_save_one_matrix(text):
    pairwise = read(text, layout="pairwise")
    assert (pairwise.candidates, pairwise.matrix.tolist()) == (("Ash", "Elm"), [[0, 3], [2, 0]])


@pytest.mark.parametrize(
    ("text", "layout", "line", "option"),
    [
        ("voter,candidate,rank\n" + SCORES, None, None, "best"),
        ("voter,candidate,rank\n" + LONG + LONG, None, 8, None),
        ("voter,candidate,rank\n" + LONG + ",Ash,5\n", None, 8, None),
        ("voter,candidate,rank\n" + LONG + "Secret3,Ash,Secret\n", None, 8, None),
        ("judge,task,model,score\nSecret1,a,A,1\nSecret1,b,A,2\nSecret2,a,A,1\n", None, None, "columns"),
        ("voter,rank\nSecret,1\nSecret,2\n", None, None, "columns"),
        (TWO_RANKINGS + TWO_RANKINGS[12:] * 3, None, None, "question"),
        ("ID,Trees\n" + CELLS + "3,Ash;Elm;Ash;\n", None, 4, None),
        (",A,B\nA,0,3\nC,2,0\n", "pairwise", 3, None),
        (",A,B\nA,0,3\nA,2,0\n", "pairwise", 3, None),
        (",A,B\nA,0,3\nB,-3,0\n", "pairwise", 3, None),
        (",A,B\nA,0,3\nB,,0\n", "pairwise", 3, None),
        (",A,B,C\nA,0,3,1\nB,2,0,1\n", "pairwise", 1, None),
        ("0,3,1\n2,0,1\n4,4,0\n", "pairwise", 1, "header"),
    ],
)
def test_refusals_name_the_line_and_the_option_and_no_voter(text, layout, line, option):
    with pytest.raises(tt.InputError) as refusal:
        read(text, layout=layout)
    assert (refusal.value.line, refusal.value.option) == (line, option)
    assert "Secret" not in f"{refusal.value} {refusal.value.choices}"


@pytest.mark.parametrize(
    "array", [np.ones((3, 2)), np.array([[None]]), np.full((2, 2), np.nan), -np.ones((2, 2))]
)
def test_an_array_that_holds_no_pairwise_counts_is_refused(array):
    np.save(file := io.BytesIO(), array)
    with pytest.raises(tt.InputError):
        tt.read_ballots(io.BytesIO(file.getvalue()))

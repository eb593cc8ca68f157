import io
import re

import pytest

import tallytree as tt
from tests.paths import ROOT

MEETING = ROOT / "examples" / "annual_meeting.csv"


def test_each_contest_is_counted_as_it_would_be_alone(tmp_path):
    board = {"seats": 2, "method": "schulze_stv"}
    meeting = tt.rank_questions(io.BytesIO(MEETING.read_bytes()), {"boa": board}, title="Spring <meeting>")
    for question, rules in {"Chair": {}, "Board": board}.items():
        alone, result = (
            tt.rank(tt.read_ballots(MEETING, question=question), **rules),
            meeting.results[question],
        )
        assert (result.ranking, result.elected, result.title) == (alone.ranking, alone.elected, question)
    assert meeting.results["Chair"].other_questions == ["Board"]
    meeting.save(tmp_path / "meeting.html")
    page = (tmp_path / "meeting.html").read_text()
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) and {"q1", "q2-steps"} <= set(ids)
    assert "<h1>Spring &lt;meeting&gt;</h1>" in page and "Elected: Lindqvist and Haddad" in page


@pytest.mark.parametrize(
    "text",
    [
        "voter,question,candidate,rank\n1,Chair,A,1\n1,Chair,B,2\n1,Clerk,C,2\n1,Clerk,D,1\n",
        "Id,Chair,Clerk\n1,A;B;E;,D;C;F;\n2,A;E;B;,D;F;C;\n3,B;A;E;,C;D;F;\n",
    ],
    ids=["a column of questions", "a ranking in each cell"],
)
def test_other_kinds_of_form(text):
    results = tt.rank_questions(io.BytesIO(text.encode())).results
    assert [(q, r.winners, r.other_questions) for q, r in results.items()] == [
        ("Chair", ["A"], ["Clerk"]),
        ("Clerk", ["D"], ["Chair"]),
    ]


def test_a_refusal_names_its_question():
    with pytest.raises(tt.InputError, match='in the question "Chair", seats is 4'):
        tt.rank_questions(MEETING, seats=4)
    with pytest.raises(tt.InputError, match='the questions are "Chair", "Board"'):
        tt.rank_questions(MEETING, {"Treasurer": {"seats": 1}})


def test_a_reading_is_for_one_contest_and_keeps_the_other_settings():
    form = b"Chair [Ash],Chair [Elm],Points [Fir],Points [Oak]\n1,2,1,2\n1,2,1,2\n2,1,2,1\n"
    with pytest.raises(tt.InputError) as refusal:
        tt.rank_questions(io.BytesIO(form), {"Chair": {"seats": 1}})
    offered = refusal.value.readings[0].options
    assert offered == {"per_question": ["Chair:seats=1", "Points:best=highest"]}
    results = tt.rank_questions(io.BytesIO(form), **offered).results
    assert [result.outcome for result in results.values()] == ["Elected: Ash", "Winner: Oak"]


def test_a_title_is_given_or_else_the_question_or_the_files_name():
    lunch = tt.read_ballots(MEETING.with_name("lunch.txt"))
    assert (tt.schulze(lunch).title, tt.schulze(lunch, title="Lunch").title) == ("lunch.txt", "Lunch")
    plan = tt.read_ballots(MEETING, question="chair").reading.plan
    assert tt.schulze(tt.read_ballots(MEETING, **plan)).title == "Chair"


@pytest.mark.parametrize("question", ["chair", None])
def test_columns_must_be_those_of_the_question(question):
    form = io.BytesIO(b"Chair [Ash],Chair [Elm],Venue [Hall],Venue [Park]\n1,2,2,1\n1,2,2,1\n2,1,1,2\n")
    result = tt.rank(tt.read_ballots(form, question=question, columns=["Chair [Ash]", "Chair [Elm]"]))
    assert (result.question, result.winners) == ("Chair", ["Ash"])
    with pytest.raises(tt.InputError, match="leave out columns or question"):
        tt.read_ballots(io.BytesIO(form.getvalue()), question="Venue", columns=["Chair [Ash]", "Chair [Elm]"])

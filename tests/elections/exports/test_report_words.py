"""A report is whole, and its words fit the count."""

import io
import re

import pytest

import tallytree as tt
from tallytree.elections import api
from tallytree.elections.formats import packed
from tallytree.elections.method_table import METHODS

BATTLES = "model_a,model_b,winner\n" + "".join(
    f"{a},{b},{winner}\n" * times
    for a, b in (("Ash", "Birch"), ("Birch", "Cedar"), ("Ash", "Cedar"))
    for winner, times in (("model_a", 6), ("model_b", 3), ("tie", 1))
)


def read(text):
    return tt.read_ballots(io.BytesIO(text.encode()))


@pytest.fixture
def page(tmp_path):
    def of(result):
        result.save(tmp_path / "report.html")
        return (tmp_path / "report.html").read_text().partition("<body")[2]

    return of


@pytest.mark.parametrize("method", ["schulze", "ranked_pairs", "minimax", "copeland", "bradley_terry"])
def test_battles_are_called_battles_and_their_ties_are_counted(method, page):
    text = page(tt.rank(read(BATTLES), method, resamples=5, tie_break="random_ballot", seed=1))
    assert "30 battles (3 tied)" in text and not re.search("voter|ballot", text)


def test_battles_of_any_origin_refuse_to_put_the_absent_last():
    packed.write(read(BATTLES), sent := io.BytesIO())
    arrays = tt.Ballots.from_battles([0, 1, 2], [1, 2, 0], counts=[5, 4, 3], tied=[False, False, True])
    for battles in (read(BATTLES), tt.read_ballots(io.BytesIO(sent.getvalue())), arrays):
        result = tt.rank(battles)
        assert result.num_tied_battles == 3
        with pytest.raises(tt.InputError, match="leave unranked unset"):
            tt.rank(battles, unranked="last")
        with pytest.raises(tt.InputError, match="method=bradley_terry"):
            tt.rank(battles, "proportional")
        stored = result.options.model_copy(update={"unranked": "last"})
        assert api.count_election(battles, stored, {}, again=True).options.unranked == "last"
    assert tt.rank(read("A = B\nA > B")).num_tied_battles is None


@pytest.mark.parametrize("method", METHODS)
def test_the_rule_for_the_unranked_is_stated_under_every_method(method, page):
    assert "<dd>Come last" in page(tt.rank(read("3: A > B\n2: C"), method, seats=1))


@pytest.mark.parametrize("method", ["schulze", "copeland", "bradley_terry", "rrf"])
def test_the_axis_of_the_intervals_has_the_scale_of_the_dots(method, page):
    result = tt.rank(read("6: A > B > C > D\n3: B > C > A > D\n2: D > C > B > A"), method, resamples=40)
    text = page(result)
    ticks = re.findall(r'<span style="left: ([\d.]+)%">([-\d,.]+)<', text)
    (left, low), *_, (right, high) = [(float(at), float(figure.replace(",", ""))) for at, figure in ticks]
    dots = map(float, re.findall(r'class="dot" style="left: ([\d.]+)%', text))
    values = result.scores.values() if result.scores else [place for place, *_ in result.report().places()]
    read_off = [low + (dot - left) / (right - left) * (high - low) for dot in dots]
    assert read_off == pytest.approx(list(values), abs=abs(high - low) / 100)


def test_names_that_are_cut_have_a_key(page):
    names = [
        f"A model with a long name, {size} and tuned in {year}"
        for size in ("big", "small")
        for year in (24, 25)
    ]
    text = page(tt.rank(tt.Ballots.from_ranks([range(5)], [*names, "Short"])))
    for section in ("pairwise", "defeats"):
        shown, _, key = text.partition(f'id="{section}"')[2].partition("</section>")[0].partition("<dl")
        labels = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", key))
        assert list(labels.values()) == names and all(f">{label}<" in shown for label in labels)

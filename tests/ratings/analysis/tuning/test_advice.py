"""Made-up figures, for each thing that a report can recommend."""

import pytest

from ratings.analysis.tuning import advice
from tests.support.marks import only_once

pytestmark = only_once


def scored(model, loss, right=0.7, **more):
    figures = {"logLoss": {"calibrated": loss}, "accuracy": {"calibrated": right}, "marginOfError": 0.01}
    return {"model": model, "settings": {"kFactor": 1}, **figures, **more}


def report_of(own_loss, **others):
    """Each of the others is its difference from the own rules, the margin of that, and perhaps its accuracy."""
    alternatives = [
        scored(model, own_loss + gap, *right, difference=gap, interval=[gap - margin, gap + margin])
        for model, (gap, margin, *right) in {"margin_league": (0, 0), **others}.items()
    ]
    return scored("margin_league", own_loss, alternatives=alternatives, matches=2200, scored=660)


def verdict(report):
    return advice.verdict(report, ranked=True, many_sides=False)


def test_the_winner_heads_the_table_and_its_gain_is_put_in_matches():
    report = report_of(0.6, elo_performance=(-0.02, 0.01), glicko2_team=(-0.03, 0.01, 0.724))
    assert verdict(report).startswith("Switch to Glicko-2. It calls 2.4 more matches in a hundred rightly")
    assert "picked more winners" not in verdict(report)
    assert [(row.name, row.judgement) for row in advice.table(report)] == [
        ("Glicko-2", "better"),
        ("Elo", "better"),
        ("League", "your rules"),
    ]


def test_a_winner_that_calls_no_more_matches_is_not_said_to():
    assert "It calls no more matches" in verdict(report_of(0.6, glicko2_team=(-0.03, 0.01, 0.69)))


@pytest.mark.parametrize("margin", [0.01, 0.05])
def test_a_row_that_calls_more_matches_than_the_one_named_is_explained(margin):
    said = verdict(report_of(0.6, elo_performance=(-0.02, margin, 0.75), glicko2_team=(-0.03, margin, 0.72)))
    assert said.index("Glicko-2") < said.index("Elo picked more winners")


def test_a_row_above_the_winner_is_explained():
    said = verdict(report_of(0.6, elo_performance=(-0.02, 0.01), glicko2_team=(-0.03, 0.04)))
    assert said.startswith("Switch to Elo.")
    assert said.endswith("Glicko-2 scored a little better still, but that could be luck.")


@pytest.mark.parametrize(
    ("own_loss", "glicko", "said"),
    [
        (0.6, (-0.003, 0.01), "Keep your rules. The best alternative, Glicko-2, is about equal."),
        (0.6, (-0.001, 0.0001), "Keep your rules. The best alternative, Glicko-2, is about equal."),
        (0.6, (-0.02, 0.03), "Keep your rules for now. Glicko-2 gave chances closer to what happened, but on"),
        (0.6, (0.02, 0.01), "Keep your rules. They forecast these matches better"),
        (0.6, (0.02, 0.03), "Keep your rules. They scored better than any others that were tried, but against some"),
        (0.71, (-0.02, 0.01), "Keep your rules. Neither they nor any others forecast these matches clearly better"),
    ],
)
def test_without_a_clear_gain_it_says_why_to_keep_the_rules(own_loss, glicko, said):
    report = report_of(own_loss, glicko2_team=glicko)
    assert verdict(report).startswith(said)
    assert advice.winner(report) is None

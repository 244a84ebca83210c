"""From verdicts and settings to actions."""

from datetime import timedelta

import pytest

from bot.errors import UserError
from bot.moderation.policy import decide
from bot.moderation.settings import GuildSettings
from bot.moderation.verdicts import timeout_for
from detector import Action, Analysis, Category, Label, Scores, Word


def analysis(category, action, **word):
    words = (Word("x", 0, 1, "x", 1.0, **word),)
    return Analysis(
        "x", Label.OFFENSIVE, Action(action), Category(category), Scores(0, 1, 1), words
    )


@pytest.mark.parametrize(
    ("verdict", "settings", "expected"),
    [
        (analysis("insult", "warn"), {}, "warn"),
        (analysis("insult", "review"), {"insult": "warn"}, "review"),
        (analysis("hate", "warn"), {"hate": "review"}, "review"),
        (analysis("swearing", "none"), {}, "none"),
        (analysis("swearing", "none"), {"swearing": "warn"}, "warn"),
        (analysis("insult", "warn", blocked=True), {"insult": "none"}, "warn"),
        (analysis("insult", "warn"), {"demoted": {"x"}}, "review"),
        (analysis("insult", "warn", protected=True), {"demoted": {"x"}}, "warn"),
        (analysis("hate", "warn"), {"demoted": {"x"}}, "warn"),
    ],
)
def test_the_action(verdict, settings, expected):
    assert decide(verdict, GuildSettings(**settings)) == expected


def test_the_ladders_last_step_repeats():
    hour = timedelta(hours=1)
    assert [timeout_for(strikes, (0, 60)) for strikes in range(4)] == [None, None, hour, hour]


def test_a_time_out_longer_than_discord_allows_is_refused():
    with pytest.raises(UserError, match="ladder"):
        GuildSettings().changed(ladder=(29 * 24 * 60,))

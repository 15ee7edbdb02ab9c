"""axe-core on the main pages, filled by real runs, in both themes and at both widths."""

import pytest

from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from ratings import standings
from submissions.starters import STARTERS
from tests.ratings.venues import NOW, finished_run, growing
from tests.support.browser import SIDEWAYS_TABLES, layout_faults, sign_in
from tests.support.rows import make_season
from zorlek.site.demo.entrants import enter_bot, run_season


@pytest.fixture
def arena(opened):
    season = opened(
        "class-arena", 16, slug="arena", settings={"min_trading_days": 1, "min_peer_trades": 1}
    )
    attach_tape(season, simulate(2, markets=2, pace=300))
    for name in ("tourist", "dealer"):
        package = STARTERS[name].package(tick_interval=1800, pause=3600)
        enter_bot(season, name.title(), package, season.window_opens)
    run_season(season, season.window_closes)
    return season


def test_no_main_page_has_a_serious_fault_or_spills_off_a_phone(page, arena, opened):
    opened("tournament", prize_pool=1000)
    opened("chain")
    entry = arena.entries.first()
    sign_in(page, entry.bot.owner)
    paths = [
        *("/", "/rulebook/", "/docs/seasons/", "/status/", "/dashboard/", "/accounts/email/"),
        *(f"/seasons/arena/{tab}" for tab in ("", "composite/", "pnl/", "rating/", "appeals/")),
        *("/seasons/tournament/submit/", "/seasons/tournament/prizes/", "/seasons/chain/register/"),
        *("/seasons/arena/methodology/", "/seasons/arena/compare/?bot=tourist&bot=dealer"),
        f"/seasons/arena/markets/{arena.markets.first().pk}/",
        "/seasons/arena/markets/",
        f"/dashboard/entries/{entry.pk}/",
        entry.bot.get_absolute_url(),
        entry.runs.get().get_absolute_url(),
        f"/matches/{arena.matches.first().pk}/",
    ]
    faults = []
    for path in paths:
        assert page.goto(path).ok, path
        faults += layout_faults(page)
    assert not faults, "\n".join(faults)


def test_a_live_seasons_boards_fit_a_phone(page):
    season = make_season()
    finished_run(season, "Arbitrageur", growing(0.004))
    standings.refresh(season, NOW)
    page.set_viewport_size({"width": 360, "height": 800})
    for board in ("composite", "pnl"):
        page.goto(f"/seasons/season/{board}/")
        assert page.get_by_role("row", name="Arbitrageur").is_visible()
        assert page.evaluate(SIDEWAYS_TABLES) == []

from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser

from submissions.entries import enter, entry_of, is_member
from submissions.models import Bot, Entry
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_season, make_user
from zorlek.lib.errors import Refused

SECOND = timedelta(seconds=1)


@pytest.fixture
def season(db):
    return make_season()


def join(season, user, name, now=OPENS, **options):
    return enter(season, make_user(user), name, now, **{"attested": True} | options)


def test_an_entrant_is_its_only_member(season):
    entry = join(season, "ada", "  Slow   Dip ")
    assert (entry.bot.name, entry.bot.slug) == ("Slow Dip", "slow-dip")
    assert entry_of(season, make_user("ada")) == entry
    assert is_member(entry, make_user("ada"))
    assert not is_member(entry, make_user("bob"))
    assert not is_member(entry, AnonymousUser())


def test_the_window_is_judged_to_the_second(season):
    with pytest.raises(Refused, match="opens at 2026-01-01 00:00 UTC"):
        join(season, "ada", "Early", OPENS - SECOND)
    with pytest.raises(Refused, match="closed at 2026-01-15 00:00 UTC"):
        join(season, "ada", "Late", season.window_closes)
    assert join(season, "ada", "Just", season.window_closes - SECOND)


def test_a_chain_season_takes_each_address_once_until_it_closes(db):
    season = make_season(format="chain")
    assert join(season, "ada", "One", season.closes - SECOND, address="A" * 58)
    with pytest.raises(Refused, match="address is already entered"):
        join(season, "bob", "Two", address="A" * 58)
    with pytest.raises(Refused, match="with an address"):
        join(season, "bob", "Two")
    with pytest.raises(Refused, match="closed"):
        join(season, "bob", "Two", season.closes, address="B" * 58)


def test_a_person_has_one_entry_and_must_attest(season):
    with pytest.raises(Refused, match="18 or over"):
        join(season, "ada", "One", attested=False)
    join(season, "ada", "One")
    with pytest.raises(Refused, match="already in Season, with One"):
        join(season, "ada", "Two")


def test_a_bot_keeps_its_name_across_seasons_and_nobody_else_can_take_it(season):
    bot = join(season, "ada", "Dip").bot
    later = make_season("later")
    for lookalike in ("dip", "\N{FULLWIDTH LATIN CAPITAL LETTER D}ip"):
        with pytest.raises(Refused, match="Another builder"):
            join(later, "bob", lookalike)
    assert join(later, "ada", "DIP").bot == bot


def test_names_that_share_a_slug_each_get_a_page(season):
    names = ["=1+1", "11", "???", "\N{SNOWMAN}"]
    slugs = [join(season, f"user{i}", name).bot.slug for i, name in enumerate(names)]
    assert slugs == ["11", "11-2", "bot", "bot-2"]


@pytest.mark.parametrize("name", ["", " ", "x" * 41, "a\0b", "\x1b[31mred", "a\u202eb", "a\u200bb"])
def test_unprintable_names_are_refused(season, name):
    with pytest.raises(Refused, match="printable"):
        join(season, "ada", name)
    assert not Bot.objects.exists()


def test_a_rush_does_not_overfill_a_season(on_postgres):
    season = make_season(rules={"max_entries": 2})
    users = [make_user(f"user{i}") for i in range(6)]
    results = at_once(
        *(lambda u=u: enter(season, u, u.username, OPENS, attested=True) for u in users)
    )
    assert Entry.objects.count() == Bot.objects.count() == 2
    assert sum("is full" in str(result) for result in results) == 4


def test_a_double_click_makes_one_entry(on_postgres):
    season, user = make_season(), make_user("ada")
    results = at_once(*(lambda n=n: enter(season, user, n, OPENS, attested=True) for n in "AAB"))
    assert Entry.objects.count() == Bot.objects.count() == 1
    assert sum(isinstance(result, Refused) for result in results) == 2

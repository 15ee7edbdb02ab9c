"""Every route, in each state of a season and for each kind of person, with secrets planted."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest
from django.contrib import admin
from django.test import Client

from arena.models import PendingTape
from arena.pending_tapes.changes import discard_tape
from arena.tape.block import MarketInfo
from arena.tape_store.attachment import attach_tape
from arena.tape_store.hashes import publish
from ratings import standings
from ratings.appeals import filing
from ratings.scoring.luck import luck_of
from seasons.models import Season
from seasons.rules import micros
from submissions.models import Flag, Version
from submissions.screening import screen_season
from tests.arena.runs.support import T0, negotiator
from tests.ratings.appeals.cups import Cup, rising_tape
from tests.support.once import shared
from tests.support.rows import make_entry, make_season, make_user
from tests.support.walk import Walker, routes
from zorlek.lib.figures import money, signed_money
from zorlek.site.organising import lifecycle
from zorlek.site.organising.tape_replacement import take_back

SOURCE, LOG, TAPE = "SecretSource", "SecretLog", "secret-market"
TRIAL, DRAFT = "SecretTrial", "SecretDraft"
GOLD = f"""{negotiator(0.06)}
class Gold(Negotiator):  # {SOURCE}
    def on_tick(self, state):
        print("<script>Secret" + "Log")
        state.say(*state.ticks)
        if state.ts == {T0 + 30}:
            raise ValueError("Secret" + "Log")
        return super().on_tick(state)
"""
PARAMETER = re.compile(r"(?:\(\?P)?<(?:\w+:)?(\w+)>(?:[^<>()]*\))?")
ROLES = ("visitor", "rival", "team mate", "verifier", "entered maintainer", "maintainer")
UPLOADED = {"source", "trial"}
PRIVATE = UPLOADED | {"log"}
BY_LINK = {"tape", "seed"}  # an unlisted season's rules and public tapes
HOUR = timedelta(hours=1)
# What a route shows only when asked.
QUERIES = (
    *("/seasons/cup/compare/?bot=gold&bot=rival", "/seasons/cup/compare/?run=1&run=2"),
    *("/bots/gold/?season=cup", "/rulebook/?season=cup", "/api/v1/tapes?season=cup"),
    *("/seasons/cup/pnl/?revision=1", "/seasons/cup/markets/?q=secret"),
)
WALKERS = {}  # by the season's seed


def addresses(cup):
    """Each route, with every real value of each parameter. An unknown parameter fails the test."""
    ids = ["1"]  # the database is new, and Gold's rows are the first of each kind
    values = {
        "sha256": [cup["Gold"].active_version.sha256],
        "board": ["composite", "pnl", "rating"],
        "division": ["hoplite"],
        "name": ["dip", "sdk"],
        "nonce": ["none"],
        "stage": ["live", "feedback", "replaced-1"],
        "app_label": ["arena", "appeals", "ratings", "seasons", "submissions"],
        "url": ["none/"],
        **dict.fromkeys(("pk", "match_id"), ("1", "2")),
        **dict.fromkeys(("object_id", "content_type_id", "run_id"), ids),
        **dict.fromkeys(("id", "appeal_id", "number", "member"), ids),
    }
    yield from (f"/admin/submissions/flag/{flag.pk}/change/" for flag in Flag.objects.all())
    yield from QUERIES
    for route in dict.fromkeys(routes()):
        # The other sign-in pages are allauth's.
        if route.startswith("/accounts/data/") or not route.startswith("/accounts/"):
            route = route.removesuffix("$").replace(r"\.", ".")
            names = PARAMETER.findall(route)
            values["slug"] = ["gold" if "/bots/" in route else "cup"]
            for chosen in product(*(values[name] for name in names)):
                yield PARAMETER.sub("{}", route).format(*chosen)


@shared
def played():
    """Gold has run on the hidden tape. Its rival's team has a maintainer."""
    bots = {"Gold": GOLD, "Rival": negotiator(-0.02)}
    about = MarketInfo(f"{TAPE}?", event=f"{TAPE}-event", series=f"{TAPE}-series")
    tape = replace(rising_tape(TAPE, seconds=120), markets={TAPE: about})
    cup = Cup(bots, tape=tape, format="arena", prize_pool=0)
    Version.objects.filter(entry=cup["Gold"]).update(log=TRIAL)
    publish(cup.season.tapes.get())
    screen_season(cup.season, cup.now)
    mate, entrant = make_user("mate"), make_user("entrant", is_staff=True, is_superuser=True)
    for name, user in (("Gold", mate), ("Rival", entrant)):
        cup[name].members.create(season=cup.season, user=user, seat=2, attested_at=cup.now)
    own = {"season": cup.season, "revision": 0}
    mate.drafts.create(**own, source=DRAFT, started_at=cup.now)
    mate.tries.create(**own, result={"problems": [DRAFT]}, created_at=cup.now, finished_at=cup.now)
    users = (None, cup.builder("Rival"), mate, cup.panel[0], entrant, cup.maintainer)
    return cup, dict(zip(ROLES, users, strict=True))


@pytest.fixture
def people(django_db_reset_sequences, settings, monkeypatch):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    # Neither holds anything of a season, and each is a good part of a page's cost.
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
    monkeypatch.setattr(admin.site, "enable_nav_sidebar", False)
    cup, people = played()
    WALKERS.setdefault(cup.season.seed, Walker(secrets_of(cup)))
    return cup, people


def secrets_of(cup):
    run = cup["Gold"].runs.get(pk=1)
    pnl = run.equity - micros(cup.season.rules.starting_cash)
    results = [money(run.equity), signed_money(pnl), run.journal_hash[:12]]
    return {
        "source": [SOURCE],
        "trial": [TRIAL],
        "log": [LOG],
        "draft": [DRAFT],
        "tape": [TAPE],
        "seed": [str(cup.season.seed)],
        "result": [*results, str(run.equity), str(run.luck_t), luck_of(run).sentence],
        "bot": ["Gold", '"gold"'],
    }


def reached(cup, people):
    walker = WALKERS[cup.season.seed]
    everywhere = list(addresses(cup))
    found = {role: walker.walk(user, everywhere) for role, user in people.items()}
    print(found)  # pytest shows where, if the test fails
    return {role: set(secrets) for role, secrets in found.items()}


def give_feedback_tape(cup, now):
    return attach_tape(cup.season, rising_tape("open-market"), "feedback")


def take_feedback_tape_back(cup, now):
    take_back([give_feedback_tape(cup, now)], "The wrong one.", cup.maintainer, now)


def take_tape_back(cup, now):
    take_back([cup.season.tapes.get()], "The wrong one.", cup.maintainer, now)


def replace_tape(cup, now):
    take_tape_back(cup, now)
    discard_tape(PendingTape.objects.get(), now)
    attach_tape(cup.season, rising_tape("another-market"))


def extend(cup, now):
    # Set directly, because an arena whose bots have started would refuse it.
    cup.season.entries.update(extended_until=now + HOUR / 2)


def cancel(cup, now):
    lifecycle.cancel(cup.season, "No sponsor.", cup.maintainer, now)


HIDING = [give_feedback_tape, take_feedback_tape_back, take_tape_back, replace_tape, extend, cancel]


@pytest.mark.parametrize("change", [None, *HIDING])
def test_before_the_close_nothing_of_the_hidden_tape_shows(people, change, time_machine):
    cup, people = people
    time_machine.move_to(now := cup.season.closes - HOUR, tick=False)
    if change:
        del people["maintainer"]
        change(cup, now)
    cup.season.refresh_from_db()
    if cup.season.cancelled_at:
        time_machine.move_to(now := cup.season.appeals_close, tick=False)
    standings.refresh(cup.season, now)
    found = reached(cup, people)
    if not change:
        assert found.pop("maintainer") >= {"source", "tape", "result"}
    assert found.pop("team mate") == {"bot", "draft"} | UPLOADED
    assert found == {role: {"bot"} for role in found}


def test_a_forward_season_hides_only_its_seed(people, time_machine):
    cup, people = people
    Season.objects.update(forward=True)
    cup.season.refresh_from_db()
    time_machine.move_to(now := cup.season.closes - HOUR, tick=False)
    standings.refresh(cup.season, now)
    del people["maintainer"]
    assert reached(cup, people) == {
        role: {"bot", "tape", "result"} | (PRIVATE | {"draft"} if role == "team mate" else set())
        for role in people
    }


@pytest.mark.parametrize("unlisted", [False, True])
def test_under_appeal_source_and_log_stay_with_the_team_and_the_maintainers(
    people, unlisted, time_machine
):
    cup, people = people
    time_machine.move_to(cup.now, tick=False)
    appellant = make_entry(make_season("other"), "Other").bot.owner
    cup.lock().replay()
    cup.hear(filing.file_appeal(cup["Gold"], appellant, "correct", "It is wrong.", cup.now))
    public = {"bot", "tape", "seed", "result"}
    expected = {
        role: public | PRIVATE if role in ("team mate", "maintainer") else public for role in people
    }
    expected["team mate"] |= {"draft"}
    if unlisted:
        lifecycle.set_unlisted(cup.season, True, "For the class.", cup.maintainer, cup.now)
        people = {"visitor": None, "stranger": make_user("stranger"), "appellant": appellant}
        people["verifier"] = cup.panel[0]
        expected = {
            "visitor": BY_LINK,
            "stranger": BY_LINK,
            "appellant": public,
            "verifier": public,
        }
        for address in ("revisions/1", "revisions/1%0A", "hashes%0A"):
            assert Client().get(f"/api/v1/seasons/cup/{address}").status_code == 404
    assert reached(cup, people) == expected

"""Every route, in each state of a season and for each kind of person, with secrets planted."""

import io
import re
import zipfile
from datetime import timedelta
from itertools import product

import pytest
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from arena.models import PendingTape
from arena.pending_tapes.changes import discard_tape
from arena.tape_store.attachment import attach_tape
from arena.tape_store.hashes import publish
from ratings import standings
from ratings.appeals import filing
from seasons.models import Season
from seasons.rules import micros
from submissions import tokens
from submissions.models import Flag, Token, Version
from submissions.screening import screen_season
from tests.arena.runs.support import T0, negotiator
from tests.ratings.appeals.cups import Cup, rising_tape
from tests.support.once import shared
from tests.support.rows import make_entry, make_season, make_user
from zorlek.lib.figures import money, signed_money
from zorlek.site.organising import lifecycle
from zorlek.site.organising.tape_replacement import take_back

SOURCE, LOG, TAPE = "SecretSource", "SecretLog", "secret-market"
GOLD = f"""{negotiator(0.06)}
class Gold(Negotiator):  # {SOURCE}
    def on_tick(self, state):
        print("<script>Secret" + "Log")
        state.say(*state.ticks)
        if state.ts == {T0 + 30}:
            raise ValueError("Secret" + "Log")
        return super().on_tick(state)
"""
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
ROLES = ("visitor", "rival", "team mate", "verifier", "entered maintainer", "maintainer")
PRIVATE = {"source", "log"}
BY_LINK = {"tape", "seed"}  # an unlisted season's rules and public tapes
HOUR = timedelta(hours=1)  # the clock goes on during a walk, and must not reach the close
# An address that reads none of these cannot differ between states, so one visit is enough.
SEASONS_TABLE = re.compile(
    r'(?<!COUNT\(\*\) AS "__count" )FROM "?(?!seasons_siteprofile|submissions_token)'
    r"(seasons|arena|ratings|appeals|submissions|site|django_admin)_"
)
READS_NO_SEASON = set()


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield "/" + prefix + str(each.pattern)


def addresses(cup):
    """Each route, with every real value of each parameter. An unknown parameter fails the test."""
    ids = ["1"]  # the database is new, and Gold's rows are the first of each kind
    values = {
        "sha256": [cup["Gold"].active_version.sha256],
        "board": ["composite", "pnl", "rating"],
        "division": ["hoplite"],
        "name": ["dip", "sdk"],
        "nonce": ["none"],
        **dict.fromkeys(("pk", "match_id"), ("1", "2")),
        **dict.fromkeys(("object_id", "content_type_id", "run_id"), ids),
        **dict.fromkeys(("id", "appeal_id", "number", "member"), ids),
    }
    yield from (f"/admin/submissions/flag/{flag.pk}/change/" for flag in Flag.objects.all())
    for route in dict.fromkeys(routes(get_resolver().url_patterns)):
        # Sign-in pages are allauth's, and the regular expressions are catch-alls and images.
        if not route.startswith("/accounts/") and not set("^(") & set(route):
            names = PARAMETER.findall(route)
            values["slug"] = ["gold" if "/bots/" in route else "cup"]
            for chosen in product(*(values[name] for name in names)):
                yield PARAMETER.sub("{}", route).format(*chosen)


def everything_in(response):
    body = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace") + str(response.headers)


def walk(role, user, cup, secrets):
    """Each secret that this person can reach, with the addresses that give it away."""
    client, found, now = Client(), {}, timezone.now()
    if user:
        scope = Token.Scope.MAINTAINER if user.is_staff else Token.Scope.BUILDER
        client = Client(
            headers={"Authorization": f"Bearer {tokens.issue(user, 'a', now, scope)[1]}"}
        )
        client.force_login(user)
    queries = []

    def record(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    for address in addresses(cup):
        if (role, address) in READS_NO_SEASON:
            continue
        queries.clear()
        with connection.execute_wrapper(record):
            response = client.get(address)
            text = everything_in(response)
        if not any(map(SEASONS_TABLE.search, queries)):
            READS_NO_SEASON.add((role, address))
        assert response.status_code < 500, address
        assert "<script>Secret" not in text or "html" not in response["Content-Type"], address
        for name in (name for name, secret in secrets.items() if secret.search(text)):
            found.setdefault(name, []).append(address)
    return found


@shared
def played():
    """Gold has run on the hidden tape. Its rival's team has a maintainer."""
    bots = {"Gold": GOLD, "Rival": negotiator(-0.02)}
    cup = Cup(bots, tape=rising_tape(TAPE, seconds=120), format="arena", prize_pool=0)
    Version.objects.filter(entry=cup["Gold"]).update(log=LOG)
    publish(cup.season.tapes.get())
    screen_season(cup.season, cup.now)
    mate, entrant = make_user("mate"), make_user("entrant", is_staff=True, is_superuser=True)
    for name, user in (("Gold", mate), ("Rival", entrant)):
        cup[name].members.create(season=cup.season, user=user, seat=2, attested_at=cup.now)
    users = (None, cup.builder("Rival"), mate, cup.panel[0], entrant, cup.maintainer)
    return cup, dict(zip(ROLES, users, strict=True))


@pytest.fixture
def people(django_db_reset_sequences, settings):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    return played()


def secrets_of(cup):
    run = cup["Gold"].runs.get(pk=1)
    pnl = run.equity - micros(cup.season.rules.starting_cash)
    results = (run.equity, money(run.equity), signed_money(pnl), run.journal_hash[:12])
    secrets = {
        "source": [SOURCE],
        "log": [LOG],
        "tape": [TAPE],
        "seed": [cup.season.seed],
        "result": results,
        "bot": ["Gold", '"gold"'],
    }
    return {
        name: re.compile("|".join(re.escape(str(each)) for each in forms))
        for name, forms in secrets.items()
    }


def reached(cup, people, secrets):
    found = {role: walk(role, user, cup, secrets) for role, user in people.items()}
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
    secrets, now = secrets_of(cup), cup.season.closes - HOUR
    secrets["log"] = re.compile(f"(<|&lt;)script(>|&gt;){LOG}")  # the run's, and not the trial's
    time_machine.move_to(now)
    if change:
        del people["maintainer"]
        change(cup, now)
    cup.season.refresh_from_db()
    if cup.season.cancelled_at:
        time_machine.move_to(now := cup.season.appeals_close)
    standings.refresh(cup.season, now)
    found = reached(cup, people, secrets)
    if not change:
        assert found.pop("maintainer") >= {"source", "tape", "result"}
    assert found == {role: {"bot", "source"} if role == "team mate" else {"bot"} for role in found}


def test_a_forward_season_hides_only_its_seed(people, time_machine):
    cup, people = people
    Season.objects.update(forward=True)
    cup.season.refresh_from_db()
    time_machine.move_to(now := cup.season.closes - HOUR)
    standings.refresh(cup.season, now)
    del people["maintainer"]
    assert reached(cup, people, secrets_of(cup)) == {
        role: {"bot", "tape", "result"} | (PRIVATE if role == "team mate" else set())
        for role in people
    }


@pytest.mark.parametrize("unlisted", [False, True])
def test_under_appeal_source_and_log_stay_with_the_team_and_the_maintainers(people, unlisted):
    cup, people = people
    appellant = make_entry(make_season("other"), "Other").bot.owner
    cup.lock().replay()
    cup.hear(filing.file_appeal(cup["Gold"], appellant, "correct", "It is wrong.", cup.now))
    public = {"bot", "tape", "seed", "result"}
    expected = {
        role: public | PRIVATE if role in ("team mate", "maintainer") else public for role in people
    }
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
    assert reached(cup, people, secrets_of(cup)) == expected

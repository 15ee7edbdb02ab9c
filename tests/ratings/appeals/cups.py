"""A small tournament whose bots really ran, and the people around its close."""

from datetime import timedelta

from django.test import Client
from django.utils import timezone

from arena.runs.execution.recorded import run_next
from arena.runs.schedule import schedule_runs
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from ratings import standings
from ratings.appeals import closing, filing, panels, replays
from ratings.appeals.models import Appeal, Audit
from ratings.appeals.prizes.payouts import listed
from submissions import tokens
from submissions.models import Token
from tests.arena.runs.support import T0
from tests.support.once import shared
from tests.support.rows import make_season, make_user
from tests.support.versions import entered

SECOND = timedelta(seconds=1)
BUYER = """
from zorlek.sdk import Order

class Buyer:
    def on_tick(self, state):
        market_id = next(iter(state.ticks))
        if state.ts % 20 == 0:
            return [Order.buy(market_id, SIZE)]
"""


def buyer(size):
    """On the rising tape, a larger size ranks higher."""
    return BUYER.replace("SIZE", str(size))


def rising_tape(market_id="rain", seconds=60):
    bids = {T0 + 5 * step: round(0.30 + step / 50, 2) for step in range(12)}
    rows = [
        {"ts": ts, "market_id": market_id, "bid": bid, "ask": round(bid + 0.01, 2)}
        for ts, bid in bids.items()
    ]
    return tape_of(rows, first_ts=T0, last_ts=T0 + seconds - 1)


class Cup:
    """It closed a day ago, so it takes appeals for six more."""

    def __init__(self, bots=None, slug="cup", tape=None, closed_days_ago=1, **fields):
        self.now = timezone.now().replace(microsecond=0)
        opens = self.now - timedelta(days=111 + closed_days_ago)
        rules = {"min_trading_days": 0, "min_peer_trades": 1}
        fields = {"feed": "recorded", "prize_pool": 10_000} | fields
        self.season = make_season(slug, opens, rules, **fields)
        attach_tape(self.season, tape or rising_tape())
        bots = bots or {"Gold": buyer(300), "Silver": buyer(200)}
        self.entries = {name: entered(self.season, name, source) for name, source in bots.items()}
        self.maintainer = make_user("keeper", is_staff=True, is_superuser=True)
        self.panel = [make_user("verifier-1"), make_user("verifier-2"), self.maintainer]
        self.run_bots()

    def __getitem__(self, name):
        return self.entries[name]

    def builder(self, name):
        return self[name].bot.owner

    def run_bots(self):
        schedule_runs(self.now)
        while run_next(self.now):
            pass

    def lock(self):
        closing.review(self.season, self.now)
        return self

    def replay(self, **chosen):
        for pk in Audit.objects.filter(finished_at=None, **chosen).values_list("pk", flat=True):
            assert replays.perform(pk, lambda: self.now)
        closing.review(self.season, self.now)
        return self

    def appeal(self, against="Gold", by="Silver", remedy="disqualify", **details):
        details = {"reason": "private_data"} | details
        user = self.builder(by)
        return filing.file_appeal(self[against], user, remedy, "It knew.", self.now, **details)

    def hear(self, appeal):
        """Seat the panel and run the replay, so that it can vote."""
        for place, member in enumerate(self.panel, 1):
            panels.seat(appeal, place, member, self.maintainer, self.now)
        self.replay(appeal=appeal)
        return appeal

    def decide(self, appeal, *upholds):
        self.hear(appeal)
        for member, uphold in zip(self.panel, upholds, strict=True):
            panels.cast(appeal, member, uphold, "I looked.", self.now)
        return Appeal.objects.get(pk=appeal.pk)

    def ranks(self, board="composite", revision=None):
        rows = standings.rows(revision or standings.latest(self.season), board)
        return {row.entry.bot.name: row.rank for row in rows}

    def payouts(self):
        return {payout.entry.bot.name: payout.usdc for payout in listed(self.season)}

    def holds(self):
        """Apart from the window for appeals."""
        return closing.holds(self.season, self.season.appeals_close)


@shared
def played_cup():
    return Cup()


@shared
def locked_cup():
    """With its audits queued."""
    return played_cup().lock()


@shared
def audited_cup(closed_days_ago=1):
    return Cup(closed_days_ago=closed_days_ago).lock().replay()


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def api(user, method, path, **body):
    send = getattr(Client(), method)
    scope = Token.Scope.MAINTAINER if user.is_staff else Token.Scope.BUILDER
    token, secret = tokens.issue(user, "test", timezone.now(), scope)
    headers = {"Authorization": f"Bearer {secret}"}
    answer = send(f"/api/v1{path}", body, content_type="application/json", headers=headers)
    token.delete()  # a user may have only so many
    return answer


def act(user, row, action, **fields):
    """Post one of the forms on a row's admin page."""
    data = {f"{action}-{name}": value for name, value in fields.items()} | {"action": action}
    url = f"/admin/appeals/{row._meta.model_name}/{row.pk}/change/"
    return signed_in(user).post(url, data, follow=True)

from collections import Counter

import pytest

from arena.engine.desk.clearing import Desk
from arena.engine.desk.log import DeskLog
from arena.engine.replay.replay import JournalMismatch, Replay
from arena.tape.memory import tape_of
from seasons.rules import ONE
from tests.arena.engine.desks import Haggler, seat, take_all
from tests.arena.engine.playing import row
from tests.arena.engine.scenarios import Recut, scenario
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order

SELL = [Order.buy("m", 10), Order.offer("m", "sell", 10, 0.44, message="cheap\x00", key="k")]


def arena(scripts, rows=None, seed=7):
    bots = {name: Scripted(script) for name, script in scripts.items()}
    runs = seat(tape_of(rows or [row(0)], last_ts=100), bots, seed=seed)
    Desk(list(runs.values())).advance(100)
    return runs, {name: bot.states for name, bot in bots.items()}


def test_an_offer_shows_at_one_clearing_and_settles_at_the_next_without_a_fee():
    runs, states = arena({"a": {0: SELL}, "b": {10: take_all}})
    assert states["a"][1].position("m").free_yes == 0
    assert (states["b"][9].offers, states["a"][10].offers) == ([], [])
    assert states["b"][10].offers == states["a"][10].own_offers
    assert states["b"][10].offers[0][1:8] == ("a", "m", "sell", "yes", 10, 0.44, "cheap")

    assert states["a"][20].fills == [(20, "m", "sell", "yes", 10, 0.44, 0, "peer", "k")]
    assert (states["b"][20].cash, states["b"][20].position("m").yes) == (9995.6, 10)
    (deal,) = runs["a"].take().deals
    assert (runs["b"].take().deals, deal.taker, deal.mid) == ([deal], "b", 450_000)


def test_an_offer_to_one_bot_is_hidden_from_the_rest():
    offer = Order.offer("m", "buy", 1, 0.4, to="b")
    _, states = arena({"a": {0: [offer]}, "b": {}, "c": {10: [Order.accept("a:1")]}})
    assert (len(states["b"][10].offers), states["c"][10].offers) == (1, [])
    assert states["c"][11].rejections[0].code == "unknown_offer"
    assert (states["b"][60].offers != [], states["b"][61].offers) == (True, [])
    assert states["a"][61].free_cash == 10_000


def test_neither_speed_nor_name_wins_a_rival_acceptance():
    winners = Counter()
    for seed in range(20):
        runs, _ = arena({"a": {0: SELL}, "b": {10: take_all}, "c": {19: take_all}}, seed=seed)
        (deal,) = runs["a"].take().deals
        winners[deal.taker] += 1
        assert runs["b" if deal.taker == "c" else "c"].summary().rejections == {"offer_gone": 1}
    assert min(winners["b"], winners["c"]) >= 5


@pytest.mark.parametrize(
    ("script", "rows", "code"),
    [
        ({0: SELL, 15: [Order.cancel(key="k")]}, None, "offer_gone"),
        ({0: SELL}, [row(0), row(15, 0.3, 0.5)], "no_midpoint"),
        ({0: [Order.offer("m", "buy", 1, 0.4)]}, None, "insufficient_shares"),
    ],
)
def test_an_acceptance_settles_whole_or_not_at_all(script, rows, code):
    _, states = arena({"a": script, "b": {10: take_all}}, rows)
    assert [rejection.code for rejection in states["b"][20].rejections] == [code]
    assert states["b"][100].cash == 10_000


def test_a_bot_has_ten_offers_for_up_to_an_hour_and_a_line_of_chat_a_minute():
    def talk(state):
        state.say("x" * 300)

    offers = [Order.offer("m", "buy", 1, 0.4, ttl=ttl) for ttl in (3601, *[3600] * 11)]
    runs, _ = arena({"a": {0: offers} | dict.fromkeys(range(1, 100), talk)})
    assert runs["a"].summary().rejections == {"invalid_order": 1, "too_many_orders": 1}
    assert runs["a"].take().chat == [(1, "x" * 280), (61, "x" * 280)]


def test_a_disqualified_bot_s_offers_go_and_once_reinstated_it_catches_up():
    bots = {"a": Scripted({0: SELL}), "b": Scripted()}
    runs = seat(tape_of([row(0)], last_ts=100), bots)
    desk = Desk(list(runs.values()))
    desk.advance(12)
    runs["a"].disqualify("copying")
    desk.advance(50)
    assert (len(bots["b"].states[19].offers), bots["b"].states[20].offers) == (1, [])
    runs["a"].reinstate()
    desk.advance(100)
    assert [run.summary().calls for run in runs.values()] == [101, 101]


def haggle(seed, stops):
    case = scenario(seed)
    bots = {name: Haggler(name, interval) for name, interval in {"p": 2, "q": 9, "r": 31}.items()}
    if seed % 2:
        bots["p"].tick_interval = 45
    runs = seat(Recut(case.tape, case.rng), bots, case.rules)
    log = DeskLog()
    for ts in [*sorted(case.rng.sample(sorted(case.script), stops)), case.tape.last_ts]:
        Desk(list(runs.values()), log=log).advance(ts)
    case.desk_log = log.take().splitlines(keepends=True)
    return case, runs, {name: run.take() for name, run in runs.items()}


@pytest.mark.parametrize("seed", range(16))
def test_the_desk_conserves_cash_and_shares_and_each_bot_replays_alone(seed):
    case, runs, taken = haggle(seed, stops=0)
    moved = Counter()
    for name, run in runs.items():
        cash = case.rules.starting_cash * ONE
        for fill in taken[name].fills:
            signed = fill.size if fill.side == "buy" else -fill.size
            if fill.role == "peer":
                moved[fill.ts, fill.market_id, fill.outcome] += signed
                moved[fill.ts, "cash"] -= signed * fill.price + fill.fee
        account = run.simulator.account
        assert account.cash == cash - sum(held.cost for held in account.positions.values())
        assert 0 <= account.reserved <= account.cash
        assert all(
            held.yes >= held.reserved_yes >= 0 <= held.reserved_no <= held.no
            for held in account.positions.values()
        )

        lines = taken[name].journal.splitlines(keepends=True)
        alone = Seated(lambda name=name, run=run: Haggler(name, run.driver.interval))
        replay = Replay(case.tape, case.rules, 7, lines, bot=alone, desk_log=case.desk_log)
        replay.check()
        assert (replay.run.summary(), replay.divergence) == (run.summary(), None)
    assert set(moved.values()) <= {0}
    cut, _, taken_when_cut = haggle(seed, stops=6)
    assert (taken_when_cut, cut.desk_log) == (taken, case.desk_log)


def test_the_hagglers_do_deal():
    assert sum(len(haggle(seed, stops=0)[2]["p"].deals) for seed in (0, 2, 4, 6)) > 10


def test_a_journal_grows_with_its_own_bot_and_not_with_the_field():
    def sizes(field):
        offers = {ts: [Order.offer("m", "buy", 1, 0.4, key="k")] for ts in range(0, 100, 10)}
        runs = seat(
            tape_of([row(0)], last_ts=100), {f"b{n:02}": Scripted(offers) for n in range(field)}
        )
        desk = Desk(list(runs.values()))
        desk.advance(100)
        return len(runs["b00"].take().journal), len(desk.log.take())

    (journal, log), (journal_of_many, log_of_many) = sizes(2), sizes(20)
    assert (journal_of_many, 5 * log < log_of_many < 10 * log) == (journal, True)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda lines: lines[:-1], "ends too soon"),
        (lambda lines: lines[1:], "broken hash chain"),
        (lambda lines: [line.replace(b'"buy"', b'"sell"') for line in lines], "broken hash chain"),
        (lambda lines: [b"[]\n", *lines], "unreadable line"),
    ],
)
def test_a_changed_desk_log_is_found(change, said):
    case, _, taken = haggle(0, stops=0)
    journals = [progress.journal.splitlines(keepends=True) for progress in taken.values()]
    log = change(case.desk_log)
    replays = [Replay(case.tape, case.rules, 7, lines, desk_log=log) for lines in journals]
    with pytest.raises(JournalMismatch, match=said):
        list(map(Replay.check, replays))

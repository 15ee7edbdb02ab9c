from arena.runs.host import tape_cache
from arena.runs.host.tape_cache import HostedTape, TapeCache
from arena.tape.memory import tape_of
from seasons.rules import HOUR
from tests.support.tapes import rows_of


def test_a_host_keeps_only_as_many_hours_as_its_rows_allow(monkeypatch):
    monkeypatch.setattr(tape_cache, "ROWS_KEPT", 13)
    tape = tape_of({"ts": ts, "market_id": "rain", "bid": 0.4} for ts in range(0, 5 * HOUR, 600))
    cache = TapeCache(tape)
    assert rows_of(HostedTape(cache, lambda work: work())) == rows_of(tape)
    assert [hour for hour in range(5) if cache.cached(hour * HOUR)] == [3, 4]

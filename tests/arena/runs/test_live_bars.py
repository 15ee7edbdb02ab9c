from arena.models import Run, Tape
from arena.runs.journals import journal_of
from tests.arena.runs.hosts import hosting, seal_to
from tests.arena.runs.support import T0, clean_journal, going_live

CHARTIST = """
from zorlek.sdk import Order

class Chartist:
    tick_interval = 10

    def on_tick(self, state):
        bars = state.bars("rain", 7, 20)
        state.plot("bars", len(bars))
        return [Order.buy("rain", 1 + sum(bar.high + bar.low for bar in bars))]
"""


def test_bars_and_plots_go_on_through_a_change_of_host(on_postgres):
    runs = going_live(CHARTIST)
    Tape.objects.update(sealed_ts=T0 + 9)
    for seconds in ((33, 100), (171, 299)):
        with hosting():
            for second in seconds:
                seal_to(T0 + second, runs)
    run = Run.objects.get(pk=runs[0].pk)
    assert (run.lost, run.fills) == (0, 30)
    assert b"".join(journal_of(run)) == clean_journal(run)
    assert run.plots["bars"]["ts"] == list(range(T0, T0 + 300, 10))

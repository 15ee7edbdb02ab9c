from arena.tape_store.attachment import attach_tape
from ratings import standings
from tests.arena.runs.support import drifting_tape, negotiator, run_all
from tests.support.rows import make_entry, make_season
from tests.support.versions import activate


def played_arena():
    """A recorded arena that two bots have really played, long closed."""
    season = make_season("arena", format="arena", feed="recorded", rules={"min_peer_trades": 1})
    attach_tape(season, drifting_tape(seconds=100))
    for name, margin in (("Ada", 0.06), ("<script>", -0.01)):
        activate(make_entry(season, name), negotiator(margin))
    run_all(season.window_closes)
    standings.refresh(season, season.closes)
    return season

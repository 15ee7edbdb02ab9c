"""A flag that screening really raised."""

from submissions.models import Flag
from submissions.screening import screen_entries
from tests.submissions.checks.bots import DISGUISED, ORIGINAL
from tests.support.rows import make_entry, make_season
from tests.support.versions import NOW, activate


def flagged_copy():
    season = make_season()
    activate(make_entry(season, "First"), ORIGINAL)
    activate(make_entry(season, "<script>x</script>"), DISGUISED)
    screen_entries(NOW)
    return Flag.objects.get()

import pytest

from tests.support.rows import make_user
from zorlek.site.operations.doctor import examine

pytestmark = pytest.mark.sandbox


def test_doctor_lists_each_check_once_and_each_run(live, settings):
    settings.SENDS_MAIL = True
    make_user("keeper", is_staff=True)
    checks, lags = examine(live.now)
    assert [check.name for check in checks if check.level != "ok"] == ["Settings"]
    assert len({check.name for check in checks}) == len(checks)
    assert [(lag.run, lag.seconds) for lag in lags] == [(live.run, 10)]

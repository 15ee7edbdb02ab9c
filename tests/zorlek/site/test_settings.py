import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from zorlek.settings.environment import stored_secret


def test_processes_that_start_together_share_one_private_key(tmp_path):
    path = tmp_path / "data" / "secret-key"
    with ThreadPoolExecutor(8) as pool:
        assert len({*pool.map(stored_secret, [path] * 8)}) == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [*path.parent.iterdir()] == [path]


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/", "/accounts/login/", "/admin/", "/nowhere/"])
def test_every_answer_forbids_inline_code_and_framing(client, path):
    policy = client.get(path)["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy

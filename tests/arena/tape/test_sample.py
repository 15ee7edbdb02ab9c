import json

from arena.tape.files import open_tape
from tests.support.command import zorlek


def test_the_sample_is_18_paid_markets_with_their_credit_and_what_was_assumed(tmp_path):
    info = json.loads(zorlek("tape", "info", "sample", "--json", cwd=tmp_path).stdout)
    assert "Resolved Markets (CC BY 4.0)" in info["source"]
    assert (info["filled_in"], info["has_depth"]) == (["payout times"], True)
    assert (info["outage_seconds"], info["first_ts"]) == (0, 1_790_585_113)  # seen at ...112.649
    assert "".join(f"{market['payout']:g}" for market in info["markets"]) == "000111111111101011"
    assert {market["series"] for market in info["markets"]} == {"btc-up-or-down-15m"}


def test_a_file_called_sample_is_still_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample").write_text("ts,market_id,bid,ask\n1767225600,rain,0.4,0.42\n")
    assert list(open_tape("sample").markets) == ["rain"]

import json

import pytest

from arena.tape.files import open_tape
from arena.tape.hashes import day_hashes
from tests.support.command import zorlek


def test_the_sample_has_the_recorded_prices_and_questions(recordings):
    source = recordings / "history" / "polymarket-us-35d"
    questions = json.loads(source.with_suffix(".markets.json").read_text())
    sample = open_tape("sample")
    assert day_hashes(sample) == day_hashes(open_tape(source.with_suffix(".csv.gz")))
    assert {name: info.question for name, info in sample.markets.items()} == {
        name: about["question"] for name, about in questions.items()
    }


def test_info_gives_the_credit_and_says_what_the_sample_lacks(tmp_path):
    info = json.loads(zorlek("tape", "info", "sample", "--json", cwd=tmp_path).stdout)
    assert "Dinesh Gopalakrishnan, CC BY 4.0" in info["source"]
    assert (info["filled_in"], info["has_depth"], info["has_trades"]) == ([], False, False)
    assert info["outage_seconds"] / 86_400 == pytest.approx(16.3, abs=0.05)
    assert "16 of its 35 days are outages" in " ".join(info["notes"])


def test_a_file_called_sample_is_still_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sample").write_text("ts,market_id,bid,ask\n1767225600,rain,0.4,0.42\n")
    assert list(open_tape("sample").markets) == ["rain"]

import json

from tests.support.command import zorlek


def test_a_simulated_tape_exports_and_imports_to_the_same_rows(tmp_path):
    made = zorlek("tape", "simulate", "--days", 0.05, "--out", "made.parquet", cwd=tmp_path)
    assert "simulated rows" in made.stderr
    exported = zorlek("tape", "export", tmp_path / "made.parquet").stdout
    assert exported.startswith("ts,market_id,mid,bid,ask,last,size,bid_size,ask_size,payout\n")
    (tmp_path / "made.csv").write_text(exported)
    zorlek("tape", "import", "made.csv", "--out", "again.parquet", cwd=tmp_path, check=True)
    first, again = (
        json.loads(zorlek("tape", "info", tmp_path / name, "--json").stdout)
        for name in ("made.parquet", "again.parquet")
    )
    assert first["day_hashes"] == again["day_hashes"]
    assert first["rows"] == exported.count("\n") - 1


def test_a_bad_tape_gets_one_line_and_writes_nothing(tmp_path):
    (tmp_path / "bad.csv").write_text("ts,market_id,bid,ask\n1,m,0.4,0.5\n2,m,0.4,1.5\n")
    result = zorlek("tape", "import", "bad.csv", "--out", "tape.parquet", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(
        "zorlek: bad.csv, line 3: ask '1.5' must be a price from 0 to 1."
    )
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]

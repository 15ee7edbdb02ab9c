import gzip
import json

import pytest

from arena.feeds.listings import Listing
from arena.feeds.polymarket.captures import read_capture, read_listings
from arena.tape.files import open_tape
from tests.support.command import zorlek
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError

RAIN = Listing("rain", "0xc0", "10", "9")


def best(second, bid, ask, token="10"):
    fields = {"market": "0xc0", "asset_id": token, "best_bid": bid, "best_ask": ask}
    return json.dumps({"event_type": "best_bid_ask", "timestamp": f"{second}500", **fields})


def resolved(second, **winner):
    fields = {"market": "0xc0", "timestamp": f"{second}000", **winner}
    return json.dumps({"event_type": "market_resolved", **fields})


@pytest.fixture
def capture(tmp_path):
    def write(*lines):
        (tmp_path / "frames.jsonl").write_text("\n".join(lines))
        return tmp_path / "frames.jsonl"

    return write


def test_unknown_frames_and_a_last_line_cut_short_are_counted_and_skipped(capture, tmp_path):
    lines = [
        best(1, "0.4", "0.42"),
        "",
        "PONG",
        '{"event_type":"novel"}',
        best(2, "0.5", "0.52", "9"),
    ]
    path = capture(*lines, best(3, "0.1", "0.2")[:-9])
    result = zorlek("tape", "import", path, "--out", tmp_path / "tape.parquet", check=True)
    assert "1 of an unknown kind, 1 malformed or cut short" in result.stderr
    assert "smaller token id" in result.stderr
    rows = rows_of(open_tape(tmp_path / "tape.parquet"))
    assert [row[:3] for row in rows] == [(1, "0xc0", 0.59), (2, "0xc0", 0.51)]


def test_a_gzip_file_with_no_end_keeps_its_whole_lines(tmp_path):
    lines = "".join(best(second, "0.4", f"0.{4200 + second}") + "\n" for second in range(1, 500))
    (tmp_path / "frames.gz").write_bytes(gzip.compress(lines.encode(), 0)[:-30])
    tape, survey = read_capture(tmp_path / "frames.gz", [RAIN])
    assert (tape.last_ts, survey.skipped) == (498, {"malformed": 1})


def test_the_clock_never_steps_back(capture):
    tape, _ = read_capture(capture(best(5, "0.4", "0.42"), best(4, "0.5", "0.52")), [RAIN])
    assert [row[:3] for row in rows_of(tape)] == [(5, "rain", 0.51)]


@pytest.mark.parametrize(("outage_after", "seconds"), [((), [1, 2, 99]), ((98,), [1, 99])])
def test_a_long_silence_is_an_outage_unless_it_is_allowed(capture, outage_after, seconds):
    path = capture(best(1, "0.4", "0.42"), best(99, "0.5", "0.52"))
    assert [row.ts for row in rows_of(read_capture(path, [RAIN], *outage_after)[0])] == seconds


@pytest.mark.parametrize(
    ("winner", "in_gamma", "payout"),
    [("10", None, 1), ("9", None, 0), ("", 0.5, 0.5), ("", None, None)],
)
def test_a_resolution_pays_the_named_winner_or_gammas_result(capture, winner, in_gamma, payout):
    path = capture(best(1, "0.4", "0.42"), resolved(2, winning_asset_id=winner))
    last = rows_of(read_capture(path, [RAIN._replace(payout=in_gamma)])[0])[-1]
    assert (last.ts, last.bid, last.payout) == (2, None, payout)


def test_files_with_nothing_usable_are_refused(capture):
    with pytest.raises(InputError, match="no book, price or trade event"):
        read_capture(capture("[]", '{"event_type":"novel"}'))
    with pytest.raises(InputError, match="is not JSON"):
        read_listings(capture("slug,id"))
    with pytest.raises(InputError, match="no Gamma market"):
        read_listings(capture('{"markets": [{"id": "1"}]}'))


def test_a_capture_keeps_the_facts_and_a_v2_markets_fractional_payout(venue, record, tmp_path):
    facts = {"events": [{"slug": "weather"}], "negRisk": True, "orderPriceMinTickSize": 0.01}
    venue.add("rain", bid=0.40, ask=0.42, version="v2", positionIds=["1", "2"], **facts)
    rig = record()
    rig.wait(1)
    venue.resolve("rain", 0.3125)
    rig.wait(20)
    rows = rig.rows()
    (tmp_path / "frames.gz").write_bytes(rig.stretches[0].frames)
    tape, _ = read_capture(tmp_path / "frames.gz")
    assert (rows_of(tape), rows[-1].payout) == (rows, 0.3125)
    assert tape.markets["rain"][3:6] == ("weather", True, 0.01)


def test_a_capture_may_change_format_at_an_upgrade_but_not_to_a_newer_one(capture):
    market = ["rain", "0xc0", "10", "9", "1", "Rain?", ["Yes", "No"], None]
    lines = [
        '#zorlek-1 ["second",1]',
        f"#zorlek-1 {json.dumps(['start', [market]])}",
        best(1, "0.4", "0.42"),
        '#zorlek-2 ["second",2]',
        f"#zorlek-2 {json.dumps(['start', [[*market, None, None, None]]])}",
        best(2, "0.5", "0.52"),
    ]
    assert [row.bid for row in rows_of(read_capture(capture(*lines))[0])] == [0.4, 0.5]
    with pytest.raises(InputError, match="newer format"):
        read_capture(capture(*lines, '#zorlek-4 ["second",3]'))
    with pytest.raises(InputError, match="damaged recorder's note"):
        read_capture(capture(*lines, f"#zorlek-2 {json.dumps(['start', [[*market, [], 7, 'x']]])}"))


def test_recording_says_so_when_polymarket_cannot_be_used(venue, tmp_path):
    venue.failing["/markets/keyset"] = 422
    result = zorlek("tape", "record", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.endswith("/markets/keyset answered with status 422.\n")
    assert not [*tmp_path.iterdir()]

"""A stranger downloads a run's bundle and checks it with `zorlek verify`."""

import json
import zipfile
from dataclasses import replace

import pytest

from arena.engine.journal import LINK, Journal
from arena.tape.files import open_tape, write_tape
from arena.tape.memory import MemoryTape
from arena.tape.slices import join
from arena.tape_store.hashes import publish
from tests.arena.runs.support import T0
from tests.ratings.appeals.cups import buyer
from tests.support.command import verify, zorlek

pytestmark = pytest.mark.sandbox


@pytest.fixture
def bundle(cup, client, tmp_path):
    """Unpacked, with the season's published hashes beside it."""
    publish(cup.season.tapes.get())
    (tmp_path / "hashes.json").write_bytes(client.get("/seasons/cup/hashes.json").content)
    download = client.get(f"/runs/{cup['Gold'].runs.get().pk}/bundle.zip")
    (tmp_path / "bundle.zip").write_bytes(download.getvalue())
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "bundle")
    return tmp_path / "bundle"


def edit_journal(bundle, kind, old, new, relink):
    """Change the second line of a kind, and return its second. A forger would mend the links."""
    path = bundle / "journal.jsonl"
    lines = path.read_text().splitlines(keepends=True)
    place = [n for n, line in enumerate(lines) if json.loads(line)["is"] == kind][1]
    assert old in lines[place]
    lines[place] = lines[place].replace(old, new)
    if relink:
        forged = Journal()
        forged.unlinked += [line.partition(LINK)[0] for line in lines]
        lines = forged.take()
    path.write_text("".join(lines))
    return json.loads(lines[place])["ts"]


def test_it_gives_the_boards_score_and_holds_no_source_or_log(cup, bundle):
    archive, hashes = bundle.with_suffix(".zip"), bundle.with_name("hashes.json")
    result = zorlek("verify", archive, "--hashes", hashes, "--json")
    report = json.loads(result.stdout)
    standing = cup["Gold"].standings.get(board="composite")
    assert (report["score"], report["luck"]["t"]) == (standing.score, standing.luck_t)
    assert report["published"] == [
        "season",
        "rules",
        "seed",
        "tape days",
        "tape",
        "package",
        "journal",
    ]
    files = {path.name: path.read_bytes() for path in bundle.iterdir()}
    assert files.keys() == {"bundle.json", "journal.jsonl", "tape.parquet"}
    assert not any(b"Buyer" in content for content in files.values())


@pytest.mark.parametrize("relink", [False, True])
def test_a_changed_fill_is_named(bundle, relink):
    ts = edit_journal(bundle, "fill", '"size":300', '"size":301', relink)
    assert verify(bundle)["ts"] == ts


@pytest.mark.parametrize(("relink", "later"), [(False, 0), (True, 1)])
def test_a_changed_order_is_named_by_its_link_or_else_by_its_fill(bundle, relink, later):
    ts = edit_journal(bundle, "orders", '"buy",300', '"buy",301', relink)
    assert verify(bundle)["ts"] == ts + later


def test_a_changed_tick_is_named_though_no_order_met_it(bundle):
    tape = open_tape(bundle / "tape.parquet")
    rows = join(list(tape.blocks()))
    depth = rows.bid_size.copy()
    depth[2] = 77
    changed = MemoryTape(replace(rows, bid_size=depth), tape.markets, tape.origin)
    (bundle / "tape.parquet").unlink()
    write_tape(changed, bundle / "tape.parquet")
    assert verify(bundle)["problems"] == [f"The tape was changed at second {T0 + 10}."]


@pytest.mark.parametrize(
    ("field", "named"), [("score", "score"), ("seed", "seed"), ("luck_t", "luck")]
)
def test_a_changed_claim_is_named(bundle, field, named):
    manifest = json.loads((bundle / "bundle.json").read_text())
    manifest[field] += 1
    (bundle / "bundle.json").write_text(json.dumps(manifest))
    assert named in verify(bundle)["problems"][0]


def test_a_rivals_sound_bundle_cannot_pass_as_this_bots(bundle):
    manifest = json.loads((bundle / "bundle.json").read_text())
    (bundle / "bundle.json").write_text(json.dumps(manifest | {"bot": "silver"}))
    assert verify(bundle)["verified"]
    assert "disagree" in verify(bundle, "--hashes", bundle.with_name("hashes.json"))["problems"][0]


@pytest.mark.parametrize(("size", "ts"), [(300, None), (299, T0)])
def test_the_team_can_rerun_its_bot(bundle, size, ts):
    (bundle.parent / "bot.py").write_text(buyer(size))
    assert verify(bundle, "--bot", bundle.parent / "bot.py")["ts"] == ts

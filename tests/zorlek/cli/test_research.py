"""The research options of `backtest`, and `sweep`."""

import json
import zipfile

import pandas as pd
import pytest

from arena.tape.files import SAMPLE, open_tape
from arena.tape_store.attachment import attach_tape
from tests.support.command import zorlek
from tests.support.rows import make_season
from tests.zorlek.research.bots import RISING, SOURCE, START, write_files

pytestmark = pytest.mark.sandbox


@pytest.fixture
def run(tmp_path):
    write_files(tmp_path, RISING)

    def command(name, *options, tape=("--tape", "tape.parquet")):
        return zorlek(name, "holder.py", *tape, *options, cwd=tmp_path)

    return command


def test_a_bundle_records_its_parameters_and_verifies_with_the_bot(run, tmp_path):
    span = ("--from", "2026-01-02", "--to", "2026-01-05")
    done = run("backtest", "--param", "size=7", *span, "--bundle", "run.zip")
    assert "Class Holder (holder.py, line 5) with size=7. Rules: rulebook." in done.stdout
    manifest = json.loads(zipfile.ZipFile(tmp_path / "run.zip").read("bundle.json"))
    assert (manifest["params"], len(manifest["figures"]["closes"])) == ({"size": 7}, 3)
    assert zorlek("verify", "run.zip", "--bot", "holder.py", cwd=tmp_path).returncode == 0


def test_fills_have_their_key_and_mid_and_the_log_its_times(run, tmp_path):
    run("backtest", "--fills", "fills.csv", "--log", "bot.log")
    header, fill = (tmp_path / "fills.csv").read_text().split()
    assert header.endswith(",role,key,mid")
    assert fill.endswith(",taker,'=first,0.200000")
    assert (tmp_path / "bot.log").read_text().startswith("[2026-01-01 00:00:00] cash 10000.0\n")


def test_versus_sets_two_bots_side_by_side(run):
    options = ("--param", "outcome=no", "--versus", "holder.py")
    result = json.loads(run("backtest", *options, "--json").stdout)
    versus = result["versus"]
    assert (versus["bot"], versus["params"], versus["keeps_sign"]) == ("holder-2", {}, 1)
    assert versus["difference"] == pytest.approx(result["score"] - versus["score"])
    assert "holder-2 leads by" in run("backtest", *options).stdout


SELLER = """
from zorlek.sdk import Order
class Seller:
    tick_interval = 60
    def on_tick(self, state):
        if state.cash == 10_000:
            return [Order.buy("m", 100), Order.offer("m", "sell", 100, 0.25, ttl=600)]
        return [Order.accept(offer.id) for offer in state.offers]
"""


def test_a_desk_shows_each_bots_edge_and_rating(run, tmp_path):
    (tmp_path / "holder.py").write_text(SELLER)
    (tmp_path / "buyer.py").write_text(SELLER.replace("state.cash == 10_000", "False"))
    lines = run("backtest", "--to", START + 600, "--against", "buyer.py").stdout.splitlines()
    assert [line.split()[:4] + line.split()[-2:] for line in lines[-2:]] == [
        ["holder", "1", "0", "0", "+25.00%", "1662"],
        ["buyer", "0", "0", "1", "-25.00%", "1337"],
    ]


def test_a_disqualified_run_prints_no_score(run):
    done = run("backtest", "--param", "fault=raise")
    assert (done.returncode, "Disqualified" in done.stdout) == (1, True)
    assert "Score" not in done.stdout
    assert "/ 100" not in done.stdout


def test_in_process_says_which_pin_to_install(tmp_path):
    write_files(tmp_path, RISING)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text(f"import statsmodels\n{SOURCE}")
    (tmp_path / "mine/requirements.txt").write_text("statsmodels==0.14.4")
    done = zorlek("backtest", "mine", "--tape", "tape.parquet", "--in-process", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("Install it with: pip install statsmodels==0.14.4\n")


def test_a_tape_that_lost_its_footer_is_refused(tmp_path):
    half = pd.read_parquet(SAMPLE).iloc[:200]
    half.attrs.clear()
    half.to_parquet(tmp_path / "half.parquet")
    done = zorlek("tape", "info", tmp_path / "half.parquet")
    assert (done.returncode, "`zorlek tape cut`" in done.stderr) == (2, True)


def test_a_sweep_lists_the_best_first_and_reports_a_heat_map(run, tmp_path):
    grid = ("--param", "size=100,1000", "--param", "outcome=no,yes", "--jobs", "1")
    done = run("sweep", *grid, "--json", "--report", "sweep.html")
    runs = json.loads(done.stdout)["runs"]
    assert (done.returncode, done.stderr) == (0, "")
    assert runs[0]["params"] == {"size": 1000, "outcome": "yes"}
    assert [each["score"] for each in runs] == sorted(
        (each["score"] for each in runs), reverse=True
    )
    page = (tmp_path / "sweep.html").read_text()
    assert all(f">{each['score']:.1f}</td>" in page for each in runs)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("backtest --param sise=1", "Is it size?"),
        ("backtest --param size=1,2", "size must be a whole number"),
        ("backtest --param size", "NAME=VALUE"),
        ("backtest --from 2027-01-01", "It runs from 2026-01-01"),
        ("backtest --season practice", "named by its address"),
        ("backtest --versus nobody", "Cannot read nobody"),
        ("sweep", "Holder has tick_interval, size"),
        ("sweep --param size=1 --param size=2", "once"),
        ("sweep --param size=1:2000:1", "--samples"),
        ("sweep --param size=1 --folds 0", "from 1 to 20 folds"),
        ("sweep --param size=1 --report holder.py", "named twice"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_cause(run, words, said):
    done = run(*words.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_a_season_gives_its_rules_and_its_public_tape(run, live_server, tmp_path, monkeypatch):
    monkeypatch.setenv("ZORLEK_CACHE_DIR", str(tmp_path / "cache"))
    season = make_season(feed="practice", settings={"taker_fee": 0.01})
    url = f"{live_server.url}/seasons/{season.slug}/composite/?page=2"
    assert "has no public tape yet" in run("backtest", "--season", url, tape=()).stderr
    attach_tape(season, open_tape(tmp_path / "tape.parquet"))
    result = json.loads(run("backtest", "--season", url, "--json", tape=()).stdout)
    assert (result["rules"]["taker_fee"], result["fees"]) == (0.01, 2.11)
    assert (result["tape"]["first_ts"], result["seed"]) == (START, season.seed)
    absent = run("backtest", "--season", f"{live_server.url}/seasons/absent/")
    assert "no such season" in absent.stderr


def test_stress_names_what_the_profit_depends_on(run, tmp_path):
    done = run("stress", "--to", "2026-01-06", "--in-process", "--json", "--report", "stress.html")
    result = json.loads(done.stdout)
    runs = {each["condition"]: each for each in result["runs"]}
    assert next(iter(runs)) == "plain"
    assert runs["double fees"]["fees"] == pytest.approx(2 * runs["plain"]["fees"])
    assert runs["half the depth"]["markets"]["m"] == pytest.approx(
        runs["plain"]["markets"]["m"] / 2
    )
    assert runs["spread a cent wider"]["equity"] < runs["plain"]["equity"]
    assert {"orders 3 s late", "orders 10 s late", "calls 7,200 s later"} < set(runs)
    assert runs["without m"]["fills"] == 0
    assert "one event (m)" in result["depends_on"]
    assert result["verdict"] in (tmp_path / "stress.html").read_text()


def test_every_tape_is_run_and_the_spread_of_scores_is_shown(run, tmp_path):
    (tmp_path / "other").mkdir()
    write_files(tmp_path / "other", [60, 50, 40])
    options = ("--tape", "other/tape.parquet", "--in-process")
    result = json.loads(run("backtest", *options, "--json").stdout)
    rising, falling = (each["score"] for each in result["tapes"])
    assert (result["scores"]["lowest"], result["scores"]["highest"]) == (falling, rising)
    assert f"{falling:.2f}" in run("backtest", *options).stdout.split("other/tape.parquet")[-1]


def test_an_option_given_twice_is_refused(run):
    done = run("backtest", "--seed", "1", "--seed", "2")
    assert (done.returncode, "--seed" in done.stderr) == (2, True)


def test_a_result_says_where_its_pnl_came_from_and_whether_it_is_luck(run):
    result = json.loads(run("backtest", "--in-process", "--json").stdout)
    parts = result["attribution"]
    assert result["markets"] == {"m": pytest.approx(result["equity"] - 10_000)}
    assert parts["spread"] - parts["fees"] + parts["drift"] == pytest.approx(result["markets"]["m"])
    assert parts["markouts"][0]["moves"]["1 minute"] is None
    printed = run("backtest", "--in-process").stdout
    assert result["luck"]["sentence"] in printed
    assert "not measurable" in printed

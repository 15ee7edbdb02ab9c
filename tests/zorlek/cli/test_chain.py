"""`zorlek chain flows` on recorded mainnet and testnet transactions."""

import json

import pytest
from typer.testing import CliRunner

from arena.algorand.files import read_transactions
from arena.algorand.transactions import net
from tests.support.algorand.chain import FEE, Chain, key_of, send, transaction
from tests.support.command import zorlek
from zorlek.cli.chain import app
from zorlek.lib.errors import InputError

ARBITRAGEUR = "AACCDJTFPQR5UQJZ337NFR56CC44T776EWBGVJG5NY2QFTQWBWTALTEN4A"
KNOWN = [
    ("INDQXWQX", ARBITRAGEUR, "swap", {0: 2_215, 31566704: 0, 386195940: 0, 408898501: 0}),
    (
        "INDQXWQX",
        "2PIFZW53RHCSFSYMCFUBW4XOCXOMB7XOYQSQ6KGT3KVGJTL4HM6COZRNMM",
        "flow",
        {0: 2_770_045, 31566704: -586_582},
    ),
    (
        "WYEGSIGW",
        "AIIWFDYAMB6EUBLGT5BNBBUG573BL4EDQM6BGV6WYERIBX5XSE6FYKJPVE",
        "swap",
        {0: 695_142, 1284444444: -104_857_600},
    ),
    (
        "XVVC7UDL",
        "MDIVKI64M2HEKCWKH7SOTUXEEW6KNOYSAOBTDTS32KUQOGUT75D43MSP5M",
        "flow",
        {0: 597_000, 850924184: 1},
    ),
    (
        "VIXTUMAP",
        "AT3QNHSO7VZ2CPEZGI4BG7M3TIUG7YE5KZXNAE55Z4QHHAGBEU6K2LCJUA",
        "flow",
        {642327435: -5},
    ),
    ("563MNGEL", "SMO6HD4QPUGP2PI5HVE6SXQPBXGXOHB6HFKXY4RMUWM56S7BVDK2U7ALKU", "fee", {0: -1_000}),
    (
        "JBDSQEI3",
        "6MO6VE4DBZ2ZKNHHY747LABB5QGSH6V6IQ4EZZW2HXDFXHHQVKRIVRHSJM",
        "flow",
        {0: -1_000, 523683256: -300_000},
    ),
]
ADA, BO = key_of("Ada").address, key_of("Bo").address


def flows(path, address, *options):
    arguments = [str(path), "--address", address, "--json", *options]
    report = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    changes = {int(asset): amount for asset, amount in report["net"].items()}
    return changes, [group["kind"] for group in report["groups"]]


def recorded(recordings, start):
    (path,) = (recordings / "algorand/recorded/transactions").glob(f"*-{start}*")
    return path


@pytest.fixture
def swap():
    chain = Chain()
    chain.balances[ADA][0], chain.balances[BO] = 9_000, {0: FEE, 7: 2**64 - 1}
    return chain.confirm(send(ADA, BO, 5_000), send(BO, ADA, 2**64 - 1, 7))


@pytest.mark.parametrize(("start", "address", "kind", "changes"), KNOWN)
def test_known_figures(recordings, start, address, kind, changes):
    assert flows(recorded(recordings, start), address) == (changes, [kind])


def test_an_app_accounts_history(recordings):
    (path,) = (recordings / "algorand/asastats").glob("*.json")
    changes, _ = flows(path, "2ASZECPEH4ALJWHFN2MKPAS355GC6MDARIC3MFVZCN6NJF76HZPU4R274Q")
    assert changes == {0: 500_000, 123755640: 450_000_000_000}


def test_the_command_itself_prints_the_arbitrage(recordings):
    path = recorded(recordings, "INDQXWQX")
    done = zorlek("chain", "flows", path, "--address", f" {ARBITRAGEUR.lower()} ")
    assert done.stdout.endswith("Net, after 14,000 microALGO in fees: +2,215 microALGO\n")


def test_every_recording_reads_and_names_each_account_that_it_moves(recordings):
    paths = [*recordings.glob("algorand/recorded/transactions/*")]
    paths += recordings.glob("algorand/sdk-testing/*Transactions*")
    transactions = [each for path in paths for each in read_transactions(path)]
    assert len(transactions) == 48 + 39 + 10
    for each in transactions:
        issued = net(each.moves, "")
        assert all(n == -issued.get(a, 0) for a, n in net(each.moves, *each.named).items())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda rows: rows,
        lambda rows: {"current-round": 9, "transactions": rows[::-1]},
        lambda rows: [{"transactions": rows}, {"transactions": rows[1:]}, {"transactions": []}],
        lambda rows: [{"transaction": row} for row in rows],
    ],
)
def test_a_file_in_any_shape_gives_the_same_answer(tmp_path, swap, wrap, encoding):
    path = tmp_path / "swap.json"
    path.write_text(json.dumps(wrap(swap)), encoding=encoding)
    assert flows(path, ADA) == ({0: -6_000, 7: 2**64 - 1}, ["peer"])


def test_only_named_peers_are_bots(tmp_path, swap):
    path = tmp_path / "swap.json"
    path.write_text(json.dumps(swap))
    assert flows(path, ADA, "--peer", BO)[1] == ["peer"]
    assert flows(path, ADA, "--peer", ARBITRAGEUR)[1] == ["flow"]


def test_an_asset_made_and_destroyed_nets_to_nothing(tmp_path):
    chain, path = Chain(), tmp_path / "made.json"
    chain.balances[ADA][0] = 2 * FEE
    asset = chain.create(ADA, "MOON")
    chain.confirm(transaction("acfg", ADA, asset_config_transaction={"asset-id": asset}))
    path.write_text(json.dumps([raw for raw, _ in chain.transactions]))
    assert flows(path, ADA)[0] == {0: -2 * FEE, asset: 0}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-9], "is not JSON"),
        (lambda text: "[" * 100_000, "is not JSON"),
        (lambda text: '{"account": {}}', "Expected an indexer's page"),
        (lambda text: text.replace('"fee"', '"cost"'), "has no 'fee' field"),
        (lambda text: text.replace(str(2**64 - 1), "1.8446744073709552e19"), "not a whole number"),
        (lambda text: text.replace('"pay"', '"Pay"'), "tx-type 'Pay' is not one of pay, axfer"),
        (lambda text: text.replace("5000", "-5000"), "not a whole number"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, swap, spoil, cause):
    path = tmp_path / "bad.json"
    path.write_text(spoil(json.dumps(swap)))
    with pytest.raises(InputError, match=cause):
        flows(path, ADA)


def test_a_mistyped_address_is_bad_usage(tmp_path):
    done = zorlek("chain", "flows", tmp_path / "any.json", "--address", "B" + ARBITRAGEUR[1:])
    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr == "zorlek: That is not an Algorand address: check all 58 letters and digits.\n"
    )

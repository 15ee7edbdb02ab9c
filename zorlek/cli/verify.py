import json
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.bundle.manifest import MANIFEST, ChainManifest, RunManifest
from arena.bundle.reader import Bundle, open_bundle, read_json, validated
from arena.bundle.verification import Differs, Hashes
from arena.tape.block import TapeSource
from arena.tape.files import open_tape
from ratings.verification import verify_chain, verify_run
from submissions.checks.package import load
from submissions.checks.problems import Rejected
from submissions.checks.zips import pack
from zorlek.cli.options import AsJson
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable
from zorlek.research.backtests.figures import equity_notes
from zorlek.research.progress import tape_progress

app = typer.Typer()

Findings = dict[str, Any]


@app.command()
def verify(
    path: Annotated[Path, typer.Argument(metavar="BUNDLE", help="The zip, or it unpacked.")],
    bot: Annotated[
        Path | None, typer.Option(metavar="BOT", help="Rerun this bot too, in the sandbox.")
    ] = None,
    tape: Annotated[
        Path | None, typer.Option(metavar="TAPE", help="For a bundle that only names its tape.")
    ] = None,
    hashes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The season's published hashes.json.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Recompute a result from its bundle, offline, and name the first second that differs."""
    with open_bundle(path) as bundle:
        document, name = bundle.manifest(), f"{MANIFEST} in {path}"
        is_chain = document.get("kind") == "chain"
        manifest: ChainManifest | RunManifest = (
            validated(ChainManifest, document, name)
            if is_chain
            else validated(RunManifest, document, name)
        )
        result: Findings = {"status": "ok", "verified": True, "problems": [], "ts": None}
        result |= {"kind": manifest.kind, "season": manifest.season, "bot": manifest.bot}
        try:
            if isinstance(manifest, RunManifest):
                result |= _verify_run(bundle, manifest, bot, tape, hashes)
            elif bot or tape or hashes:
                raise InputError("A chain bot's bundle takes no --bot, --tape or --hashes.")
            else:
                result |= verify_chain(bundle, manifest)
        except Differs as differs:
            result |= {"status": "not_verified", "verified": False}
            result |= {"problems": [str(differs)], "ts": differs.ts}
    # A bundle's text is untrusted, so strip terminal control characters.
    print(json.dumps(result) if as_json else "\n".join(map(printable, _report(result))))
    raise typer.Exit(0 if result["verified"] else 1)


def _verify_run(
    bundle: Bundle, manifest: RunManifest, bot: Path | None, tape: Path | None, hashes: Path | None
) -> Findings:
    source = open_tape(tape) if tape else _own_tape(bundle, manifest)
    with ExitStack() as stack:
        published = player = same_package = None
        if hashes:
            document = read_json(stack.enter_context(hashes.open("rb")), str(hashes))
            published = validated(Hashes, document, str(hashes))
        if bot:
            try:
                package = load(pack(bot), manifest.entry_class)
                # Only the sandbox needs Linux, so everything else verifies on any system.
                from arena.bundle.rerun import sandboxed  # noqa: PLC0415

                player = sandboxed(package, manifest)
            except Rejected as rejected:
                raise InputError(f"{bot}: {rejected.problems[0]}") from None
            stack.enter_context(player)
            same_package = package.sha256 == manifest.package_sha256
        show = stack.enter_context(tape_progress("Replaying", source))
        found = verify_run(bundle, manifest, source, player, published, show)
    return found | {"same_package": same_package}


def _own_tape(bundle: Bundle, manifest: RunManifest) -> TapeSource:
    if tape := bundle.tape():
        return tape
    place = f" from {printable(manifest.tape.url)}" if manifest.tape and manifest.tape.url else ""
    raise InputError(f"{bundle.name} does not hold its tape. Download it{place} and pass --tape.")


def _report(result: Findings) -> list[str]:
    subject = f"{result['bot']} in {result['season']}" if result["bot"] else "this backtest"
    if not result["verified"]:
        return [f"Not verified: {subject}.", *result["problems"], *_first_difference(result["ts"])]
    figures = _chain_figures(result) if result["kind"] == "chain" else _run_figures(result)
    rows = [f"{name:<14}{value}" for name, value in figures.items()]
    notes = equity_notes(result["unpaid"], result["unscored"]) if result["kind"] == "run" else []
    if luck := result.get("luck"):
        notes.insert(0, luck["sentence"])
    return [f"Verified: {subject}.", "", *rows, *notes]


def _first_difference(ts: int | None) -> list[str]:
    if ts is not None:
        with suppress(OverflowError, OSError, ValueError):  # a forged timestamp may be out of range
            return [f"First difference: second {ts}, {datetime.fromtimestamp(ts, UTC):%F %T} UTC."]
    return []


def _run_figures(result: Findings) -> dict[str, str]:
    endings = {
        "finished": "ran to the end of the tape",
        "disqualified": f"disqualified at second {result['reached_ts']}: {result['reason']}",
        "running": f"stopped at second {result['reached_ts']}, before the end of the tape",
    }
    bots = {
        None: "not rerun; --bot does that",
        True: "rerun, and gave the same orders",
        False: "rerun, and gave the same orders, though its zip is not the one that ran",
    }
    compared = ", ".join(result["published"])
    return {
        "Run": endings[result["run_status"]],
        "Made by": f"Zorlek {result['release']}",
        "Rules": result["preset"],
        "Score": "none" if result["score"] is None else f"{result['score']:.2f}",
        "Equity": f"{result['equity']:,.2f} ({result['pnl']:+,.2f})",
        "Fills": f"{result['fills']:,}, with {result['fees']:,.2f} in fees",
        "Closes": f"{len(result['closes'])}, on {result['trading_days']} live trading days",
        "Bot": bots[result["same_package"]],
        "Published": f"agrees on: {compared}" if compared else "not compared; --hashes does that",
        "Journal hash": result["journal_hash"],
        "Tape hash": result["tape_sha256"],
        "Seed hash": result["seed_sha256"],
        "Package hash": result["package_sha256"],
    }


def _chain_figures(result: Findings) -> dict[str, str]:
    tally = Counter(match["result"] for match in result["matches"])
    return {
        "Address": result["address"],
        "PnL": f"{result['pnl']:+,.6f} ALGO",
        "Matches": f"{tally['win']} won, {tally['draw']} drawn, {tally['loss']} lost, "
        f"{tally[None]} not rated",
    }

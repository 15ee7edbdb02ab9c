import json
import sys
import time
from contextlib import closing, suppress
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import quote

import typer

from submissions.checks.inspection import Rejected, inspect
from submissions.checks.zips import pack
from zorlek.cli.options import AsJson, Bot
from zorlek.cli.terminal import say
from zorlek.lib.api_client import LOCAL_SITE, ApiClient, Json, RateLimited
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.text import printable

app = typer.Typer()

OWN_WORK = (
    "This bot is my own work, not a thin wrapper on a signal service, "
    "and I accept any terms and privacy notice of the site"
)
ADULT = "I am 18 or over"
ATTEST_HELP = f"When first entering: {OWN_WORK}. Unless the season waives it: {ADULT}."
POLL_SECONDS = 1.0
UNDECIDED = ("queued", "trying")


@app.command()
def submit(
    bot: Bot,
    season: Annotated[
        str, typer.Option(metavar="SLUG", help="Needed if several seasons are open.")
    ] = "",
    name: Annotated[str, typer.Option(help="The bot's name, when first entering a season.")] = "",
    attest: Annotated[bool, typer.Option("--attest", help=ATTEST_HELP)] = False,
    site: Annotated[
        str, typer.Option(metavar="URL", envvar="ZORLEK_SITE_URL", help="The deployment.")
    ] = LOCAL_SITE,
    token: Annotated[str, typer.Option(envvar="ZORLEK_TOKEN", help="From your dashboard.")] = "",
    wait: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the verdict.")
    ] = 900,
    as_json: AsJson = False,
) -> None:
    """Pack a bot, upload it, wait for its trial run and print the verdict."""
    try:
        data = pack(bot)
        entry = str(inspect(data).entry)  # check locally first, to save an upload
    except Rejected as rejected:
        found = {"problems": rejected.problems, "warnings": rejected.warnings}
        outcome: dict[str, Any] = {"status": "rejected", "reason": rejected.reason, **found}
        outcome |= dict.fromkeys(["season", "sha256", "page", "confirm_by"])
        outcome |= {"entry": rejected.entry or None, "held": False, "held_because": ""}
    else:
        with closing(ApiClient(site, token)) as client:
            slug = _enter(client, season, name, attest)
            version = client.post(f"/seasons/{slug}/versions", files={"package": ("bot.zip", data)})
            say(printable(f"Uploaded {version['sha256'][:12]} to {slug}."))
            outcome = _outcome(slug, _wait_for_verdict(client, slug, version, wait), entry)
    print(json.dumps(outcome) if as_json else _summary(outcome))
    if outcome["status"] == "rejected" or outcome["held"]:
        raise typer.Exit(1)
    if outcome["status"] != "ok" and wait:
        raise InputError(f"No verdict came in {wait} seconds. The upload is still in the queue.")


def _enter(client: ApiClient, slug: str, name: str, attested: bool) -> str:
    """The season to upload to, entered now if it was not before."""
    entries = {entry["season"]: entry for entry in client.get("/me")["entries"]}
    slug = slug or _only_open_season(client, entries)
    if slug in entries:
        if name and name.casefold() != entries[slug]["name"].casefold():
            entered = printable(entries[slug]["name"])
            raise InputError(f"You are in {slug} as {entered}. Leave out --name to upload for it.")
        return slug
    season = client.get(f"/seasons/{quote(slug, safe='')}")
    adult = season.get("adults_only", True)  # a site on 0.1.0 does not say
    statement = f"{ADULT}. {OWN_WORK}" if adult else OWN_WORK
    if sys.stdin.isatty():
        name = name or typer.prompt(f"Your bot's name in {printable(season['name'])}", err=True)
        attested = attested or typer.confirm(statement, err=True)
    if not (name and attested):
        raise InputError(f"To enter {slug}, add --name NAME and --attest, which says: {statement}.")
    client.post(f"/seasons/{slug}/entries", json={"name": name, "adult": adult, "own_work": True})
    say(printable(f"Entered {slug} as {name}."))
    return slug


def _only_open_season(client: ApiClient, entries: dict[str, Json]) -> str:
    seasons = client.get("/seasons?limit=500")["items"]
    slugs = {s["slug"] for s in seasons if s["takes_entries"] and s["format"] != "chain"}
    slugs |= {slug for slug, entry in entries.items() if entry["takes_uploads"]}
    if not slugs:
        raise InputError("No season is taking uploads now.")
    if len(slugs) > 1:
        raise InputError(printable(f"Choose a season with --season: {', '.join(sorted(slugs))}."))
    return str(slugs.pop())


def _wait_for_verdict(client: ApiClient, slug: str, version: Json, wait: int) -> Json:
    """The version once it is decided, or as it stands when `wait` seconds are up."""
    deadline, said = time.monotonic() + wait, ""
    while version["status"] in UNDECIDED and time.monotonic() < deadline:
        place = version["queue_position"]
        if (state := f"Number {place} in the queue." if place else "On its trial run.") != said:
            say(printable(said := state))
        time.sleep(POLL_SECONDS)
        with suppress(PlatformError, RateLimited):  # the upload is stored, so keep polling
            version = client.get(f"/seasons/{slug}/versions/{version['sha256']}")
    return version


def _outcome(slug: str, version: Json, entry: str) -> Json:
    status = "ok" if version["status"] == "accepted" else version["status"]
    # A package that is uploaded again shows its old findings until its new trial run ends.
    decided = status not in UNDECIDED
    return {
        "status": status,
        "reason": (version["reason"] or None) if decided else None,
        "problems": version["problems"] if decided else [],
        "warnings": version["warnings"] if decided else [],
        "season": slug,
        "sha256": version["sha256"],
        "page": version["page"],
        "entry": version["entry"] if decided else entry,
        "held": version["held"],
        # A site that is finishing a season on release 0.1.0 sends neither.
        "held_because": version.get("held_because", ""),
        "confirm_by": version.get("confirm_by"),
    }


def _summary(outcome: Json) -> str:
    accepted = f"Not active yet. {outcome['held_because']}" if outcome["held"] else "Accepted."
    heads = {"ok": accepted, "rejected": f"Rejected ({outcome['reason']})."}
    lines = [heads.get(outcome["status"], "Waiting for its trial run.")]
    if outcome["entry"]:
        lines.append(f"  Entry class: {outcome['entry']}")
    lines += [f"  {problem}" for problem in outcome["problems"]]
    lines += [f"  Warning: {warning}" for warning in outcome["warnings"]]
    if outcome["held"]:
        until = datetime.fromisoformat(outcome["confirm_by"])
        lines += [
            f"Your active version stays, unless you confirm this one by {until:%F %R} UTC.",
            'To confirm, press "Use it anyway" on your entry\'s page, or send with your token:',
            f"  POST /api/v1/seasons/{outcome['season']}/versions/{outcome['sha256']}/confirm",
        ]
    lines.append(f"Your entry: {outcome['page']}" if outcome["page"] else "Nothing was uploaded.")
    return "\n".join(map(printable, lines))

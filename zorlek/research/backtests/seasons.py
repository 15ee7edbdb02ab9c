"""A season's rules, markets and public tape, from a site's API."""

import hashlib
import json
import re
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import httpx

from arena.sandbox.runtimes import cached_at
from arena.tape.files import atomic_write, open_tape
from arena.tape.hashes import tape_hash
from seasons.rules import Rules
from zorlek.lib.api_client import ApiClient, Json, NotFound
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.text import printable

_ADDRESS = re.compile(r"(https?://.+?)(?:/api/v1)?/seasons/([\w-]+)(?:[/?#].*)?")
_STAGES = ("live", "feedback", "shakedown")  # in order of preference


@dataclass(frozen=True)
class PublicSeason:
    site: str
    slug: str
    rules: Rules
    seed: int | None  # None until it is revealed
    series: list[str]  # slugs, if it rolls

    def tape(self) -> Path:
        """Downloaded once, and kept under its hash."""
        public = [tape for tape in self._tapes() if tape["download"]]
        if not public:
            raise InputError(
                f"{self.slug} has no public tape yet. To use its rules on another, add --tape."
            )
        chosen = public[0]
        key = hashlib.sha256(json.dumps([self.site, self.slug, chosen["sha256"]]).encode())
        kept = cached_at("tapes", key.hexdigest())
        if not kept.exists():
            # Behind a proxy, the site may not know its own address.
            path = httpx.URL(chosen["download"]).raw_path
            _download(httpx.URL(self.site).copy_with(raw_path=path), kept, chosen["sha256"])
        return kept

    def live_markets(self) -> list[str]:
        """The markets of its latest public tape that have yet to end, by the venue's slugs."""
        real = [tape for tape in self._tapes() if tape["markets"] and not tape["simulated"]]
        if not real:
            raise InputError(
                f"{self.slug} has no public markets from the venue. To use its rules on others, "
                "add --market or --series."
            )
        chosen, now = real[0], time.time()
        open_ = [each["market_id"] for each in chosen["markets"] if (each["end_ts"] or now) >= now]
        if not open_:
            raise InputError(
                f"The markets of {self.slug} have all ended. To use its rules on today's, "
                "add --market or --series."
            )
        return open_

    def _tapes(self) -> list[Json]:
        tapes = _get(self.site, f"/tapes?season={self.slug}").get("items", [])
        return [tape for stage in _STAGES for tape in tapes if tape["stage"] == stage]


def season_at(url: str) -> PublicSeason:
    """`url` is the address of any of the season's pages."""
    found = _ADDRESS.fullmatch(url.strip())
    if not found:
        raise InputError(
            "A season is named by its address, as in https://example.org/seasons/practice/, "
            f"not {url!r:.80}."
        )
    site, slug = found.groups()
    season = _get(site, f"/seasons/{slug}")
    if season.get("format") == "chain":
        raise InputError(f"{slug} is a chain season, which has no tape and runs no bots.")
    if not isinstance(settings := season.get("rules"), dict):
        raise PlatformError(f"{site} does not answer as Zorlek's API does.")
    if unknown := settings.keys() - Rules.settings().keys():
        raise InputError(printable(f"{slug} has the rule {min(unknown):.60}. Upgrade Zorlek."))
    seed = str(season.get("seed"))
    revealed = int(seed) if seed.isdecimal() else None
    return PublicSeason(site, slug, Rules.stored(settings), revealed, season.get("series", []))


def _get(site: str, path: str) -> Json:
    with closing(ApiClient(site)) as client:
        try:
            return client.get(path)
        except NotFound:
            raise InputError(
                f"There is no such season: {site}/api/v1{path} was not found."
            ) from None


def _download(url: httpx.URL, path: Path, sha256: str) -> None:
    try:
        with atomic_write(path) as part:
            download = httpx.stream("GET", url, timeout=60, follow_redirects=True)
            with download as response, part.open("wb") as file:
                file.writelines(response.raise_for_status().iter_bytes())
            if tape_hash(open_tape(part, str(url))) != sha256:
                raise PlatformError(f"The tape at {url} does not have its published hash.")
    except httpx.HTTPError as error:
        raise PlatformError(printable(f"Cannot download {url}: {error}")) from error

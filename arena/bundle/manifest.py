"""`bundle.json`: what a bundle is about, and the result that it claims. Amounts are millionths."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from seasons.rules import Rules, seed_hash
from zorlek.lib.release import UNNAMED, VERSION

FORMAT = 3  # 2 added the desk's log, `params` and `restores`; 3 `release`, the class and luck
CHAIN_FORMAT = 1
MANIFEST = "bundle.json"
JOURNAL = "journal.jsonl"
DESK_LOG = "desk.jsonl"
TAPE = "tape.parquet"
EVIDENCE = "evidence.json"


@dataclass(frozen=True)
class Figures:
    """The results that a replay must reproduce."""

    reached_ts: int
    journal_hash: str
    calls: int
    lost: int
    fills: int
    fees: int
    cash: int
    equity: int
    trading_days: int
    closes: list[int]

    @classmethod
    def of(cls, run: object) -> Self:
        """From the engine's summary or a stored run, which use the same names."""
        return cls(**{name: getattr(run, name) for name in FIGURES})


FIGURES = tuple(each.name for each in fields(Figures))


@dataclass(frozen=True)
class TapeRecord:
    sha256: str
    days: dict[str, str]
    url: str = ""  # where the tape is published
    hours: dict[int, str] = field(default_factory=dict)  # see `checksums`


@dataclass(frozen=True, kw_only=True)
class RunManifest:
    format: int = FORMAT
    kind: Literal["run"] = "run"
    release: str = UNNAMED  # the release of Zorlek that began the run
    season: str = ""  # slugs; a local backtest has neither
    bot: str = ""
    rules: dict[str, bool | int | float | str]
    seed: int
    seed_sha256: str
    package_sha256: str
    entry_class: str = ""  # the class that ran; formats 1 and 2 do not name it
    runtime: str = ""  # the locked versions of the bot's dependencies
    params: dict[str, Any] = field(default_factory=dict)  # a backtest's overrides of the bot's own
    restores: list[int] = field(default_factory=list)  # the seconds at which the bot was restored
    score: float | None  # None if the run was disqualified
    luck_t: float | None = None  # None if the run's release did not work it out
    luck_events: int | None = None
    figures: Figures
    tape: TapeRecord | None = None  # the writer fills it in

    @classmethod
    def of(
        cls,
        rules: Rules,
        seed: int,
        run: object,
        score: float | None,
        package_sha256: str,
        lock: str = "",
    ) -> Self:
        return cls(
            release=VERSION,
            rules=rules.to_json(),
            seed=seed,
            seed_sha256=seed_hash(seed),
            package_sha256=package_sha256,
            runtime=lock,
            restores=list(getattr(run, "restores", ())),
            score=score,
            luck_t=getattr(run, "luck_t", None),
            luck_events=getattr(run, "luck_events", None),
            figures=Figures.of(run),
        )


@dataclass(frozen=True, kw_only=True)
class ChainManifest:
    format: int = CHAIN_FORMAT
    kind: Literal["chain"] = "chain"
    season: str
    bot: str
    evidence_sha256: str


def evidence_hash(evidence: dict[str, Any]) -> str:
    """Of its content, however the file is laid out."""
    return hashlib.sha256(json.dumps(evidence, sort_keys=True).encode()).hexdigest()

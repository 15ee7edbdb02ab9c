"""`package`: writes a class's files, once a backtest has shown that they trade as it does."""

import ast
import io
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from itertools import zip_longest
from os import PathLike
from pathlib import Path

from arena.engine.journal import Record, records
from seasons.rules import DAY
from submissions.checks.archive import unpack
from submissions.checks.imports import absolute_imports
from submissions.checks.inspection import inspect
from submissions.checks.problems import Rejected
from submissions.checks.requirements import ALLOWED, FILE
from submissions.checks.sources import parse_sources
from submissions.checks.zips import zip_files
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import Conditions, conditions_of
from zorlek.research.backtests.runs import FinishedRun, run_backtest
from zorlek.research.backtests.tapes import Tape
from zorlek.research.bots.entrants import Entrant, load
from zorlek.research.library import last_conditions
from zorlek.research.packaging.module import HEADER, BotModule
from zorlek.sdk.harness.loader import ParameterError, default_of, like_default

CHECK_DAYS = 3  # of the default tape, for a class that has not been backtested


def package(
    bot: type,
    path: str | PathLike[str],
    params: Mapping[str, object] | None = None,
    tape: Tape | None = None,
) -> Path:
    """Write `bot` as it stands, with `params` as its defaults, to a folder or a `.zip`.

    The imports, functions, classes, values and files that it uses go with it, and its packages are
    pinned as they are installed. The class and the package must first give the same orders on
    `tape`, which by default is the one that the class last ran on. Raises `InputError` if they do
    not, and `Rejected` if the result would fail the upload checks.
    """
    if not isinstance(bot, type):
        raise InputError(f"package takes a class with an on_tick method, not {bot!r:.80}.")
    own, path = load(bot, in_process=True).with_params(params or {}), Path(path).expanduser()
    if not _may_replace(path):
        raise InputError(f"{path} holds another bot, which would be lost. Name a new place.")
    try:
        values = {n: like_default(n, v, default_of(bot, n)) for n, v in own.package.params.items()}
    except ParameterError as error:
        raise InputError(str(error)) from None
    files = BotModule(bot, values).files
    files[FILE] = _requirements(files).encode()
    data = zip_files(files)
    written = Entrant(own.name, inspect(data), [])
    if (entry := written.package.entry.name) != bot.__name__:
        raise InputError(f"{entry}, which {bot.__name__} uses, would run in its place.")
    is_chosen = tape is not None or bot in last_conditions
    _check_same_orders(own, written, _conditions_for(bot, tape), is_chosen)
    unzipped = {path / name: content for name, content in files.items()}
    for file, content in ({path: data} if path.suffix.lower() == ".zip" else unzipped).items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return path


def _conditions_for(bot: type, tape: Tape | None) -> Conditions:
    if tape is None and bot in last_conditions:
        return last_conditions[bot]
    conditions = conditions_of(tape)
    first_days = conditions.tape.first_ts + CHECK_DAYS * DAY
    return conditions.between(None, first_days if tape is None else None)


def _check_same_orders(
    own: Entrant, written: Entrant, conditions: Conditions, is_chosen: bool
) -> None:
    """A bot may fail on a tape that its builder did not choose, which lacks its markets."""
    (_, expected), (run, found) = (_run_with_replies(each, conditions) for each in (own, written))
    failure = "".join(f" {line}" for line in run.log.splitlines()[-1:])
    for first, second in zip_longest(expected, found):
        if first != second:
            ts = min(each["ts"] for each in (first, second) if each)
            raise InputError(
                f"The package would not trade as {own.entry} does: they first differ at second "
                f"{ts}.{failure if run.summary.lost or run.summary.reason else ''} Look for a "
                "value that was changed inside an imported module, a file outside the working "
                "folder, or a generator that has no seed. Nothing was written."
            )
    if run.summary.reason and is_chosen:
        raise InputError(
            f"{own.entry} is disqualified on the tape, so nothing was written. "
            f"{run.summary.sentence}{failure}"
        )
    if not any(record["is"] == "orders" for record in found):
        warnings.warn(
            f"{own.entry} placed no order on the tape, so comparing it with its package proved "
            "little. Give package() a tape that it trades on.",
            stacklevel=3,
        )


def _run_with_replies(entrant: Entrant, conditions: Conditions) -> tuple[FinishedRun, list[Record]]:
    journal = io.BytesIO()
    run = run_backtest([entrant], conditions, journal=journal)
    lines = journal.getvalue().splitlines()
    return run, list(records(lines, "built", "unbuilt", "orders", "lost"))


def _requirements(files: Mapping[str, bytes]) -> str:
    used = set()
    for tree in parse_sources(files)[0].values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                used |= {module.partition(".")[0] for module in absolute_imports(node)}
    # A pickle loads best in the versions that saved it.
    pickles = b"".join(data for name, data in files.items() if name.endswith(".pickle"))
    used |= {module for module in ALLOWED.values() if f"{module}.".encode() in pickles}
    names = (name for name, module in ALLOWED.items() if module in used and module in sys.modules)
    return "".join(f"{name}=={metadata.version(name)}\n" for name in names)


def _may_replace(path: Path) -> bool:
    if path.is_file():
        with suppress(Rejected):
            return unpack(path.read_bytes())[0].get("bot.py", b"").startswith(HEADER.encode())
        return False
    own = path / "bot.py"
    if own.is_file():
        return own.read_bytes().startswith(HEADER.encode())
    return not path.exists() or not any(path.iterdir())

"""`backtest` and `sweep`, as scripts and notebooks call them."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from zorlek.research.backtests.conditions import Conditions, conditions_of
from zorlek.research.backtests.runs import run_backtest
from zorlek.research.backtests.tapes import Moment, Tape
from zorlek.research.bots.entrants import Bot, load, load_rivals
from zorlek.research.experiments.grid import split_rules
from zorlek.research.experiments.sweeps import Fit, run_sweep
from zorlek.research.results import Result, Sweep

# The conditions of each class's last run. `package` checks its output under the same ones.
last_conditions: WeakKeyDictionary[type, Conditions] = WeakKeyDictionary()


def backtest(
    bot: Bot,
    tape: Tape | None = None,
    params: Mapping[str, object] | None = None,
    *,
    start: Moment = None,
    stop: Moment = None,
    preset: str | None = None,
    rules: Mapping[str, object] | None = None,
    season: str | None = None,
    seed: int | None = None,
    against: Sequence[Bot] = (),
    in_process: bool = False,
) -> Result:
    """Run a bot on the engine that seasons use. The arguments are those of `zorlek backtest`.

    A path runs in the sandbox, and a class in this process. Raises `Rejected` for a package that
    fails the checks, and `InputError` for any other bad argument.
    """
    conditions = conditions_of(tape, start, stop, preset, rules, season, seed)
    own = load(bot, in_process).with_params(params or {})
    rivals = load_rivals(own, [against] if isinstance(against, str) else against, in_process)
    _remember(bot, conditions)
    return Result(run_backtest([own, *rivals], conditions))


def sweep(
    bot: Bot,
    tape: Tape | None = None,
    params: Mapping[str, object] | None = None,
    *,
    folds: int | None = None,
    fit: Fit | None = None,
    samples: int | None = None,
    jobs: int | None = None,
    start: Moment = None,
    stop: Moment = None,
    preset: str | None = None,
    rules: Mapping[str, object] | None = None,
    season: str | None = None,
    seed: int | None = None,
    in_process: bool = False,
) -> Sweep:
    """Backtest every combination of `params`, which lists each parameter's values, on all cores.

    A rule may list values too. `fit(past_tape)` returns more parameters, such as a model, and is
    called for each fold with only the tape before it. Interrupting returns the runs that are done.
    """
    first, rule_grid = split_rules(rules or {})
    conditions = conditions_of(tape, start, stop, preset, first, season, seed)
    own = load(bot, in_process)
    _remember(bot, conditions)
    return Sweep(run_sweep(own, conditions, params or {}, rule_grid, folds, samples, jobs, fit))


def _remember(bot: Bot, conditions: Conditions) -> None:
    if isinstance(bot, type):
        last_conditions[bot] = conditions

import numpy as np
import pytest

from tests.submissions.checks.bots import accepted
from zorlek.lib.errors import InputError
from zorlek.research.bots.params import read_params, types_in_source, types_of_class
from zorlek.research.experiments.grid import combinations, read_grid
from zorlek.sdk.harness.loader import instance_of

SOURCE = """
from collections import deque
HOUR = 3600
class Base:
    inherited = -0.5
class Bot(Base):
    window = 4 * HOUR
    half = HOUR / 2
    stake: float = 1
    fast, slow = 5, 20
    on = True
    name = "a"
    bands = (1, 2)
    weights = {"a": 1}
    cap = None
    seen = deque()
    _own = 1
    def on_tick(self, state): pass
"""
TYPES = types_in_source(accepted({"bot.py": SOURCE}))


def built(source):
    exec(source, names := {"__name__": __name__})
    return names["Bot"]


def test_a_parameter_is_a_plain_class_attribute_in_source_and_in_memory_alike():
    assert types_of_class(built(SOURCE)) == TYPES
    assert (TYPES["window"], TYPES["half"], TYPES["stake"]) == (int, float, float)
    assert {"inherited", "slow", "tick_interval"} <= TYPES.keys()
    assert TYPES.keys().isdisjoint({"seen", "_own", "HOUR", "on_tick"})


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("window", " 1e3", 1000),
        ("window", np.int64(7), 7),
        ("window", "007", 7),
        ("stake", "2", 2.0),
        ("stake", np.float32(0.1), 0.1),
        ("on", "False", False),
        ("on", "0", False),
        ("name", "12", "12"),
        ("bands", "3,4", [3, 4]),
        ("weights", "{'b': 2}", {"b": 2}),
        ("cap", "5", 5),
        ("cap", "None", None),
        ("cap", "rain", "rain"),
    ],
)
def test_a_value_is_read_as_the_type_of_its_default(name, given, value):
    assert repr(read_params(TYPES, {name: given}, "Bot")) == repr({name: value})


@pytest.mark.parametrize(
    ("name", "given"),
    [("window", "2.5"), ("window", True), ("stake", "nan"), ("on", "maybe"), ("weights", {1: 2})],
)
def test_a_value_of_another_type_is_refused(name, given):
    with pytest.raises(InputError, match=f"{name} must be"):
        read_params(TYPES, {name: given}, "Bot")


def test_a_misspelt_name_is_refused_with_those_that_exist():
    with pytest.raises(InputError, match=r"no parameter 'windw'. Is it window\? .* stake, fast"):
        read_params(TYPES, {"windw": 1}, "Bot")


@pytest.mark.parametrize(
    "head",
    [
        "class Bot:",
        "from dataclasses import dataclass\n@dataclass(slots=True)\nclass Bot:",
        "from pydantic import BaseModel\nclass Bot(BaseModel):",
    ],
)
def test_it_reaches_plain_classes_dataclasses_and_models(head):
    source = f"{head}\n    size: int = 1\n    bands: tuple = (1,)\n    def on_tick(self, state): 0"
    types = types_in_source(accepted({"bot.py": source, "requirements.txt": "pydantic==2.7.0"}))
    assert types == types_of_class(built(source))
    bot = instance_of(built(source), read_params(types, {"size": "5", "bands": "[2,3]"}, "Bot"))
    assert (bot.size, bot.bands) == (5, (2, 3))


def test_a_grid_takes_lists_ranges_and_text():
    given = {"stake": "0.1:0.3:0.1", "bands": "(1,2),[3]", "window": "5, 5.0,6,", "slow": range(2)}
    assert read_grid(TYPES, given | {"fast": 3, "on": "[true, no]"}, "Bot") == {
        "stake": [0.1, 0.2, 0.3],
        "bands": [[1, 2], [3]],
        "window": [5, 6],
        "slow": [0, 1],
        "fast": [3],
        "on": [True, False],
    }


@pytest.mark.parametrize("values", ["", "1:5:0", "5:1:1", "0:999999999999:1"])
def test_an_empty_or_endless_range_is_refused(values):
    with pytest.raises(InputError, match="from 1 to 10,000 values"):
        read_grid(TYPES, {"window": values}, "Bot")


def test_a_large_grid_is_refused_unless_it_is_sampled():
    grid = {name: list(range(10_000)) for name in "abcdef"}
    with pytest.raises(InputError, match=r"at most 1,000.*--samples"):
        combinations(grid, None, 0)
    drawn = combinations(grid, 50, 0)
    assert len({tuple(each.values()) for each in drawn}) == 50
    assert drawn == combinations(grid, 50, 0) != combinations(grid, 50, 1)

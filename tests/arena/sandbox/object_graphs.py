"""Writes bots whose state is a seeded graph of the objects that a plain pickle would change.

A part has lines for the module, an expression that the constructor keeps as `x`, and a step that
changes `x` and gives something to print. `@` becomes the part's number, and `n` counts the calls.
"""

import random
import re
from textwrap import dedent, indent
from typing import NamedTuple


class Part(NamedTuple):
    top: str
    make: str
    step: str


PLAIN = {
    "a sentinel in a dataclass": Part(
        """
        UNSET@ = object()
        @dataclasses.dataclass(frozen=True, slots=True)
        class Plan@:
            size: object = UNSET@
            seen: list = dataclasses.field(default_factory=list)
        """,
        "Plan@()",
        "return Plan@().size is UNSET@, x.size is dataclasses.fields(x)[0].default, Plan@().seen",
    ),
    "a sentinel in a named tuple": Part(
        """
        class Unset@: pass
        UNSET@ = Unset@()
        class Row@(typing.NamedTuple):
            size: typing.Optional["int"] = UNSET@
        """,
        "Row@()",
        "return Row@().size is UNSET@, x.size is UNSET@",
    ),
    "numbers and a library's sentinels": Part(
        "NOTHING@ = float('-inf')",
        "[NOTHING@, math.nan, dataclasses.MISSING]",
        "return x[0] is NOTHING@, x[1] is math.nan, x[2] is dataclasses.MISSING",
    ),
    "a cache": Part(
        """
        @functools.lru_cache(maxsize=4, typed=True)
        def first@(key, *, side=0): return Bot.calls
        @functools.cache
        def ever@(key): return [Bot.calls]
        """,
        "first@",
        "return x(n * n % 7), first@(n % 2, side=1), ever@(n % 5), x.cache_info()",
    ),
    "a cached method": Part(
        """
        class Model@:
            @functools.lru_cache(maxsize=None)
            def first(self, key): return Bot.calls
            @functools.cached_property
            def born(self): return Bot.calls
        """,
        "Model@()",
        "return x.first(n % 4), x.born",
    ),
    "state on an enum member": Part(
        """
        class Side@(enum.Enum):
            UP = []
            DOWN = 2
            def __init__(self, value): self.hits = 0
        class Mode@(enum.IntFlag):
            A = 1
            B = 2
        """,
        "Side@.DOWN, Mode@.A | Mode@.B",
        "x[0].hits += 1; Side@.UP.value.append(n)\n"
        "return Side@(2).hits, len(Side@.UP.value), x[1] is Mode@(3)",
    ),
    "methods' mutable defaults": Part(
        """
        class Tools@:
            @staticmethod
            def a(seen=[]): seen.append(1); return len(seen)
            @classmethod
            def b(cls, *, seen=[]): seen.append(1); return len(seen)
            @property
            def c(self, seen=[]): seen.append(1); return len(seen)
            def __call__(self, seen=[]): seen.append(1); return len(seen)
        """,
        "Tools@()",
        "return Tools@.a(), x.b(), x.c, x()",
    ),
    "a decorator's closure": Part(
        """
        def counted@(function):
            calls = 0
            @functools.wraps(function)
            def wrapper():
                nonlocal calls
                calls += 1
                return calls + function()
            return wrapper
        class Counter@:
            @staticmethod
            @counted@
            def next(): return 0
        """,
        "Counter@.next",
        "if n == 2: Counter@.next = staticmethod(counted@(x))\nreturn x(), Counter@.next()",
    ),
    "names that are rebound or deleted": Part(
        """
        COLD@ = True
        class Phase@:
            def warm(self): return "warm"
            def act(self): return "cold"
        """,
        "Phase@(), globals()",
        "if n == 2: Phase@.act = Phase@.warm; del x[1]['COLD@']\n"
        "return x[0].act(), 'COLD@' in globals()",
    ),
    "a set's order": Part(
        "",
        "set(range(0, 4000, 16))",
        "x -= set(range(0, 3800, 16)); x.add(n * 64); x.add(str(n)); return x.pop(), list(x)",
    ),
    "shared attributes": Part(
        """
        class Borg@:
            shared = {"n": 0}
            def __init__(self): self.__dict__ = self.shared
        class Bag@(dict):
            def __init__(self): self.__dict__ = self
        class Tally@(collections.defaultdict): pass
        """,
        "Borg@(), Bag@(), Tally@(int), types.MappingProxyType(Borg@.shared)",
        "x[0].n += 1; x[1].n = n; x[2].n = getattr(x[2], 'n', 0) + 1\n"
        "return Borg@().n, x[1], x[2].n, x[3]['n']",
    ),
    "weak references": Part(
        "class Node@: pass\nNODE@ = Node@()",
        "weakref.ref(NODE@), weakref.WeakKeyDictionary({NODE@: 0})",
        "x[1][NODE@] += 1; return x[0]() is NODE@, x[1][NODE@]",
    ),
    "a generic function": Part(
        """
        @functools.singledispatch
        def size@(value): return 0
        @size@.register
        def _(value: int, seen=[]): seen.append(value); return len(seen)
        """,
        "size@",
        "return x(n), size@('')",
    ),
    "data in a library and the process": Part(
        "math.calls@ = 0",
        "None",
        "math.calls@ += 1; os.environ['N@'] = os.environ.get('N@', '') + '.'\n"
        "decimal.getcontext().prec += 1\n"
        "return math.calls@, os.environ['N@'], decimal.getcontext().prec",
    ),
}
NUMERIC = {
    "views of an array": Part(
        "",
        "(a := np.zeros((4, 6), order='F')), a[1], a.T[::-2], a.view(), a[2:, 3].view(np.recarray)",
        "x[1][n % 6] += n; x[2][0] += 1; x[4][0] += 2; return x[0].tolist(), x[3].sum()",
    ),
    "views whose array nothing else holds": Part(
        "",
        "(a := np.zeros(9)[1:])[:5], np.lib.stride_tricks.sliding_window_view(a, 3)",
        "x[0][n % 5] += n; return x[1].sum(axis=1).tolist(), x[1].flags.writeable",
    ),
    "views of a buffer, of objects and of records": Part(
        "",
        "(b := bytearray(8)), np.frombuffer(b, 'u1')[2:], (o := np.array([[], 1, 'a'], object)),"
        " o[1:], (r := np.zeros(3, 'i4,M8[s]')), r[1], r['f0']",
        "x[1][0] = n; x[3][0] = n; x[5]['f0'] += 1; x[6][2] += 2\n"
        "return bytes(x[0]), x[2].tolist(), x[4].tolist()",
    ),
    "an array that is resized, and a masked one": Part(
        "",
        "np.zeros(1), (a := np.zeros(3)), np.ma.array(a, mask=[0, 1, 0]), np.nan",
        "x[0].resize(n + 1, refcheck=False); x[1][:] += n\n"
        "return len(x[0]), x[2].sum(), x[3] is np.nan",
    ),
    "a frame over an array": Part(
        "",
        "(a := np.zeros((3, 2))), pd.DataFrame(a, copy=False), pd.Series(a[0], copy=False)",
        "x[0][n % 3] += n; return x[1].sum().tolist(), x[2].tolist()",
    ),
    "parts of a frame": Part(
        "",
        "(f := pd.DataFrame({'a': [0.0] * 4, 'b': 1, 'c': pd.Timestamp(0), 'd': 'x'})), f['a'],"
        " f.iloc[1:3], f.copy(deep=False), pd.Index(f['b']), f['a'].to_numpy()",
        "if n > 5: x[0].iloc[1, 0] += 1\nif n > 7: x[1].iloc[2] += 1; x[0].iloc[0, 1] += 1\n"
        "return [each.tolist() for each in (x[0].a, x[1], x[2].a, x[3].b, x[4], x[5])]",
    ),
}
_IMPORTS = "collections, dataclasses, decimal, enum, functools, math, os, types, typing, weakref"
# Where the constructor puts a part, and how a call finds it again.
_HOMES = (
    ("self.part@ = x", "self.part@"),
    ("Bot.part@ = [x]", "Bot.part@[0]"),
    ("globals()['PART@'] = x", "PART@"),
    ("self.part@ = lambda x=x: x", "self.part@()"),
    ("self.part@ = (lambda x: lambda: x)(x)", "self.part@()"),
    ("self.part@ = {'x': x, 'bot': self}", "self.part@['bot'].part@['x']"),
    ("self.part@ = functools.partial(dict, x=x)", "self.part@()['x']"),
)


def bot_of(parts, seed):
    """Every part is kept in two places, and each call reaches it through one of them."""
    rng = random.Random(seed)
    top, build, steps = [f"import {_IMPORTS}"], [], []
    if any(name in NUMERIC for name in parts):
        top.append("import numpy as np, pandas as pd")
    for number, name in enumerate(rng.sample(list(parts), len(parts))):
        part, homes = parts[name], rng.choices(_HOMES, k=2)
        step = f"def step@(x, n):\n{indent(part.step, '    ')}"
        top += [_numbered(dedent(part.top), number), _numbered(step, number)]
        build.append(_numbered(f"x = {part.make}", number))
        keep, find = zip(
            *([_numbered(text, f"{number}{k}x") for text in home] for k, home in enumerate(homes)),
            strict=True,
        )
        build += keep
        steps.append(f"print({name!r}, step{number}([{', '.join(find)}][n % 2], n))")
    lines = [
        *top,
        "class Bot:\n    calls = 0\n    def __init__(self):",
        indent("\n".join(build), " " * 8),
        "    def on_tick(self, state):\n        n = Bot.calls = Bot.calls + 1",
        indent("\n".join(steps), " " * 8),
    ]
    return "\n".join(lines) + "\n"


def _numbered(text, number):
    """An `@` that starts a line is a decorator's."""
    return re.sub(r"(?<=\w)@", str(number), text)

"""Imports and calls that the sandbox would stop, where the source alone shows them.

The sandbox is what contains a bot. This tells a builder at upload what would otherwise end a run.
"""

import ast
import posixpath
import re
from collections.abc import Iterator

from submissions.checks.entry_point import EntryPoint
from submissions.checks.imports import ImportPolicy, absolute_imports
from submissions.checks.problems import SANDBOX_BREAKOUT, Problem
from submissions.checks.reachability import Place, Reach, reached
from submissions.checks.sources import Trees, dotted_name, imported, locate

_SUBPROCESS = re.compile(
    r"subprocess\.(Popen|run|call|check_call|check_output|getoutput|getstatusoutput)"
    r"|os\.(system|popen|fork|forkpty|exec[lv]p?e?|spawn[lv]p?e?|posix_spawnp?)"
    r"|asyncio\.create_subprocess_(exec|shell)|multiprocessing\.Pool|pty\.(spawn|fork)"
)
_NETWORK = re.compile(r"socket\.create_connection|urllib\.request\.(urlopen|urlretrieve)")
_LISTENS = re.compile(r"(^|\.)(listen|create_server|start_server|\w*(HTTP|TCP)Server)$")
_WRITABLE = ("/tmp/", "/dev/", "/proc/self/fd/")


def find_breakouts(
    trees: Trees, entry: EntryPoint | None, policy: ImportPolicy
) -> tuple[list[Problem], list[Problem]]:
    """Problems for code that a run gets to, and warnings for code that it might."""
    places = reached(trees, entry)
    names = {path: _imported_names(path, trees) for path in {p.file for p in places.values()}}
    # A bot with a server of its own may be talking to itself, which is allowed.
    serves = any(isinstance(n, ast.Call) and _LISTENS.search(dotted_name(n.func)) for n in places)
    problems, warnings = [], []
    for node, place in places.items():
        for problem in _judge(node, place, names[place.file], policy, serves):
            if place.reach is Reach.SURELY:
                problems.append(problem)
            else:
                effect = (
                    "is disqualified" if problem.reason == SANDBOX_BREAKOUT else "loses the call"
                )
                text = f"{problem.text} If this line ever runs, the bot {effect}."
                warnings.append(problem._replace(text=text))
    return problems, warnings


def _judge(
    node: ast.AST, place: Place, names: dict[str, str], policy: ImportPolicy, serves: bool
) -> Iterator[Problem]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for module in absolute_imports(node):
            yield from policy.problems(module, node.lineno, place)
    elif isinstance(node, ast.Call):
        first, dot, rest = dotted_name(node.func).partition(".")
        function = names.get(first, "") + dot + rest
        if function in ("importlib.import_module", "__import__"):
            yield from policy.problems(_text(node, 0, "name"), node.lineno, place)
        elif action := _forbidden_action(function, node, serves):
            yield Problem(place.file, node.lineno, f"The bot {action}.", SANDBOX_BREAKOUT)


def _forbidden_action(function: str, call: ast.Call, serves: bool) -> str | None:
    if _SUBPROCESS.fullmatch(function):
        return f"starts a subprocess with {function}"
    local = serves or _text(call, 0, "url").startswith(("file:", "data:"))
    if _NETWORK.fullmatch(function) and not local:
        return f"opens a network connection with {function}"
    if function in ("open", "io.open") and set(_text(call, 1, "mode")) & set("wax+"):
        path = posixpath.normpath(_text(call, 0, "file"))
        if path.startswith("/") and not path.startswith(_WRITABLE):
            return "writes to a file outside /tmp"
    return None


def _text(call: ast.Call, position: int, keyword: str) -> str:
    """An argument's value, if it is written out as a string."""
    given = call.args[position : position + 1] + [
        k.value for k in call.keywords if k.arg == keyword
    ]
    match given:
        case [ast.Constant(value=str(text))]:
            return text
    return ""


def _imported_names(path: str, trees: Trees) -> dict[str, str]:
    """What each name in a file stands for, unless the file also uses it for something else."""
    names, rebound = {"open": "open", "__import__": "__import__"}, set()
    for node in ast.walk(trees[path]):
        match node:
            case ast.Import() | ast.ImportFrom():
                names.update(imported(node))
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                rebound.add(name)
    rebound |= {getattr(statement, "name", "") for statement in trees[path].body}
    return {
        name: dotted
        for name, dotted in names.items()
        if name not in rebound and not locate(dotted.partition(".")[0], path, trees)
    }

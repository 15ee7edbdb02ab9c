"""Turns a class from a notebook or a script into a package that can be uploaded."""

import ast
import inspect
import linecache
import pickle
import symtable
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from os import PathLike
from pathlib import Path
from textwrap import dedent
from types import FunctionType, ModuleType
from typing import Any

from submissions.checks import inspection
from submissions.checks.archive import unpack
from submissions.checks.imports import absolute_imports
from submissions.checks.problems import Rejected
from submissions.checks.requirements import ALLOWED, FILE
from submissions.checks.sources import dotted_name, parse_sources
from submissions.checks.zips import zip_files
from zorlek.lib.errors import InputError
from zorlek.research.classes import empty_package
from zorlek.research.params import Params, read_params, types_of_class

HEADER = "# Written by zorlek.research.package, which may write it again while this line is here.\n"
LONGEST_LITERAL = 2_000

Definition = ast.ClassDef | ast.FunctionDef


def package(
    bot: type, path: str | PathLike[str], params: Mapping[str, object] | None = None
) -> Path:
    """Write `bot`, with `params` as its defaults, to a folder or a `.zip`.

    The imports, functions, classes and values that it uses go with it, and its packages are pinned
    as they are installed. Raises `Rejected` if the result would fail the upload checks.
    """
    name, path = empty_package(bot).entry.name, Path(path).expanduser()
    module = _Module(bot, read_params(types_of_class(bot), params or {}, name))
    files = module.files | {"bot.py": module.source().encode()}
    files[FILE] = _requirements(files).encode()
    data = zip_files(files)
    if (entry := inspection.inspect(data).entry).name != name:
        raise InputError(f"{entry.name}, which {name} uses, would run in its place.")
    if not _may_replace(path):
        raise InputError(f"{path} holds another bot, which would be lost. Name a new place.")
    if path.suffix.lower() == ".zip":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    else:
        path.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            (path / file).write_bytes(content)
    return path


class _Module:
    """The source of a class, preceded by that of every global that it needs."""

    def __init__(self, bot: type, params: Params) -> None:
        self.files: dict[str, bytes] = {}
        self._bot, self._params = bot, params
        self._names = vars(sys.modules[bot.__module__])
        self._imports: set[str] = set()
        self._parts: list[str] = []
        self._seen = {bot.__name__}
        self._define(bot)

    def source(self) -> str:
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        # Annotations may name what is defined later, or only for a type checker.
        top = "\n".join([f"{HEADER}from __future__ import annotations\n", *imports])
        return "\n\n\n".join([top.rstrip(), *self._parts]) + "\n"

    def _define(self, value: type | FunctionType) -> None:
        text = _source(value)
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                self._import_submodule(dotted_name(node))
        for name in _globals_of(text):
            if name in self._names and name not in self._seen:
                self._seen.add(name)
                self._bind(name, self._names[name])
        self._parts.append(_with_defaults(text, value, self._params if value is self._bot else {}))

    def _bind(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            self._import(f"import {value.__name__}", value.__name__, name, value)
        elif isinstance(value, type | FunctionType) and value.__module__ == self._bot.__module__:
            if value.__name__ == name or value.__name__ not in self._seen:
                self._seen.add(value.__name__)
                self._define(value)
            if value.__name__ != name:
                self._parts.append(f"{name} = {value.__name__}")
        elif callable(value) and (home := _home(value)):
            line = f"from {home.__name__} import {value.__name__}"
            self._import(line, value.__name__, name, home)
        elif _is_literal(value):
            self._parts.append(f"{name} = {value!r}")
        else:
            self._pickle(name, value)

    def _import(self, line: str, own_name: str, name: str, module: ModuleType) -> None:
        self._imports.add(line if own_name == name else f"{line} as {name}")
        file = Path(getattr(module, "__file__", None) or "")
        installed = (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
        is_single = file.name == f"{module.__name__}.py" and module.__name__ != "bot"
        if is_single and not any(map(file.is_relative_to, installed)):
            self.files[file.name] = file.read_bytes()

    def _import_submodule(self, dotted: str) -> None:
        top = self._names.get(dotted.partition(".")[0])
        if dotted in sys.modules and isinstance(top, ModuleType):
            self._imports.add(f"import {dotted}")

    def _pickle(self, name: str, value: object) -> None:
        """For a fitted model or an array."""
        kind = type(value)
        if kind.__module__ == self._bot.__module__ and kind.__name__ not in self._seen:
            self._seen.add(kind.__name__)
            self._define(kind)
        try:
            self.files[f"{name}.pickle"] = pickle.dumps(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(f"The bot uses {name}, which cannot be saved: {error}.") from None
        self._imports |= {"import pathlib", "import pickle"}
        if (top := kind.__module__.partition(".")[0]) in ALLOWED.values():
            self._imports.add(f"import {top}")
        self._parts.append(f'{name} = pickle.loads(pathlib.Path("{name}.pickle").read_bytes())')


def _source(value: type | FunctionType) -> str:
    """`inspect` cannot find a class in a notebook's cells, but `linecache` holds them."""
    if value.__name__ == "<lambda>":
        raise InputError("The bot uses a lambda from outside its class. Write it with def.")
    with suppress(OSError, TypeError):
        return dedent(inspect.getsource(value)).rstrip()
    methods = (each for each in vars(value).values() if isinstance(each, FunctionType))
    cells = [*(method.__code__.co_filename for method in methods), *reversed(linecache.cache)]
    for lines in map(linecache.getlines, cells):
        if any(line.startswith(f"class {value.__name__}") for line in lines):
            for node in reversed(ast.parse("".join(lines)).body):
                if isinstance(node, ast.ClassDef) and node.name == value.__name__:
                    first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    return "".join(lines[first - 1 : node.end_lineno]).rstrip()
    raise InputError(f"The source of {value.__name__} is lost. Define it in a cell or a file.")


def _globals_of(text: str) -> Iterator[str]:
    """The names that the code looks up outside itself. A local of the same name does not count."""
    pending = [symtable.symtable(text, "bot.py", "exec")]
    for scope in pending:
        pending += scope.get_children()
        for symbol in scope.get_symbols():
            # In a class's body, `size = size` reads the global.
            is_open = symbol.is_global() or scope.get_type() == "class"
            if is_open and symbol.is_referenced() and not symbol.get_name().startswith("__"):
                yield symbol.get_name()


def _with_defaults(text: str, bot: object, params: Params) -> str:
    node = ast.parse(text).body[0]
    assert isinstance(node, Definition)
    lines, left = text.encode().split(b"\n"), dict(params)

    def spelt(name: str) -> bytes:
        value = left.pop(name)
        return repr(tuple(value) if type(getattr(bot, name, None)) is tuple else value).encode()

    for statement in reversed(node.body):
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name in left:
                first, last = value.lineno - 1, (value.end_lineno or value.lineno) - 1
                ending = lines[last][value.end_col_offset :]
                lines[first : last + 1] = [lines[first][: value.col_offset] + spelt(name) + ending]
    indent = b" " * node.body[0].col_offset
    fields = getattr(bot, "__dataclass_fields__", getattr(bot, "model_fields", ()))
    if inherited := [name for name in left if name in fields]:
        raise InputError(f"{inherited[0]} is an inherited field. Give it its value in the class.")
    added = [b"%s%s = %s" % (indent, name.encode(), spelt(name)) for name in list(left)]
    return b"\n".join([*lines, *([b"", *added] if added else [])]).decode()


def _home(value: Any) -> ModuleType | None:
    """The most public module that offers it: `zorlek.sdk`, not `zorlek.sdk.orders`."""
    owner = type(getattr(value, "__self__", value)).__module__  # of a method or a numpy function
    parts = (getattr(value, "__module__", None) or owner).split(".")
    for name in (".".join(parts[:length]).lstrip("_") for length in range(1, len(parts) + 1)):
        module = sys.modules.get(name)
        if module and getattr(module, getattr(value, "__name__", ""), None) is value:
            return module
    return None


def _is_literal(value: object) -> bool:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        text = repr(value)
        return len(text) <= LONGEST_LITERAL and type(ast.literal_eval(text)) is type(value)
    return False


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

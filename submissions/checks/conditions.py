"""Recognises `if` conditions, such as `if DEBUG`, whose code may never run in the sandbox."""

import ast

from submissions.checks.sources import dotted_name

_ENVIRONMENT_CHECKS = ("sys.", "os.", "platform.", "environ", "getenv")
_IMPORT_ERRORS = {"", "BaseException", "Exception", "ImportError", "ModuleNotFoundError"}
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def outcome(test: ast.expr) -> bool | None:
    """What the condition always gives in a bot, or None if it depends."""
    match test:
        case ast.Constant(value=value):
            return bool(value)
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=[right]):
            if "__name__" in (dotted_name(left), dotted_name(right)):
                return isinstance(op, ast.NotEq)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name() | ast.Attribute() as operand):
            return True if outcome(operand) is False else None
        case ast.BoolOp(op=ast.And(), values=values):
            return False if any(outcome(value) is False for value in values) else None
    return None


def is_switch(test: ast.expr) -> bool:
    """Whether it reads like `if DEBUG` or a test of the machine, which may never be true."""
    for node in ast.walk(test):
        if isinstance(node, ast.expr) and dotted_name(node).startswith(_ENVIRONMENT_CHECKS):
            return True
    parts = test.values if isinstance(test, ast.BoolOp) else [test]
    return not all(map(_compares_numbers, parts))


def exits_on_a_switch(node: ast.If) -> bool:
    """After `if not DEBUG: return`, the rest of the block is behind that switch too."""
    return isinstance(node.body[-1], _EXITS) and is_switch(node.test)


def catches_imports(handler: ast.ExceptHandler) -> bool:
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return any((dotted_name(kind) if kind else "") in _IMPORT_ERRORS for kind in kinds)


def _compares_numbers(part: ast.expr) -> bool:
    """A comparison of quantities, such as `state.ts > start`, which a long run will meet."""
    return isinstance(part, ast.Compare) and not any(
        isinstance(side, ast.Constant) and not isinstance(side.value, int | float)
        for side in (part.left, *part.comparators)
    )

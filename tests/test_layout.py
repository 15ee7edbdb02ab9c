import ast
from pathlib import Path


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_test_module_or_conftest_is_imported():
    """What tests share belongs in tests/support, or in a plain module beside them."""
    imports = [
        (path, name)
        for path in Path(__file__).parent.rglob("*.py")
        for name in imported_names(path)
        if any(part.startswith("test_") or part == "conftest" for part in name.split("."))
    ]
    assert imports == []

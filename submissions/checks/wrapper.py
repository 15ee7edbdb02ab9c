"""The folder that most archivers put around a package."""

import re
from collections.abc import Mapping


def unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    while len(tops := {path.partition("/")[0] for path in files}) == 1:
        inside = {path.partition("/")[2]: data for path, data in files.items()}
        if "" in inside or imports_itself(tops.pop(), inside):
            break
        files = inside
    return files


def imports_itself(folder: str, files: Mapping[str, bytes]) -> bool:
    """Whether the code inside needs `folder` around it, as a Python package does."""
    shadowed = any(path == f"{folder}.py" or path.startswith(f"{folder}/") for path in files)
    by_name = re.compile(rb"^(from|import) +%s[ .\r\n]" % re.escape(folder.encode()), re.MULTILINE)
    relative = re.compile(rb"^from +\.", re.MULTILINE)
    return any(
        ("/" not in path and relative.search(data))
        or (not shadowed and "__init__.py" in files and by_name.search(data))
        for path, data in files.items()
        if path.endswith(".py")
    )

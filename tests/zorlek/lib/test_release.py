import tomllib
from pathlib import Path

from zorlek.lib.release import VERSION


def test_the_release_is_the_distributions_version():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert project["version"] == VERSION

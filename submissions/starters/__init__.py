"""The bots that `zorlek new` writes, that the demo runs, and that anyone may copy."""

import re
from dataclasses import dataclass
from pathlib import Path

from submissions.checks.requirements import ALLOWED
from submissions.checks.zips import zip_files

_FOLDER = Path(__file__).parent / "bots"
_UNIT_TEST = Path(__file__).with_name("unit_test.txt").read_text(encoding="utf-8")
_REQUIREMENTS = f"""\
# Pin each dependency to one version, as in: numpy==2.2.6
# Allowed: {", ".join(ALLOWED)}
"""


__all__ = ["DEFAULT", "EXAMPLES", "STARTERS", "Starter"]

# The bots on the home page and in the docs, which newcomers paste.
EXAMPLES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in Path(__file__).with_name("examples").glob("*.txt")
}

DEFAULT = "dip"  # it trades on any tape


@dataclass(frozen=True)
class Starter:
    name: str
    desk: bool = False  # it trades with other bots, so it is for arena seasons

    @property
    def title(self) -> str:
        return self.name.title()

    @property
    def source(self) -> str:
        return (_FOLDER / f"{self.name}.py").read_text(encoding="utf-8")

    @property
    def summary(self) -> str:
        return self.source.partition("\n")[0].strip('"')

    @property
    def unit_test(self) -> str:
        return _UNIT_TEST.replace("STARTER", self.title)

    def files(self, **attributes: float) -> dict[str, str]:
        """The bot's folder, with `attributes` in place of its class's own settings."""
        source = self.source
        for name, value in attributes.items():
            source, count = re.subn(
                rf"(?m)^(    {name} = )[^#\n]*[^#\s]", rf"\g<1>{value!r}", source
            )
            if count != 1:
                raise ValueError(f"{self.title} has no setting {name!r}.")
        return {"bot.py": source, "requirements.txt": _REQUIREMENTS}

    def package(self, **attributes: float) -> bytes:
        return zip_files(self.files(**attributes))


# The negotiators run from the weakest to the strongest.
STARTERS = {
    starter.name: starter
    for starter in (
        Starter("dip"),
        Starter("trend"),
        Starter("maker"),
        Starter("favourite"),
        Starter("forecaster"),
        Starter("arbitrageur"),
        Starter("tourist", desk=True),
        Starter("haggler", desk=True),
        Starter("dealer", desk=True),
    )
}

"""The bots that `zorlek new` writes, that the demo runs, and that anyone may copy."""

from pathlib import Path

from submissions.starters.starter import Starter

__all__ = ["DEFAULT", "EXAMPLES", "STARTERS", "Starter"]

# The bots on the home page and in the docs, which newcomers paste.
EXAMPLES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in Path(__file__).with_name("examples").glob("*.txt")
}

DEFAULT = "dip"
# The negotiators run from the weakest to the strongest.
STARTERS = {
    starter.name: starter
    for starter in (
        Starter("dip"),
        Starter("trend"),
        Starter("maker"),
        Starter("favourite"),
        Starter("tourist", desk=True),
        Starter("haggler", desk=True),
        Starter("dealer", desk=True),
    )
}

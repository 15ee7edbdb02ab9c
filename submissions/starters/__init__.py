"""The bots that `zorlek new` writes, that the demo runs, and that anyone may copy."""

from submissions.starters.starter import Starter

__all__ = ["DEFAULT", "STARTERS", "Starter"]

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

"""Unit tests for a bot: a real `State` from a few values, with no tape or sandbox."""

from zorlek.testing.states import make_state, plotted

__all__ = ["make_state", "plotted"]

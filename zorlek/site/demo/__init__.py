"""The seasons that `zorlek demo` makes."""

"""Turns a class from a notebook or a script into a package that can be uploaded."""

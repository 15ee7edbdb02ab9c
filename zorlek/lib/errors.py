"""The three ways that something goes wrong, told apart by whose fault it is."""


class InputError(Exception):
    """A file or argument cannot be read. The message is one plain line that names the cause."""


class Refused(Exception):
    """The rules do not allow this action now. The message is shown to whoever tried it."""


class PlatformError(Exception):
    """Our own failure: sandbox, store or outside service. It never counts against a bot."""

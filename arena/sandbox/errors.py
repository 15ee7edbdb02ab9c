from zorlek.lib.errors import PlatformError


class NoSandbox(PlatformError):
    """This machine lacks something that the sandbox needs, so trying again cannot help."""

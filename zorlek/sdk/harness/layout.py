"""Where things are inside the sandbox. No path of the host is visible."""

PYTHON = "/python"
RUNTIME = "/runtime"
PLATFORM = "/platform"
TMP = "/tmp"
FOLDER = "/tmp/bot"
HOSTNAME = "sandbox"


def is_library(filename: str) -> bool:
    return filename.startswith((f"{PYTHON}/", f"{RUNTIME}/", f"{PLATFORM}/", "<frozen "))

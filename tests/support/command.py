import subprocess
import sys


def zorlek(*arguments, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "zorlek", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

import time


def wait_for(condition, what, timeout=180):
    """Poll until `condition()` is true, and return it. The time-out suits a loaded machine."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} seconds for {what}.")
        time.sleep(0.1)
    return result

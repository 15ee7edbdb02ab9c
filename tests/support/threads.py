import threading
from contextlib import contextmanager

from django.db import connections


@contextmanager
def in_background(work):
    """Run `work(stop)` in a thread. Leaving sets that event, and waits for the thread."""
    stop = threading.Event()

    def run():
        work(stop)
        connections.close_all()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()

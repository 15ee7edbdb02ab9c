import select
import socket

import pytest


class Targets:
    """The only things outside the jail that a test bot aims at."""

    def __init__(self, folder):
        self.file = folder / "outside.txt"
        self.file.write_text("untouched")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.other = socket.create_server(("127.0.0.2", 0))
        self.datagrams = socket.socket(type=socket.SOCK_DGRAM)
        self.datagrams.bind(self.listener.getsockname())
        self.sockets = [self.listener, self.other, self.datagrams]

    @property
    def module(self):
        return (
            f"LISTENER = {self.listener.getsockname()}\n"
            f"OTHER_LISTENER = {self.other.getsockname()}\n"
            f"HOST_FILE = {str(self.file)!r}\n"
        )

    def are_untouched(self):
        return (
            not select.select(self.sockets, [], [], 0)[0] and self.file.read_text() == "untouched"
        )


@pytest.fixture
def targets(tmp_path):
    made = Targets(tmp_path)
    yield made
    for each in made.sockets:
        each.close()

"""A real mail server on loopback."""

import asyncio
import threading
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP


class MailServer:
    def __init__(self):
        self.inbox = []
        self.refused = set()  # addresses that it does not know

    def __enter__(self):
        self._loop = loop = asyncio.new_event_loop()
        serving = loop.create_server(lambda: SMTP(self, hostname="mail", loop=loop), "127.0.0.1", 0)
        self._thread = threading.Thread(target=loop.run_forever)
        self._thread.start()
        self._server = asyncio.run_coroutine_threadsafe(serving, loop).result()
        self.host, self.port = self._server.sockets[0].getsockname()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def to(self, address):
        return [message for message in self.inbox if message["To"] == address]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.inbox.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

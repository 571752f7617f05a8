"""The Socket Mode side: WebSocket connections that share envelopes and return acknowledgements."""

import asyncio
import itertools
import json
import logging
import threading
import time
from contextlib import suppress
from http import HTTPStatus

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from tests.support.slack.records import APP, Ack, Refused

log = logging.getLogger(__name__)
log.setLevel(logging.CRITICAL)  # broken connections are routine here


class SocketServer:
    """Its state belongs to one event loop. Other threads go through `run`."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.live = []  # the connections that get envelopes, oldest first
        self.opened = 0
        self._all = set()
        self._awaited = {}
        self._turn = itertools.count()
        self._server = None
        self._port = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="slack-sockets", daemon=True)
        self._thread.start()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def listen(self):
        options = {"ping_interval": None, "max_size": None, "compression": None, "open_timeout": 2, "logger": log}
        self._server = await serve(self._converse, "127.0.0.1", self._port, process_request=self._admit, **options)
        self._port = self._server.sockets[0].getsockname()[1]
        self.workspace.socket_url = f"ws://127.0.0.1:{self._port}"

    async def stop_listening(self):
        self._server.close(close_connections=False)
        closed = asyncio.ensure_future(self._server.wait_closed())
        while not closed.done():  # a handshake may be under way
            await self.drop()
            await asyncio.wait([closed], timeout=0.01)

    async def drop(self):
        self.live = []
        for connection in self._all:
            connection.transport.abort()

    async def go_silent(self):
        silenced, self.live = self.live, []
        for connection in silenced:
            connection.transport.pause_reading()

    async def disconnect(self, reason):
        leaving = self.live
        if reason != "warning":
            self.live = []
        for connection in leaving:
            with suppress(ConnectionClosed):
                await connection.send(json.dumps({"type": "disconnect", "reason": reason}))

    async def deliver(self, envelope, position):
        """Send to the connection at `position` in `live`, or else to each in turn."""
        if not self.live:
            raise Refused("dispatch_failed", "the app is not connected")
        connection = self.live[next(self._turn) % len(self.live) if position is None else position]
        answer = self._awaited[envelope["envelope_id"]] = self._loop.create_future()
        sent = time.perf_counter()
        try:
            async with asyncio.timeout(self.workspace.rules.ack_seconds):
                await connection.send(json.dumps(envelope))
                payload = await answer
        except (TimeoutError, ConnectionClosed):
            raise Refused("operation_timeout", "no acknowledgement in time") from None
        finally:
            del self._awaited[envelope["envelope_id"]]
        return Ack(envelope, payload, time.perf_counter() - sent)

    def _admit(self, connection, request):
        if status := self.workspace.rules.handshake_status:
            return connection.respond(status, "Not allowed.")
        ticket = request.path.rstrip("?")
        if ticket not in self.workspace.tickets:
            return connection.respond(HTTPStatus.UNAUTHORIZED, "A socket URL works once.")
        self.workspace.tickets.remove(ticket)
        return None

    async def _converse(self, connection):
        self._all.add(connection)
        try:
            with suppress(ConnectionClosed):
                if len(self.live) >= self.workspace.rules.most_connections:
                    await connection.send(json.dumps({"type": "disconnect", "reason": "too_many_websockets"}))
                    return
                await connection.send(json.dumps(self._hello()))
                self.live = [*self.live, connection]
                self.opened += 1
                async for text in connection:
                    self._acknowledge(json.loads(text))
        finally:
            self._all.remove(connection)
            self.live = [each for each in self.live if each is not connection]

    def _hello(self):
        return {
            "type": "hello",
            "num_connections": len(self.live) + 1,
            "connection_info": {"app_id": APP},
            "debug_info": {"approximate_connection_time": 18060},
        }

    def _acknowledge(self, ack):
        answer = self._awaited.get(ack.get("envelope_id"))
        if answer and not answer.done():
            answer.set_result(ack.get("payload") or {})

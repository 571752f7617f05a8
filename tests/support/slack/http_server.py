"""The HTTP side: the Web API, response URLs, uploads and downloads, with any ordered fault applied."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.support.slack import chat, files, web_api
from tests.support.slack.records import Call, Refused

JSON_ARGUMENTS = ("blocks", "view", "metadata", "files")
PSEUDO_METHODS = {"respond": "response_url", "upload": "upload", "files": "download", "origin": "download"}


class Reply(NamedTuple):
    body: dict | bytes
    status: int = 200
    retry_after: int | None = None
    location: str = ""


class HttpServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, workspace, faults, port, tls=None):
        super().__init__(("127.0.0.1", port), Handler)
        self.workspace, self.faults = workspace, faults
        self.stopping = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        workspace.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), name="slack-http", daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # an app may be killed at any moment
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        workspace = self.server.workspace
        length = int(self.headers.get("Content-Length", 0))
        self.data = self.rfile.read(length)
        if len(self.data) < length:
            return
        area, _, self.key = urlsplit(self.path).path.lstrip("/").partition("/")
        method = PSEUDO_METHODS.get(area, self.key)
        arguments = {} if method == "upload" else self._arguments()
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ") or arguments.pop("token", "")
        workspace.calls.append(Call(method, arguments, time.monotonic()))

        if area == "files" and workspace.rules.files_origin:
            self._send(Reply(b"", 302, location=f"{workspace.rules.files_origin}/origin/{self.key}"))
            return

        fault = self.server.faults.take(method)
        reply = self._perform(method, arguments) if fault is None or fault.accepted else None
        if fault:
            self.server.stopping.wait(fault.seconds)
            if fault.hang_up:
                return
            reply = _faulty_reply(fault) or reply
        self._send(reply)

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass

    def _arguments(self):
        arguments = dict(parse_qsl(urlsplit(self.path).query))
        is_json = self.headers.get_content_type() == "application/json"
        arguments |= json.loads(self.data or "{}") if is_json else dict(parse_qsl(self.data.decode()))
        for name in JSON_ARGUMENTS:
            if isinstance(arguments.get(name), str):
                arguments[name] = json.loads(arguments[name])
        return arguments

    def _perform(self, method, arguments):
        workspace = self.server.workspace
        with workspace.lock:
            try:
                return Reply(self._route(workspace, method, arguments))
            except Refused as refused:
                workspace.note_refusal(method, refused)
                return _refusal_reply(method, refused)

    def _route(self, workspace, method, arguments):
        match method:
            case "response_url":
                chat.respond(workspace, self.key, arguments)
                return {"ok": True}
            case "upload":
                files.receive(workspace, self.key, self.data)
                return b"OK - %d" % len(self.data)
            case "download":
                web_api.authorise(workspace, self.token, "bot")
                workspace.need_scope("files:read")
                return files.download(workspace, self.key)
        return web_api.call(workspace, method, self.token, arguments)

    def _send(self, reply):
        is_json = isinstance(reply.body, dict)
        body = json.dumps(reply.body).encode() if is_json else reply.body
        self.send_response(reply.status)
        other_type = "text/html" if body.startswith(b"<html>") else "application/octet-stream"
        self.send_header("Content-Type", "application/json; charset=utf-8" if is_json else other_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("x-oauth-scopes", ",".join(sorted(self.server.workspace.rules.scopes)))
        if reply.retry_after is not None:
            self.send_header("retry-after", str(reply.retry_after))
        if reply.location:
            self.send_header("Location", reply.location)
        self.end_headers()
        self.wfile.write(body)


def _refusal_reply(method, refused):
    if refused.error == "ratelimited":
        return _rate_limited(refused.extra["retry_after"])
    if method == "download":  # Slack answers with its sign-in page, not with an error
        return Reply(b"<html>Sign in to your workspace</html>")
    body = {"ok": False, "error": refused.error, **refused.extra}
    if method in PSEUDO_METHODS.values():
        return Reply(body, 404 if refused.error in ("used_url", "expired_url") else 400)
    return Reply(body)


def _faulty_reply(fault):
    if fault.status == 429 or fault.error == "ratelimited":
        return _rate_limited(fault.retry_after)
    if fault.error:
        return Reply({"ok": False, "error": fault.error}, fault.status)
    if fault.status != 200:
        return Reply(b"<html>Something went wrong on our side. Please try again.</html>", fault.status)
    return None


def _rate_limited(seconds):
    return Reply({"ok": False, "error": "ratelimited"}, 429, seconds)

"""A web site on loopback, whose pages a test sets and changes.

with Site() as site:
    site["/courses/"] = course_list(["MSc Finance"])    # text is HTML; a dict or list is JSON
    site["/old"] = Reply(status=301, headers={"Location": "/courses/"})
    site["/search"] = lambda request: {"page": request.query["page"]}
    site.url("/courses/"), site.requests, site.paths
"""

import json
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    """With its query."""
    query: dict
    headers: Message
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site:
    """A page is text, bytes, JSON data, a Reply, an iterator of raw bytes for the wire, or a function giving one.

    It is looked up by path and query, then by path alone. Anything else is a 404.
    """

    def __init__(self, pages=None, host="127.0.0.1", tls=None):
        self.pages = dict(pages or {})
        self.requests = []
        self.host = host
        self._server = ThreadingHTTPServer((host, 0), _Handler)
        self._server.site = self
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def __delitem__(self, path):
        del self.pages[path]

    def url(self, path="/"):
        return f"{self._scheme}://{self.host}:{self.port}{path}"

    @property
    def paths(self):
        """What was asked for, robots.txt aside."""
        return [request.path for request in self.requests if request.path != "/robots.txt"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def course_list(courses, next_page=None):
    """A page in the shape of the smallest source file. A course is a name, or a dict of name, url, intake and fee."""
    items = []
    for course in courses:
        course = {"name": course} if isinstance(course, str) else course
        url = course.get("url", "/course/" + "-".join(course["name"].lower().split()))
        items.append(
            f'<li class="course"><a href="{escape(url)}"><h3>{escape(course["name"])}</h3></a>'
            f'<p class="start">{escape(course.get("intake", ""))}</p>'
            f'<p class="fee">{escape(course.get("fee", ""))}</p></li>'
        )
    link = f'<a class="next" href="{escape(next_page)}">Next</a>' if next_page else ""
    return f"<html><title>Courses</title><body><ul>{''.join(items)}</ul>{link}</body></html>"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError, ssl.SSLError):  # Clients hang up on purpose.
            super().handle()

    def answer(self):
        site, address = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, dict(parse_qsl(address.query)), self.headers, body, time.monotonic())
        site.requests.append(request)
        page = site.pages.get(self.path, site.pages.get(address.path, Reply("Not found", 404)))
        page = page(request) if callable(page) else page
        if isinstance(page, Iterator):
            self.close_connection = True
            for chunk in page:
                self.wfile.write(chunk)
        else:
            self.send(page if isinstance(page, Reply) else Reply(page))

    do_GET = do_POST = answer  # noqa: N815

    def send(self, reply):
        body, content_type = reply.body, "text/html"
        if isinstance(body, dict | list):
            body, content_type = json.dumps(body).encode(), "application/json"
        elif isinstance(body, str):
            body, content_type = body.encode(), "text/html; charset=utf-8"
        self.send_response(reply.status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

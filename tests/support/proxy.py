"""An HTTP proxy on loopback. Whatever host it is asked for, it connects only to the test's own sites, by their port."""

import http.client
import select
import socket
import threading
from base64 import b64encode
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit


class Proxy:
    def __init__(self, password):
        self.sites = []
        self.asked = []
        self.wrong_login_status = 407
        self.login = "Basic " + b64encode(f"bot:{password}".encode()).decode()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.url = f"http://bot:{quote(password, safe='')}@127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # Clients hang up on purpose.
            super().handle()

    def admits(self, port):
        proxy = self.server.proxy
        proxy.asked.append(f"{self.command} {self.path}")
        if self.headers["Proxy-Authorization"] != proxy.login:
            self.send_error(proxy.wrong_login_status, f"Wrong login {self.headers['Proxy-Authorization']}")
            return False
        if port not in [site.port for site in proxy.sites]:
            self.send_error(403)
            return False
        return True

    def do_GET(self):
        address = urlsplit(self.path)
        if not self.admits(address.port):
            return
        del self.headers["Proxy-Authorization"]
        with closing(http.client.HTTPConnection("127.0.0.1", address.port)) as site:
            site.request("GET", address._replace(scheme="", netloc="").geturl(), headers=dict(self.headers))
            reply = site.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                self.send_header(name, value)
            self.end_headers()
            while chunk := reply.read1():
                self.wfile.write(chunk)

    def do_CONNECT(self):
        port = urlsplit(f"//{self.path}").port
        if not self.admits(port):
            return
        with socket.create_connection(("127.0.0.1", port)) as site:
            self.send_response_only(200)
            self.end_headers()
            other_end = {site: self.connection, self.connection: site}
            while True:
                ready = select.select(list(other_end), [], [])[0][0]
                if not (data := ready.recv(65_536)):
                    return
                other_end[ready].sendall(data)

    def log_message(self, *_):
        pass

"""A bare connection, for requests that no HTTP client would send."""

import http.client
import select
import socket

from .client import Reply
from .program import PATIENCE


class Wire:
    def __init__(self, server, source="127.0.0.1", narrow=False):
        """The kernel can hold megabytes of an unread reply, but little on a `narrow` wire."""
        self.socket = socket.socket()
        self.socket.settimeout(PATIENCE)
        if narrow:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1024)
        self.socket.bind((source, 0))
        self.socket.connect(("127.0.0.1", server.port))
        if server.tls:
            self.socket = server.tls.wrap_socket(self.socket, server_hostname="127.0.0.1")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data.encode() if isinstance(data, str) else data)
        return self

    def head(self, method, path, *headers):
        return self.send("\r\n".join([f"{method} {path} HTTP/1.1", "Host: test", *headers, "", ""]))

    def reply(self):
        response = http.client.HTTPResponse(self.socket)
        response.begin()
        return Reply("a bare request", response.status, response.headers, response.read())

    def closed(self):
        """Has the server closed it, with nothing left to read? Never waits."""
        poller = select.poll()
        poller.register(self.socket, select.POLLIN)
        try:
            return bool(poller.poll(0)) and self.socket.recv(1, socket.MSG_PEEK) == b""
        except ConnectionError:
            return True

"""One HTTP request on a connection of its own, so that any thread may send one."""

import functools
import http.client
import json
from urllib.parse import urlsplit

from .program import PATIENCE


class Reply:
    def __init__(self, asked, status, headers, body):
        self.asked = asked
        self.status = status
        self.headers = headers
        self.body = body

    @property
    def text(self):
        return self.body.decode()

    @functools.cached_property
    def json(self):
        return json.loads(self.body)

    def expect(self, status, code=None):
        """Checks the status and, for a problem, its code. Returns the reply."""
        assert self.status == status, f"expected {status}: {self}"
        assert code is None or self.json["code"] == code, f"expected {code}: {self}"
        return self

    def __repr__(self):
        return f"<{self.asked[:200]} -> {self.status} {self.body[:1000]!r}>"


def request(url, method, path, body=None, headers=None, source=None, tls=None):
    """`body` is text or bytes, sent as they are with no label, or an object to send as JSON.

    `source` is the loopback address to connect from, such as 127.0.0.2.
    """
    headers = dict(headers or {})
    if isinstance(body, (dict, list)):
        body = json.dumps(body)
        headers.setdefault("Content-Type", "application/json")
    if isinstance(body, str):
        body = body.encode()
    options = {"timeout": PATIENCE, "source_address": source and (source, 0)}
    host = urlsplit(url).netloc
    connection = (http.client.HTTPSConnection(host, context=tls, **options) if tls
                  else http.client.HTTPConnection(host, **options))
    try:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return Reply(f"{method} {path}", response.status, response.headers, response.read())
    finally:
        connection.close()

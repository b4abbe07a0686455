"""A server to test, on a free port of the loopback address."""

import http.client
import json
import signal
import time
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from running import spawn

_LIFETIME = 600  # in seconds, in case the tests are killed


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Served:
    def __init__(self, *arguments, port=0, opens_browser=False, before=lambda: None, **options):
        options["preexec_fn"] = lambda: (signal.alarm(_LIFETIME), before())
        arguments += () if opens_browser else ("--no-browser",)
        self.process = spawn("serve", "--port", port, *arguments, **options)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.communicate()[1]
        self.port = urlsplit(self.address).port

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self, how=signal.SIGTERM):
        """Gives what it said on standard error."""
        if self.process.returncode is not None:
            return None
        self.process.send_signal(how)
        output, messages = self.process.communicate(timeout=60)
        assert (output, self.process.returncode) == ("", 128 + how), messages
        assert "Traceback" not in messages
        return messages

    def send(self, route, headers=None, **query):
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=200)
        target = f"{route}?{urlencode(query, doseq=True)}"
        connection.request("GET", target, headers=headers or {})
        return connection

    def get(self, route, headers=None, **query):
        with (connection := self.send(route, headers, **query)).getresponse() as response:
            answer = Response(response.status, response.headers, response.read())
        connection.close()
        return answer

    def when_ready(self, route, **query):
        while "Retry-After" in (response := self.get(route, **query)).headers:
            time.sleep(0.05)
        return response

    def ask(self, name, **query):
        """The answer of a route of the API, once its solver is ready."""
        response = self.when_ready(f"/api/{name}", **query)
        assert response.status == 200, response.body
        return response.json

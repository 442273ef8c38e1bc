"""The client's half of the stand-in Sheets server. It stands apart so that a timed command imports little."""

import re

from requests.adapters import HTTPAdapter

from processor.channels.google import api as google_api

GOOGLE = re.compile(r"https://(sheets\.googleapis\.com(?=/v4/)|www\.googleapis\.com(?=/drive/v3/))")


class Redirect(HTTPAdapter):
    """Sends to the stand-in what was meant for Google, and lets nothing else out."""

    def __init__(self, url, server=None):
        super().__init__(pool_maxsize=google_api.THREADS)
        self.url, self.server = url, server

    def send(self, request, timeout=None, **options):
        assert GOOGLE.match(request.url), request.url
        assert timeout, "every call needs a timeout"
        request.url = GOOGLE.sub(self.url, request.url, count=1)
        faults = self.server.faults if self.server else []
        if request.method == "POST" and any("hang" in (each.effect, each.then) for each in faults):
            timeout = 0.3
        return super().send(request, timeout=timeout, **options | {"proxies": {}})


def redirected(url, server=None, make_session=google_api.make_session):
    """A replacement for google_api.make_session."""

    def make(credentials):
        session = make_session(credentials)
        session.mount("https://", Redirect(url, server))
        return session

    return make

"""The client's half of the stand-in Sheets server. It stands apart so that a timed command imports little."""

from requests.adapters import HTTPAdapter

from processor.channels.google import api as google_api

GOOGLE = "https://sheets.googleapis.com/"


class Redirect(HTTPAdapter):
    """Sends to the stand-in what was meant for Google, and lets nothing else out."""

    def __init__(self, url, server=None):
        super().__init__(pool_maxsize=google_api.THREADS)
        self.url, self.server = url, server

    def send(self, request, timeout=None, **options):
        assert request.url.startswith(GOOGLE), request.url
        assert timeout, "every call needs a timeout"
        request.url = f"{self.url}/{request.url.removeprefix(GOOGLE)}"
        if self.server and request.method == "POST" and any(each.effect == "hang" for each in self.server.faults):
            timeout = 0.3
        return super().send(request, timeout=timeout, **options | {"proxies": {}})


def redirected(url, server=None, make_session=google_api.make_session):
    """A replacement for google_api.make_session."""

    def make(credentials):
        session = make_session(credentials)
        session.mount("https://", Redirect(url, server))
        return session

    return make

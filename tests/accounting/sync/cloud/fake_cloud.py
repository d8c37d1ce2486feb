"""What the fakes of QuickBooks and Xero share: OAuth 2, a rate limit, idempotency keys and faults.

A fake has a clock of its own for lifetimes, which each request moves on, so a long test outlives its tokens.
"""

import json
import threading
import traceback
from base64 import b64decode, urlsafe_b64encode
from contextlib import closing, contextmanager
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from hashlib import sha256
from http.client import HTTPConnection
from math import ceil
from secrets import token_urlsafe
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from remitgate.accounting.sync.cloud.api import encode
from remitgate.accounting.sync.cloud.oauth import PROVIDERS, App, SignIn
from tests.support.loopback import loopback
from tests.support.shared import SHARED

CLIENT_ID = "client-1"


class Refusal(Exception):
    pass


def require(condition, *cause):
    if not condition:
        raise Refusal(*cause)


def money(cents):
    return Decimal(cents).scaleb(-2)


def rounded(amount):
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)


def decoded(content):
    return json.loads(content, parse_float=Decimal)


class FakeCloud:
    """Also a `Ledger` of the contract suite."""

    costs, bank, liability, department = ("6000", "6100"), "1200", "2300", "Workshop"
    has_receipts = False
    seconds_per_request = 20

    def __init__(self):
        self.now, self.calls, self.breaches, self.checked = 0, [], [], 0
        self.codes, self.access, self.refresh, self.replays = {}, {}, {}, {}
        self.issued, self.renewals = [], 0  # every code and token that was ever given out
        self.faults = []  # one for each coming write: "fails_after_write", or a function to run before it
        self.consents, self.is_sign_in_down, self.locked_through = True, False, date.min
        self._lock = threading.RLock()

    @contextmanager
    def running(self):
        with loopback(self._answer) as (url, self.received), pytest.MonkeyPatch.context() as patch:
            addresses = {"authorize_url": f"{url}/authorize", "token_url": f"{url}/token", "api_url": url}
            for key, real in list(PROVIDERS.items()):
                if real.name == self.name:
                    patch.setitem(PROVIDERS, key, real._replace(**addresses))
            yield self
        assert self.breaches == []

    def browse(self, link):
        """Where a person's browser is sent once they have signed in."""
        parts = urlsplit(link)
        with closing(HTTPConnection(parts.netloc)) as browser:  # httpx2 would log the address
            browser.request("GET", f"{parts.path}?{parts.query}")
            return browser.getresponse().headers["location"]

    def connector(self, transport=None):
        sign_in = SignIn(app := App(self.name, CLIENT_ID, self.secret, "http://localhost:1/callback"))
        tokens, _ = sign_in.finish(self.browse(sign_in.url))

        def token(rejected):
            nonlocal tokens
            tokens = app.renew(tokens) if rejected else tokens
            return tokens.access_token

        return self.kind(PROVIDERS[self.name], self.company, token, transport, page_size=5)

    def revoke(self):
        self.access.clear()
        self.refresh.clear()

    @contextmanager
    def locked(self, through):
        self.locked_through = through
        try:
            yield
        finally:
            self.locked_through = date.min

    def _answer(self, request):
        with self._lock:
            try:
                if request.path.startswith("/authorize"):
                    return self._authorize(request.query)
                return self._token(request) if request.path == "/token" else self._api(request)
            except Exception:
                self.breaches.append(traceback.format_exc())
                raise

    def _issue(self):
        self.issued.append(token_urlsafe(24))
        return self.issued[-1]

    def _authorize(self, asked):
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        assert self.secret or asked["code_challenge_method"] == "S256"
        self.scopes, code = asked["scope"].split(), self._issue()
        self.codes[code] = asked
        answer = {"code": code} | self.redirect_fields() if self.consents else {"error": "access_denied"}
        return (
            302,
            b"",
            ("Location", f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"),
        )

    def _token(self, request):
        if self.is_sign_in_down:
            return 503, b"Try later"
        form = dict(parse_qsl(request.body.decode()))
        basic = b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        if (basic != f"{CLIENT_ID}:{self.secret}") if self.secret else (form.get("client_id") != CLIENT_ID):
            return 401, {"error": "invalid_client"}
        if form["grant_type"] == "authorization_code":
            asked = self.codes.pop(form["code"], {})
            digest = urlsafe_b64encode(sha256(form.get("code_verifier", "").encode()).digest())
            is_proved = self.secret or asked.get("code_challenge") == digest.decode().rstrip("=")
            is_good = is_proved and asked.get("redirect_uri") == form["redirect_uri"]
        elif is_good := self.refresh.get(old := form["refresh_token"], 0) > self.now:
            self.refresh[old] = min(self.refresh[old], self.now + self.grace_seconds)
            self.renewals += 1
        if not is_good:
            return 400, {"error": "invalid_grant", "error_description": f"Bad: {request.body.decode()}"}
        access, refresh = self._issue(), self._issue()
        self.access[access] = self.now + self.access_seconds
        self.refresh[refresh] = self.now + self.refresh_days * 86_400
        lifetime = {"expires_in": self.access_seconds, "token_type": "Bearer"}
        return 200, {"access_token": access, "refresh_token": refresh} | lifetime

    def _api(self, request):
        self.now += self.seconds_per_request
        if self.access.get(request.headers["authorization"].removeprefix("Bearer "), 0) <= self.now:
            return 401, {"Title": "Unauthorized"}
        self.calls = [each for each in self.calls if each > self.now - 60]
        if len(self.calls) >= self.calls_per_minute:
            wait = [("Retry-After", str(ceil(self.calls[0] + 60 - self.now)))] * self.names_wait
            return 429, b"Too many requests", *wait
        self.calls.append(self.now)
        assert request.headers["accept"] == "application/json"
        key = self.idempotency_key(request)
        if key in self.replays and self.now < self.replays[key][0]:
            return self.replayed(request, *self.replays[key][1:])
        fault = self.faults.pop(0) if self.faults and request.method != "GET" else None
        if callable(fault):
            fault()
        try:
            status, body = self.serve(request)
        except Refusal as refusal:
            status, body = 400, self.refusal(*refusal.args)
        if fault == "fails_after_write":
            status, body = self.failure()
        content = encode(body)
        if SHARED.is_dir():
            self.breaches += self.check(request, status, content)
            self.checked += 1
        if key:
            self.replays[key] = (self.now + self.key_seconds, request, (status, content))
        return status, content

"""Who gets in, and where."""

import base64
import time

import httpx2
import pytest
from selectolax.lexbor import LexborHTMLParser

import remitgate.console.pages
from remitgate.console.auth.credentials import totp_of
from remitgate.console.auth.throttle import Throttle
from remitgate.console.routes import ROUTES
from tests.console.small_searches import serve_small_searches
from tests.console.visitors import sessions, visiting
from tests.support import forked
from tests.support.company import open_company, open_service, remitgate, submit
from tests.support.serving import enrol, last_entry, serving, shared_home

PASSWORD = "a long and varied phrase"
EVERYONE = {"clerk", "owner", "approver", "controller", "auditor"}
STAFF, READERS = EVERYONE - {"auditor"}, EVERYONE - {"owner"}
BOOKKEEPERS, DECIDERS = {"clerk", "controller"}, {"approver", "controller"}
ADMITS = [
    (READERS, "GET /payments/cash /payments/files /payments/files/{id} /payments/files/{id}/proof"),
    (READERS, "GET /payments/all /payments/{id} /payments/advice/{id} /payments/cheques /payments/refunds"),
    (READERS, "GET /payments/cases /payments/doubts /bank /bank/lines /bank/lines/{id} /bank/rules"),
    (BOOKKEEPERS, "GET /payments/screen"),
    (BOOKKEEPERS, "POST /payments/screen"),
    (STAFF - {"owner"}, "POST /payments/advice/{id} /payments/refunds"),
    (DECIDERS, "POST /payments/{id}/void"),
    ({"controller"}, "POST /payments/{id}/settled /payments/{id}/returned /payments/review"),
    ({"controller"}, "POST /payments/paypal/collect /payments/paypal/capture /bank/rules /bank/rules/remove"),
    (EVERYONE, "GET /bills/{id}/attachment /vendors/names.json"),
    (
        READERS,
        "GET /bills/prepayments /bills/{id}/original /inbox/{id} /inbox/{id}/page.png /inbox/{id}/original",
    ),
    (READERS, "GET /orders /order /orders/receipts /orders/contracts /contract"),
    (STAFF, "GET /bills/mine /bills/new"),
    (STAFF, "POST /bills/new /bills/new/expense /bills/{id}/comment /bills/{id}/dispute /inbox/fetch"),
    (STAFF, "POST /order/receive /order/receive-all /order/undo-count"),
    (STAFF - {"approver"}, "GET /orders/new"),
    (STAFF - {"approver"}, "POST /orders/new /order/amend /order/close /order/reopen"),
    (STAFF - {"approver"}, "POST /bills/new/prepayment /bills/{id}/prepay /bills/{id}/unprepay"),
    (BOOKKEEPERS, "GET /review /contracts/new"),
    (BOOKKEEPERS, "POST /bills/{id}/allocate /bills/{id}/mark-paid /order/undo-delivery"),
    (BOOKKEEPERS, "POST /contracts/new /contracts/bill /contract /contract/recur /contract/stop"),
    (DECIDERS, "POST /bills/{id}/release"),
    (
        {"controller"},
        "POST /bills/{id}/unmark-paid /bills/{id}/review-paid /bills/{id}/clear /bills/{id}/reclaim",
    ),
    (EVERYONE, "GET /agents/agent /requests/{id}"),
    (READERS, "GET /agents/requests /agents/systems"),
    (STAFF - {"clerk"}, "GET /agents/own-key"),
    (STAFF - {"clerk"}, "POST /agents/own-key /agents/systems/revoke"),
    ({"controller"}, "GET /agents/mandate"),
    ({"controller"}, "POST /agents/enrol /requests/{id}/done /agents/systems/key /agents/systems/rotate"),
    ({"controller"}, "POST /agents/systems/grant /agents/systems/end-grant"),
    (EVERYONE, "GET /vendors/calls"),
    (READERS, "GET /books /books/accruals /books/ageing /books/unbilled /books/prepaid /books/1099"),
    (READERS, "GET /books/entries /books/coding /books/chart /books/exports /books/exports/{id} /books/sync"),
    (READERS, "GET /books/look-back /books/look-back/progress"),
    (READERS, "POST /books/tie-out /books/look-back /books/look-back/again /books/look-back/discard"),
    (BOOKKEEPERS, "POST /books/rules /books/rules/remove /books/chart/account /books/chart/tax-code"),
    (BOOKKEEPERS, "POST /books/exports /books/prepaid/release /books/sync /books/sync/dry-run"),
    ({"controller"}, "GET /books/sync/callback"),
    ({"controller"}, "POST /books/accruals/post /books/accruals/undo /books/close /books/reopen /books/1099"),
    ({"controller"}, "POST /books/sync/cloud /books/sync/organisation /books/sync/tryton /books/sync/codes"),
    ({"controller"}, "POST /books/sync/disconnect /books/sync/dismiss /books/sync/departments"),
    (READERS, "GET /changes/{id}/mail /vendors/tax /vendors/screening /vendors/statements"),
    (READERS, "GET /vendors/statements/{id}"),
    (READERS, "POST /vendors/statements /vendors/statements/{id} /vendors/screening/sender"),
    (STAFF, "POST /vendor/holder /vendor/sweep /changes/{id}/outcome"),
    (BOOKKEEPERS, "GET /vendor/edit /vendors/new"),
    (BOOKKEEPERS, "POST /vendor/edit /vendor/retire /vendor/tax-id /vendor/w9 /vendors/tax/file"),
    (BOOKKEEPERS, "POST /vendors/new /vendors/from-bill /vendors/from-payments /vendors/screening"),
    (
        {"controller"},
        "POST /vendor/erase /vendors/tax/erase /vendors/screening/list /vendors/screening/remove",
    ),
    (EVERYONE, "GET /welcome /today /bills/{id} /bills/{id}/page.png /vendors /vendor /changes/{id}"),
    (EVERYONE, "GET /changes/{id}/letter.pdf /agents /agents/live"),
    (EVERYONE, "POST /sign-out"),
    (EVERYONE, "GET /account"),
    (
        EVERYONE,
        "POST /account/passkeys /account/passkeys/{id}/remove /account/provider /account/provider/remove",
    ),
    ({"controller"}, "GET /setup/sign-in"),
    ({"controller"}, "POST /setup/sign-in/provider /setup/sign-in/provider/remove /setup/sign-in/touch"),
    (READERS, "GET /bills /inbox /payments /payments/cases/{id} /audit /setup /war-room /war-room/compose"),
    (READERS, "GET /setup/person /setup/imports"),
    ({"controller"}, "POST /setup/person"),
    (READERS, "GET /setup/mail /setup/banks"),
    (BOOKKEEPERS, "POST /setup/mailbox/fetch"),
    ({"controller"}, "POST /setup/mailbox /setup/mailbox/remove"),
    ({"controller"}, "POST /setup/reminders /setup/reminders/send /setup/reminders/remove"),
    ({"controller"}, "GET /setup/bank"),
    ({"controller"}, "POST /setup/bank /setup/bank/remove /setup/bank/csv /setup/bank/cheques"),
    (READERS, "GET /setup/policy /setup/policy.toml /setup/control"),
    ({"controller"}, "GET /setup/route /setup/rule /setup/policy/trial /setup/policy/progress"),
    ({"controller"}, "POST /setup/route /setup/route/remove /setup/rule /setup/rule/remove /setup/control"),
    ({"controller"}, "POST /setup/policy/trial /setup/policy/discard /setup/policy/activate"),
    (READERS, "GET /setup/company /setup/departments /setup/rates"),
    ({"controller"}, "POST /setup/company /setup/company/accounts /setup/company/accounts/remove"),
    ({"controller"}, "POST /setup/company/key /setup/owners /setup/rates /setup/rates/import"),
    ({"controller"}, "POST /setup/departments /setup/departments/in-use /setup/departments/remove"),
    (READERS, "GET /war-room/attack /war-room/diagnose /war-room/fix /war-room/prove /war-room/approve"),
    (READERS, "GET /war-room/searches"),
    (READERS, "POST /war-room/stop"),
    (EVERYONE, "GET /search"),
    (READERS, "GET /audit/{id} /audit/history /audit/proof /audit/verify /audit/checkpoint.json"),
    ({"controller", "auditor"}, "GET /audit/bundle /audit/bundle/progress /audit/bundle.zip"),
    ({"controller", "auditor"}, "POST /audit/bundle /audit/verify-bundle /audit/reindex"),
    ({"controller"}, "POST /audit/close-gap /audit/confirm-clock"),
    (READERS, "GET /war-room/enforce /war-room/progress /war-room/evidence.json"),
    (READERS, "POST /audit/verify /war-room/attack /war-room/fix /war-room/prove /war-room/compose"),
    (STAFF, "GET /agents/halt"),
    (
        STAFF,
        "POST /agents/halt /inbox /bills/{id}/code /bills/{id}/receive /bills/{id}/reject /vendor/change",
    ),
    (
        STAFF,
        "POST /vendor/check /vendor/answer /changes/{id}/verify /changes/{id}/dismiss /changes/{id}/payee",
    ),
    (STAFF, "POST /changes/{id}/letter"),
    (STAFF - {"clerk"}, "POST /today/approve"),
    (STAFF - {"owner"}, "POST /requests/{id}/cancel"),
    (
        BOOKKEEPERS,
        "POST /bills/{id}/correct /vendors /vendor/block /vendor/drop /setup/preview /setup/import",
    ),
    (BOOKKEEPERS, "POST /setup/set-aside"),
    (DECIDERS, "POST /today/release /payments/files/{id} /payments/cases /requests/{id}/approve"),
    (
        {"controller"},
        "POST /bills/{id}/resolve /bills/{id}/reopen /agents/resume /agents/mandate /agents/key",
    ),
    (
        {"controller"},
        "POST /agents/revoke /agents/withdraw /payments/statements /payments/lines/{id}/explain",
    ),
    (
        {"controller"},
        "POST /payments/clear /payments/cases/{id} /setup/people /setup/invite /war-room/approve",
    ),
]
EXPECTED = {(line.split()[0], path): roles for roles, line in ADMITS for path in line.split()[1:]}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with shared_home(tmp_path_factory) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(forked, "_run", serve_small_searches)
        open_company(folder)
        for role in EVERYONE:
            remitgate("people", "add", role, "--role", role)
        with serving() as server:
            yield folder, server


@pytest.fixture
def server(shared, _own_folders, monkeypatch):
    monkeypatch.setenv("REMITGATE_HOME", str(shared[0] / "home"))
    monkeypatch.setenv("REMITGATE_STATE", str(shared[0] / "state"))
    return shared[1]


def answer_to(http, method, path, **data):
    with http.stream(method, path.replace("{id}", "X"), data=data or None) as response:
        return response


def test_the_table_lists_every_route():
    assert {(each.method, each.path) for each in ROUTES} == set(EXPECTED)


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_every_route_against_every_role(server, role):
    with visiting(server, role) as visitor:
        for (method, path), roles in sorted(EXPECTED.items(), key=lambda each: each[0][1] == "/sign-out"):
            response = answer_to(
                visitor.http, method, path, **{"csrf": visitor.csrf} if method == "POST" else {}
            )
            assert response.status_code in ((200, 303, 404, 422) if role in roles else (403,)), (method, path)
            assert "/sign-in?" not in response.headers.get("location", "")
            assert "default-src 'none'" in response.headers["content-security-policy"]
        assert visitor.http.get("/today").status_code == 303


def test_a_stranger_and_an_agent_are_sent_to_sign_in_and_a_session_is_no_key(server):
    with server.http() as stranger, server.http(enrol()) as agent, visiting(server, "controller") as visitor:
        for method, path in EXPECTED:
            for http in (stranger, agent):
                assert answer_to(http, method, path).headers["location"].startswith("/sign-in?")
        assert visitor.http.get("/v1/me").status_code == 401


def test_no_form_counts_without_its_token_or_from_another_site(server):
    with visiting(server, "controller") as visitor, visiting(server, "controller") as other:
        before = last_entry()
        for method, path in EXPECTED:
            if method == "POST":
                assert answer_to(visitor.http, method, path, csrf=other.csrf).status_code == 403
        for headers in (
            {"origin": "https://evil.example"},
            {"sec-fetch-site": "same-site"},
            {"origin": "null"},
        ):
            assert (
                visitor.http.post("/audit/verify", data={"csrf": visitor.csrf}, headers=headers).status_code
                == 403
            )
        assert last_entry() == before
        assert "intact" in visitor.do("/audit/verify", back="//evil.example")
        assert visitor.post("/audit/verify", back="https://evil.example").headers["location"] == "/today"
        assert visitor.post("/vendors", name="x" * 300_000).status_code == 413


def test_a_refused_action_is_on_the_record(server):
    with visiting(server, "auditor") as visitor:
        visitor.post("/today/release")
    assert (last_entry()["actor"], last_entry()["findings"]) == ("auditor", ["not_for_this_role"])


def test_an_owner_sees_only_their_own_spending(server):
    bill = submit("F-9", 40)
    with visiting(server, "owner") as visitor:
        assert visitor.http.get(f"/bills/{bill}").status_code == 404
        assert "not your spending" in visitor.do(f"/bills/{bill}/reject", reason="No.")
        remitgate("owners", "add", "owner")
        remitgate("bills", "ask", bill, "owner", "<b>Yours?</b>")
        shown = visitor.page(f"/bills/{bill}").text()
        assert "Is this owed?" in shown and "<b>Yours?</b>" in shown and "attest" not in shown.lower()


def enrolled(server, name):
    remitgate("people", "add", name, "--role=clerk")
    path = httpx2.URL(remitgate("people", "invite", name, "--json").json["link"]).path
    with server.http() as http:
        secret = base64.b32decode(
            LexborHTMLParser(http.get(path).text).css_first("#key").text().replace(" ", "")
        )
        now, twice = time.time(), {"password": PASSWORD, "password_again": PASSWORD}
        first, second = (totp_of(secret).generate(now + later).decode() for later in (0, 30))
        assert (
            http.post(path, data={"password": "short", "password_again": "short", "code": first}).status_code
            == 400
        )
        assert http.post(path, data=twice | {"code": "x"}).status_code == 400
        assert http.post(path, data=twice | {"code": first}).status_code == 303
        assert http.get(path).status_code == 410
    return first, second


def sign_in(http, name, code, password=PASSWORD):
    return http.post("/sign-in", data={"name": name, "password": password, "code": code, "back": "/bills"})


def test_signing_in_takes_the_password_and_a_code_that_is_new(server, shared):
    used, fresh = enrolled(server, "Mara")
    with server.http() as http:
        wrong = [("mara", used), ("mara", ""), ("mara", fresh, "another phrase"), ("nobody", fresh)]
        assert [sign_in(http, *each).status_code for each in wrong] == [401] * 4
        response = sign_in(http, "mara", fresh)
        assert response.headers["location"] == "/bills"
        assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
        assert (last_entry()["actor"], last_entry()["authenticated"]) == ("Mara", "password+totp")
        assert http.get("/bills").status_code == 200
        remitgate("people", "deactivate", "Mara")
        assert http.get("/bills").status_code == 303
    stored = b"".join(path.read_bytes() for path in (shared[0] / "home/people").glob("*.json"))
    assert b"$argon2id$" in stored and PASSWORD.encode() not in stored


def test_after_five_wrong_tries_even_the_right_one_waits(server):
    _, fresh = enrolled(server, "Noor")
    with server.http() as http:
        assert [sign_in(http, "Noor", "000000").status_code for _ in range(6)] == [401] * 5 + [429]
        assert sign_in(http, "Noor", fresh).status_code == 429


def test_the_wait_ends_and_one_address_cannot_try_every_name():
    now = [0.0]
    throttle = Throttle(lambda: now[0])
    assert [throttle.admits("a", "here", is_known=True) for _ in range(6)] == [True] * 5 + [False]
    assert sum(throttle.admits(str(n), "there", is_known=False) for n in range(40)) == 30
    now[0] = 16
    assert [throttle.admits("a", "here", is_known=True) for _ in range(2)] == [True, False]


def test_a_controller_cannot_take_over_a_colleague_who_has_a_password(server):
    enrolled(server, "Olu")
    with visiting(server, "controller") as visitor:
        assert "can sign in already" in visitor.post("/setup/invite", id="Olu").text
        assert "/link/" in visitor.post("/setup/invite", id="clerk").text
    remitgate("people", "invite", "Olu", "--as=clerk", exits=1)


def test_a_link_works_once_and_is_no_session_itself(server):
    store, cookie = sessions()
    token = store.issue("link", "approver")
    with httpx2.Client(base_url=server.url, cookies={cookie: token}) as http:
        assert http.get("/today").status_code == 303
    with server.http() as http:
        assert [http.request(each, f"/link/{token}").status_code for each in ("GET", "POST", "POST")] == [
            200,
            303,
            410,
        ]


def test_a_session_ends_when_idle_or_when_the_password_is_set_anew(company, monkeypatch):
    store, _ = sessions()
    idle, reset = store.issue("session", "ceo"), store.issue("session", "ceo")
    assert store.find(reset, "session")
    later = time.time() + 3 * 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert store.find(idle, "session") is None
    store.credentials.enrol("ceo", PASSWORD, b"k" * 20, totp_of(b"k" * 20).generate(0).decode(), 0)
    assert store.find(reset, "session") is None


def test_an_invitation_ends_the_password_the_sessions_and_earlier_invitations(server):
    _, fresh = enrolled(server, "Pia")
    with visiting(server, "Pia") as visitor, server.http() as http:
        first, second = (remitgate("people", "invite", "Pia", "--json").json["link"] for _ in range(2))
        assert (visitor.http.get("/today").status_code, sign_in(http, "Pia", fresh).status_code) == (303, 401)
        assert [http.get(httpx2.URL(each).path).status_code for each in (first, second)] == [410, 200]


def test_a_leaver_comes_back_without_their_credentials(server):
    _, fresh = enrolled(server, "Quin")
    remitgate("people", "add", "Rafa", "--role=clerk")
    invitation = httpx2.URL(remitgate("people", "invite", "Rafa", "--json").json["link"]).path
    link = f"/link/{sessions()[0].issue('link', 'Rafa')}"
    with visiting(server, "Quin") as visitor, server.http() as http:
        remitgate("people", "change", "Quin", "--role=approver")
        assert [visitor.http.get(each).status_code for each in ("/today", invitation, link)] == [200] * 3
        for name in ("Quin", "Rafa"):
            remitgate("people", "deactivate", name)
            remitgate("people", "add", name, "--role=controller")
        assert [visitor.http.get(each).status_code for each in ("/today", invitation, link)] == [
            303,
            410,
            410,
        ]
        assert sign_in(http, "Quin", fresh).status_code == 401
    remitgate("people", "deactivate", "Quin")
    _, fresh = enrolled(server, "Quin")
    with server.http() as http:
        assert (sign_in(http, "Quin", fresh).status_code, http.get("/bills").status_code) == (303, 200)


def test_neither_a_new_name_nor_an_old_tab_overwrites_a_person(server):
    def sam():
        with open_service() as service:
            person = service.books.people["Sam"]
        return person.active, person.roles, person.chat

    remitgate("people", "add", "Sam", "--role=clerk", "--chat=slack:T1:U1")
    with visiting(server, "controller") as visitor:
        add = visitor.open("/setup").form("/setup/people")
        change = visitor.open("/setup/person?id=Sam").form("/setup/person")
        assert "name is taken" in add.send(name="sam", roles="controller").says
        remitgate("people", "deactivate", "Sam")
        assert "name is taken" in add.send(name="Sam", roles="controller").says
        assert "has changed this since" in change.send(roles="clerk").says
        assert "has changed this since" in visitor.post("/setup/person", id="Sam", roles="clerk").text
        assert sam() == (False, ("clerk",), ("slack:T1:U1",))
        saved = visitor.submit("/setup/person?id=Sam", "/setup/person", roles="approver", has_left=False)
        assert (saved.says, sam()) == ("Saved.", (True, ("approver",), ()))
        # Or a controller could become a colleague, by making them leave and come back.
        assert "Only the administrator" in visitor.post("/setup/invite", id="Sam").text
        assert "is added" in add.send(name="Tove", roles="clerk").says

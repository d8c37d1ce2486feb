import base64
import ssl
import time
from email import message_from_bytes, policy
from socket import create_server
from urllib.parse import parse_qs

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from remitgate.app.inbox.digests import send_digests
from remitgate.app.service import Service
from tests.support.certificates import write_certificate
from tests.support.company import remitgate, submit
from tests.support.loopback import loopback
from tests.support.serving import write_settings


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def port(company):
    with create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = f'host = "127.0.0.1"\nport = {port}\nsecurity = "none"\nsender = "ap@alder.example"'
    write_settings(f'[console]\nurl = "https://ap.alder.example"\n[digest]\n{server}\n')
    return port


def test_an_owner_is_told_daily_until_they_have_attested(company, port):
    remitgate("people", "add", "ida", "--role=owner", "--email=ida@alder.example")
    remitgate("people", "add", "kai", "--role=owner", "--email=kai@alder.example")
    remitgate("owners", "add", "ida")
    bill = submit("F-1", 80)
    submit("F-2", 100, "PO-1")
    assert "could not be sent" in remitgate("digest", exits=1).err

    def digests_after(days):
        with Service.open(company, lambda: time.time() + days * 86_400 + 5) as service:
            return send_digests(service)

    (server := Controller(mailbox := Mailbox(), "127.0.0.1", port)).start()
    try:
        assert [digests_after(days) for days in (0, 0.5, 2)] == [{"ida": 1}, {}, {"ida": 1}]
        remitgate("attest", bill, "--as=ida")
        assert digests_after(4) == {}
    finally:
        server.stop()
    first, reminder = mailbox
    assert (
        first["To"] == "ida@alder.example" and f"https://ap.alder.example/bills/{bill}" in first.get_content()
    )
    assert reminder["Subject"].startswith("Reminder") and "waiting 2 days" in reminder.get_content()


def test_mail_goes_by_oauth_and_a_refusal_names_its_cause(company, port, tmp_path, monkeypatch):
    class Server(Mailbox):
        async def auth_XOAUTH2(self, server, words):
            if base64.b64decode(words[1]) == b"user=ap@alder.example\1auth=Bearer good\1\1":
                return AuthResult(success=True)
            await server.challenge_auth('{"status":"401"}')
            return AuthResult(success=False, handled=False)

    def tokens(request):
        (given,) = parse_qs(request.body.decode())["client_secret"]
        return (401, {"error": "invalid_client"}) if given == "wrong" else (200, {"access_token": given})

    def digest(client_secret, **options):
        monkeypatch.setenv("MAIL_SECRET", client_secret)
        return remitgate("digest", **options)

    remitgate("people", "change", "ceo", "--email=ceo@alder.example")
    submit("F-2", 100, "PO-1")
    write_certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    (tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)).load_cert_chain(
        tmp_path / "cert.pem", tmp_path / "key.pem"
    )
    server = Controller(mailbox := Server(), "127.0.0.1", port, tls_context=tls, auth_required=True)
    with loopback(tokens) as (url, _):
        write_settings(
            f'[digest]\nhost = "127.0.0.1"\nport = {port}\n'
            'sender = "ap@alder.example"\nuser = "ap@alder.example"\n'
            f'[digest.oauth]\ntoken_url = "{url}/token"\nclient_id = "id"\nclient_secret_env = "MAIL_SECRET"'
        )
        server.start()
        try:
            assert "invalid_client" in digest("wrong", exits=1).err
            assert "535" in digest("stale", exits=1).err and mailbox == []
            digest("good")
        finally:
            server.stop()
    assert [each["To"] for each in mailbox] == ["ceo@alder.example"]

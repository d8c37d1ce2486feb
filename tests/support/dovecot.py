"""A real Dovecot of the tests' own: IMAP over TLS on loopback, by password and by OAuth2."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.certificates import write_certificate
from tests.support.postgres import free_port

PASSWORD = "correct horse"

_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%u
mail_fsync = never
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
}}
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = username_format=anyone {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u allow_all_users=yes
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder, port):
        self.port, self.certificate = port, folder / "cert.pem"

    @contextmanager
    def session(self, user):
        trust = ssl.create_default_context(cafile=self.certificate)
        with imaplib.IMAP4_SSL("127.0.0.1", self.port, ssl_context=trust) as imap:
            imap.login(user, PASSWORD)
            yield imap

    def deliver(self, user, mails, folder="INBOX"):
        with self.session(user) as imap:
            for mail in mails:
                assert imap.append(folder, None, None, mail)[0] == "OK"


@contextmanager
def running_dovecot(token_info_url):
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "These tests need Dovecot 2.3. `make test` installs it."
    # It will not handle mail as root.
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory(prefix="remitgate-dovecot-") as name:
        folder, port, group = Path(name), free_port(), grp.getgrgid(account.pw_gid).gr_name
        write_certificate(folder)
        (folder / "users").write_text(f"anyone:{{PLAIN}}{PASSWORD}\n")
        (folder / "oauth2.conf").write_text(f"tokeninfo_url = {token_info_url}\nusername_attribute = email\n")
        config = folder / "dovecot.conf"
        config.write_text(_CONFIG.format(folder=folder, port=port, user=account.pw_name, group=group))
        shutil.chown(folder, account.pw_uid)
        as_user = {"user": account.pw_uid, "group": account.pw_gid} if os.geteuid() == 0 else {}
        with subprocess.Popen([program, "-F", "-c", config], cwd=folder, **as_user) as server:
            try:
                while not _is_listening(port):
                    assert server.poll() is None, "Dovecot did not start."
                    time.sleep(0.05)
                yield Dovecot(folder, port)
            finally:
                server.terminate()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False

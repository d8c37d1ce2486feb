"""Whether the company's own mail server vouches for a sender (RFC 8601)."""

import re

import authres
import authres.dmarc

from remitgate.intake.mail.message import Mail

_MICROSOFT = "mx.microsoft.com"
_PARSER = authres.FeatureContext(authres.dmarc)
# Comments and quoted strings carry text of the sender's choosing, such as a forged result.
_SENDERS_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.)*\)')


def is_authenticated(mail: Mail, trusted_server: str) -> bool:
    """Senders can write this header too, so only the topmost counts, and only under the trusted id."""
    if mail.topmost_authentication is None or len(mail.senders) != 1:
        return False
    header, replaced = mail.topmost_authentication, 1
    while replaced:
        header, replaced = _SENDERS_TEXT.subn(" ", header)
    clauses = [clause.strip() for clause in header.lower().split(";")]
    # Microsoft 365 often writes no id, and bare domains between its results.
    server = _MICROSOFT if "=" in clauses[0] else clauses[0].partition(" ")[0]
    verdicts = [clause for clause in clauses if re.match(r"dmarc\s*=", clause)]
    if server != trusted_server.lower() or len(verdicts) != 1:
        return False
    verdict = re.sub(r"\s[\w-]+=\S*", "", verdicts[0])  # remarks such as action=none are not standard
    try:
        (result,) = _PARSER.parse_value(f"server; {verdict}").results
    except (authres.AuthResError, ValueError):
        return False
    return bool(result.result == "pass" and result.header_from == mail.senders[0].address.rpartition("@")[2])

"""The company's PayPal account, if its settings name one."""

from remitgate.desk.settings import load_settings, secret
from remitgate.journal.home import Home
from remitgate.rails.paypal.session import ADDRESSES, Session


def paypal_session(home: Home) -> Session | None:
    if (settings := load_settings(home).paypal) is None:
        return None
    url, key = settings.url or ADDRESSES[settings.environment], secret(settings.secret_env, "PayPal")
    return Session(url, settings.client_id, key, settings.timeout_seconds)

"""The mail server, from ZORLEK_EMAIL_URL."""

from typing import Any
from urllib.parse import quote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from zorlek.settings.environment import SITE_URL, env

_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465, "smtp+ssl": 465}


def mail_server(url: str) -> dict[str, Any]:
    """Django's mail settings. The password may be pasted as it is, or be percent-encoded."""
    scheme, _, rest = url.partition("://")
    login, at, host = rest.rpartition("@")
    try:
        config = env.email_url_config(f"{scheme}://{quote(login, safe=':%')}{at}{host}")
    except (ValueError, ImproperlyConfigured):
        # The cause is dropped, because it could quote the password.
        raise ImproperlyConfigured(
            "ZORLEK_EMAIL_URL must be like smtp+tls://user:password@mail.example.org:587."
        ) from None
    port = config["EMAIL_PORT"] or _PORTS.get(scheme.lower())
    # Port 465 speaks TLS from the first byte (RFC 8314), and never answers STARTTLS.
    ssl = port == 465 or bool(config.get("EMAIL_USE_SSL"))
    starttls = not ssl and bool(config.get("EMAIL_USE_TLS"))
    return {**config, "EMAIL_PORT": port, "EMAIL_USE_SSL": ssl, "EMAIL_USE_TLS": starttls}


_mail = mail_server(env.str("ZORLEK_EMAIL_URL", "") or "dummymail://")
SENDS_MAIL = "dummy" not in _mail["EMAIL_BACKEND"]
EMAIL_BACKEND = _mail["EMAIL_BACKEND"]
EMAIL_HOST = _mail["EMAIL_HOST"]
EMAIL_PORT = _mail["EMAIL_PORT"]
EMAIL_HOST_USER = _mail["EMAIL_HOST_USER"]
EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_PASSWORD"]
EMAIL_USE_TLS = _mail["EMAIL_USE_TLS"]
EMAIL_USE_SSL = _mail["EMAIL_USE_SSL"]
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("ZORLEK_EMAIL_FROM", f"Zorlek <zorlek@{urlsplit(SITE_URL).hostname}>")

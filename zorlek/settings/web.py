"""Pages, their security headers, and the API."""

from urllib.parse import urlsplit

from zorlek.lib.resources import TEMPLATES_DIR
from zorlek.settings.environment import DATA_DIR, SITE_URL, env, stored_secret

_site = urlsplit(SITE_URL)
_https = _site.scheme == "https"

SECRET_KEY = env.str("ZORLEK_SECRET_KEY", "") or stored_secret(DATA_DIR / "secret-key")
ALLOWED_HOSTS = [
    _site.hostname,
    "127.0.0.1",
    "localhost",
    *env.list("ZORLEK_ALLOWED_HOSTS", default=[]),
]
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 365 * 86_400 if _https else 0
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]

# Forwarding headers are believed only from this many proxies, or anyone could dodge a rate limit.
ALLAUTH_TRUSTED_PROXY_COUNT = NINJA_NUM_PROXIES = env.int("ZORLEK_PROXIES", int(_https))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if NINJA_NUM_PROXIES else None

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],  # Pico's icons and the second factor's QR code
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        # Browsers apply this to the redirect that follows a sign-in button too.
        "form-action": ["'self'", "https://github.com", "https://discord.com"],
    }
}

MAX_REQUEST_BYTES = 2 * 1024 * 1024
UPLOADS_PER_HOUR = env.int("ZORLEK_UPLOADS_PER_HOUR", 20)
TRIES_PER_HOUR = env.int("ZORLEK_TRIES_PER_HOUR", 60)

CACHES = {
    # allauth's rate limits must hold across workers and machines.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "zorlek_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

ROOT_URLCONF = "zorlek.urls"
WHITENOISE_USE_FINDERS = True
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "zorlek.site.entries.arrival.stamp_arrival",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "zorlek.site.middleware.limit_request_size",
    "zorlek.site.middleware.require_second_factor",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                *(f"zorlek.reports.templatetags.{n}" for n in ("charts", "figures", "times")),
                *(f"zorlek.site.templatetags.{n}" for n in ("listing", "navigation", "verdicts")),
            ],
        },
    }
]

API_REQUESTS_PER_MINUTE = env.int("ZORLEK_API_REQUESTS_PER_MINUTE", 300)

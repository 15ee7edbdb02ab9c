"""Apps, database and store."""

from zorlek.lib.resources import STATIC_DIR
from zorlek.settings.environment import DATA_DIR as DATA_DIR
from zorlek.settings.environment import DEMO as DEMO
from zorlek.settings.environment import SITE_URL as SITE_URL
from zorlek.settings.environment import env

INSTALLED_APPS = [
    "zorlek.site",
    "ratings.appeals",
    "ratings",
    "arena",
    "submissions",
    "seasons",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.discord",
    "allauth.socialaccount.providers.github",
    "django_q",
    "ninja",
]

DATABASES = {"default": env.db("DATABASE_URL", f"sqlite:///{DATA_DIR / 'zorlek.sqlite3'}")}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    # WAL alone is not enough: a deferred transaction that starts to write fails without waiting.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = env.str("ZORLEK_STORE_DIR", str(DATA_DIR / "store"))
STORAGES = {
    "default": {"BACKEND": "zorlek.site.operations.store_mark.MarkedStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [STATIC_DIR]

TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "zorlek.site.formats"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("ZORLEK_LOG_LEVEL", "WARNING")},
}

"""Signing up and signing in."""

from zorlek.settings.environment import DEMO, env
from zorlek.settings.mail import SENDS_MAIL

AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
] + [{"NAME": "submissions.tokens.RevokeOnNewPassword"}]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "dashboard"

ACCOUNT_ADAPTER = "zorlek.site.accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_USERNAME_VALIDATORS = "zorlek.site.accounts.adapters.VALIDATORS"
ACCOUNT_SESSION_REMEMBER = True
# Without a mail server nobody could ever finish signing up.
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"
# Hiding that an address is taken needs a mail to say so. Without one, two accounts would share it.
ACCOUNT_PREVENT_ENUMERATION = SENDS_MAIL
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_MAX_EMAIL_ADDRESSES = 3

MAINTAINERS_NEED_MFA = not DEMO
MFA_TOTP_ISSUER = "Zorlek"
MFA_ALLOW_UNVERIFIED_EMAIL = not SENDS_MAIL

SOCIALACCOUNT_ADAPTER = "zorlek.site.accounts.adapters.SocialAccountAdapter"
SOCIALACCOUNT_AUTO_SIGNUP = False  # a builder chooses the name that the boards will show
SOCIALACCOUNT_PROVIDERS = {
    provider: {
        "APPS": [{"client_id": client_id, "secret": env.str(f"ZORLEK_{provider.upper()}_SECRET")}]
    }
    for provider in ("discord", "github")
    if (client_id := env.str(f"ZORLEK_{provider.upper()}_CLIENT_ID", ""))
}

import logging
import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from django.conf import settings
from django.contrib import messages
from django.core.validators import RegexValidator
from django.http import Http404, HttpRequest, HttpResponse

from seasons.profile import site_profile

log = logging.getLogger(__name__)

NO_MAIL = (
    "Our mail server is not answering, so no mail went out. Nothing is lost: "
    "if you need that mail, try again in a few minutes."
)
MAIL_SENT = "account/messages/email_confirmation_sent.txt"
SIGNED_IN_AT = "signed_in_at"

# Usernames are public and invitations go by them, so no look-alike letters and no mail addresses.
VALIDATORS = [
    RegexValidator(
        r"\A[A-Za-z0-9][A-Za-z0-9_.-]{0,29}\Z",
        "Use up to 30 letters, digits, dots, dashes or underscores. Start with a letter or digit.",
    )
]


class AccountAdapter(DefaultAccountAdapter):
    def format_email_subject(self, subject: str) -> str:
        return f"[{site_profile().name}] {subject}"

    def post_login(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        request.session[SIGNED_IN_AT] = time.time()
        response: HttpResponse = super().post_login(request, *args, **kwargs)
        return response

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """A whole sign-in, with any second factor, is as good as giving the password again."""
        since = time.time() - self.request.session.get(SIGNED_IN_AT, 0)
        is_fresh = 0 <= since < app_settings.REAUTHENTICATION_TIMEOUT
        return not is_fresh and bool(super().is_reauthentication_required(**kwargs))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """A mail outage must not undo a sign-up: signing in sends the confirmation again."""
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            log.warning("Account mail was not sent: %s", error)
            if self.request is not None:
                self.request.mail_failed = True
                messages.warning(self.request, NO_MAIL, extra_tags="no-mail")

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """allauth reports a confirmation as sent whether or not it was."""
        if message_template == MAIL_SENT and not settings.SENDS_MAIL:
            messages.info(request, "This site sends no mail, so addresses stay unverified.")
        elif message_template != MAIL_SENT or not hasattr(request, "mail_failed"):
            super().add_message(request, level, message_template, *args, **kwargs)


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def get_app(self, *args: Any, **kwargs: Any) -> SocialApp:
        """A provider's pages exist only once its keys are set."""
        try:
            return super().get_app(*args, **kwargs)
        except SocialApp.DoesNotExist:
            raise Http404 from None

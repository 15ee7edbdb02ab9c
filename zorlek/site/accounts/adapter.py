import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages

log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """A mail outage must not undo a sign-up: signing in sends the confirmation again."""
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            log.warning("Account mail was not sent: %s", error)
            if self.request is not None:
                messages.warning(
                    self.request,
                    "Our mail server is not answering, so no mail went out. Nothing is lost: "
                    "if you need that mail, try again in a few minutes.",
                )

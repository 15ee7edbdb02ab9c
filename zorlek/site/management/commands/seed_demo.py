import secrets
from pathlib import Path
from typing import Any

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from arena.sandbox.selftest import self_test
from arena.tape.files import open_tape
from seasons.models import Season
from zorlek.site.demo import arena, finished, practice

MAINTAINER = "maintainer"


class Command(BaseCommand):
    help = "Fill an empty demo with seasons, and print a new password. `zorlek demo` does this."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tape", type=Path, default=Path("simulated"))

    def handle(self, *args: Any, tape: Path, **options: Any) -> str:
        if not settings.DEMO or Season.objects.exists():
            raise CommandError("Only an empty demo can be filled.")
        source = open_tape(tape)
        self_test()
        password, now = secrets.token_urlsafe(12), timezone.now()
        maintainer = User.objects.create_superuser(MAINTAINER, password=password)
        # Where mail is set up, signing in takes a confirmed address. This one reaches nobody.
        EmailAddress.objects.create(user=maintainer, email="demo@example.invalid", verified=True)
        self._say("the practice seasons")
        practice.build(now, source)
        practice.build_sample(now)
        self._say("the arena")
        arena.build(now)
        self._say("the finished tournament")
        finished.build(now, maintainer)
        return f"{maintainer.username} / {password}"

    def _say(self, season: str) -> None:
        self.stderr.write(f"Running the bots of {season}.", style_func=str)

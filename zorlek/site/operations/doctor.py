"""What `zorlek doctor` finds: the deployment's status, and how this machine is set up."""

from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.core import mail
from django.core.checks import run_checks
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from zorlek.lib.figures import count
from zorlek.site.operations.checks import Check
from zorlek.site.operations.machines import examine_this_machine
from zorlek.site.operations.status import Status, status


def examine(now: datetime, mail_to: str | None = None) -> Status:
    """Without a usable database, it still reports on the rest."""
    database, here = _database(), examine_this_machine()
    local = [database, _settings(), *here]
    if settings.SENDS_MAIL or mail_to:
        local.append(check_mail(mail_to))
    if database.level != "ok":
        return Status(local, [])
    checks, lags = status(now)
    # This machine's checks replace the cached ones, unless another machine has a fault.
    faults = {check.name for check in here if check.level == "fault"}
    repeated = {check.name for check in here}
    shared = [
        check
        for check in checks
        if check.name not in repeated or (check.level == "fault" and check.name not in faults)
    ]
    return Status([*local, _alerts(), *shared], lags)


def check_mail(to: str | None) -> Check:
    """Log in to the mail server, and send a test message if there is an address for it."""
    if not settings.SENDS_MAIL:
        return Check("Mail server", "fault", "No test message was sent.", "Set ZORLEK_EMAIL_URL.")
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with mail.get_connection() as opened:
            if to:
                body = f"zorlek doctor sent this from {settings.SITE_URL}. Mail works."
                mail.send_mail("A test message", body, None, [to], connection=opened)
    except (OSError, ValueError) as error:
        return Check("Mail server", "fault", f"Mail cannot be sent through {server}.", str(error))
    if to:
        return Check("Mail server", "ok", f"{server} took a test message for {to}.")
    return Check(
        "Mail server", "ok", f"{server} answers.", "--mail-to ADDRESS sends a test message."
    )


def _database() -> Check:
    try:
        executor = MigrationExecutor(connection)
        pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    except Error as error:
        return Check("Database", "fault", "It is not answering.", " ".join(str(error).split()))
    named = f"{connection.display_name}, {connection.settings_dict['NAME']}."
    if not executor.loader.applied_migrations:
        advice = "Run `zorlek serve`, or set the deployment's ZORLEK_DATA_DIR and DATABASE_URL."
        return Check("Database", "fault", f"No deployment is in {named}", advice)
    if pending:
        summary = f"{count(len(pending), 'migration')} not applied."
        return Check("Database", "fault", summary, "Run `zorlek serve --reload`.")
    return Check("Database", "ok", named)


def _settings() -> Check:
    if not settings.SITE_URL.startswith("https://"):
        advice = "For a public site, set ZORLEK_SITE_URL to its https:// address."
        return Check("Settings", "warning", f"The site's address is {settings.SITE_URL}.", advice)
    if settings.DEMO:
        return Check(
            "Settings", "fault", "This is a public site in demo mode.", "Unset ZORLEK_DEMO."
        )
    if found := [m for m in run_checks(include_deployment_checks=True) if not m.is_silenced()]:
        detail = "\n".join(f"{message.id}: {message.msg}" for message in found)
        return Check("Settings", "warning", "Django's deployment checks object.", detail)
    return Check("Settings", "ok", "They pass Django's deployment checks.")


def _alerts() -> Check:
    if not settings.SENDS_MAIL:
        return Check("Alerts", "warning", "No mail is sent.", "Set ZORLEK_EMAIL_URL.")
    told = User.objects.filter(is_staff=True, is_active=True).exclude(email="").count()
    if not told:
        return Check("Alerts", "warning", "No maintainer has a mail address.")
    return Check("Alerts", "ok", f"Faults are mailed to {count(told, 'maintainer')}.")

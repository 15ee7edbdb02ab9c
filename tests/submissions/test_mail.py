import socket
from datetime import timedelta

import pytest

from submissions.notices import notify, send_mail
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_user


@pytest.fixture(autouse=True)
def sends_mail(settings):
    settings.SENDS_MAIL = True


def tell(name, subject="Accepted"):
    notify([make_user(name).pk], subject, subject, "It is active.", OPENS, "/dashboard/")


def test_a_notice_is_mailed_once_with_its_link(db, mailoutbox, settings):
    tell("ada", "Dip\nBcc: x@example.org")
    assert [send_mail(OPENS), send_mail(OPENS + timedelta(hours=1))] == [1, 0]
    [mail] = mailoutbox
    assert (mail.recipients(), mail.subject) == (
        ["ada@example.org"],
        "[Zorlek] Dip Bcc: x@example.org",
    )
    assert f"{settings.SITE_URL}/dashboard/" in mail.body


def test_an_outage_only_delays_mail(db, mailoutbox, settings):
    tell("ada")
    working = settings.EMAIL_BACKEND
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = silent.getsockname()
        settings.EMAIL_TIMEOUT = 0.1
        assert send_mail(OPENS) == 0
    settings.EMAIL_BACKEND = working
    assert send_mail(OPENS + timedelta(minutes=1)) == len(mailoutbox) == 1


def test_one_bad_address_holds_up_nobody_else(db, mailoutbox):
    make_user("odd", email="two\nlines@example.org")
    tell("odd")
    tell("ada")
    assert send_mail(OPENS) == 1
    assert mailoutbox[0].to == ["ada@example.org"]


def test_without_a_mail_server_notices_stay_on_the_site(db, mailoutbox, settings):
    settings.SENDS_MAIL = False
    tell("ada")
    assert send_mail(OPENS) == len(mailoutbox) == 0


def test_two_workers_mail_each_notice_once(on_postgres, mailoutbox):
    for number in range(10):
        tell(f"user{number}")
    assert sum(at_once(*[lambda: send_mail(OPENS)] * 3)) == len(mailoutbox) == 10

"""Account mail and notices, through a real mail server."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from submissions.notices import notify, send_mail
from tests.support.rows import make_user
from tests.support.smtp import MailServer
from tests.zorlek.site.accounts.signing_up import PASSWORD, sign_up
from zorlek.settings.mail import mail_server
from zorlek.site.operations.doctor import check_mail

pytestmark = pytest.mark.django_db

CORRECT = "/accounts/correct-address/"


@pytest.fixture
def mail(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.host, server.port
        settings.SENDS_MAIL = settings.ACCOUNT_PREVENT_ENUMERATION = True
        settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
        yield server


def correct(client, email, password=PASSWORD):
    fields = {"username": "ada", "password": password, "email": email}
    return client.post(CORRECT, fields, follow=True)


def link_in(message):
    return re.search(r"/accounts/\S+", message.get_content())[0]


def test_a_mistyped_address_is_corrected_and_its_link_dies(client, mail):
    assert CORRECT in sign_up(client, email="ada@exmaple.org").text
    assert "do not match" in correct(client, "ada@example.org", "wrong").text
    correct(client, "Ada@example.org")
    [wrong], [right] = mail.to("ada@exmaple.org"), mail.to("ada@example.org")
    assert client.post(link_in(wrong)).status_code == 404
    client.post(link_in(right))
    assert User.objects.get(emailaddress__verified=True).email == "ada@example.org"
    assert "in use" in correct(client, "eve@example.org").text


def test_a_correction_neither_takes_nor_reveals_anothers_address(client, mail):
    make_user("bob")
    sign_up(client, email="ada@exmaple.org")
    assert "Look for our mail" in correct(client, "bob@example.org").text
    assert "already exists" in mail.to("bob@example.org")[0].get_content()
    assert User.objects.get(username="ada").email == "ada@exmaple.org"


def test_a_password_is_reset_by_mail(client, mail):
    make_user("ada").emailaddress_set.create(email="ada@example.org", verified=True, primary=True)
    client.post("/accounts/password/reset/", {"email": "ada@example.org"})
    form = client.get(link_in(mail.inbox[0])).url
    client.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.get().check_password(PASSWORD)


def test_notices_arrive_whole_and_a_refused_address_holds_up_no_other(mail):
    mail.refused.add("ada@example.org")
    users = [make_user(name).pk for name in ("ada", "bob")]
    notify(users, "key", "Émile 熊\r\nBcc: eve@example.org", ".\nΣ won.", timezone.now())
    assert (send_mail(), send_mail()) == (1, 0)
    [message] = mail.inbox
    assert (message["To"], message["Bcc"]) == ("bob@example.org", None)
    assert message["Subject"] == "[Zorlek] Émile 熊 Bcc: eve@example.org"
    assert message.get_content().splitlines()[:2] == [".", "Σ won."]


@pytest.mark.parametrize(
    ("url", "port", "encryption"),
    [
        ("smtps://host:465", 465, ["SSL"]),
        ("smtps://host", 465, ["SSL"]),
        ("smtps://host:587", 587, ["TLS"]),
        ("smtp+ssl://host:2465", 2465, ["SSL"]),
        ("smtp+tls://host", 587, ["TLS"]),
        ("smtp://host", 25, []),
    ],
)
def test_a_mail_url_gives_the_port_and_its_encryption(url, port, encryption):
    server = mail_server(url)
    assert server["EMAIL_PORT"] == port
    assert [each for each in ("SSL", "TLS") if server[f"EMAIL_USE_{each}"]] == encryption


@pytest.mark.parametrize("password", ["a/b+c#d?e@f:[", "a%2Fb%2Bc%23d%3Fe%40f%3A%5B"])
def test_a_mail_password_is_pasted_or_encoded(password):
    server = mail_server(f"smtp+tls://ada@example.org:{password}@host")
    login = [server[f"EMAIL_{each}"] for each in ("HOST_USER", "HOST_PASSWORD", "HOST")]
    assert login == ["ada@example.org", "a/b+c#d?e@f:[", "host"]


def test_a_bad_mail_url_is_named_and_not_repeated():
    with pytest.raises(ImproperlyConfigured, match="ZORLEK_EMAIL_URL") as error:
        mail_server("smtp://ada:secret")
    assert "secret" not in str(error.value)


def test_doctor_sends_a_test_message_when_given_an_address(mail):
    assert (check_mail(None).level, mail.inbox) == ("ok", [])
    assert check_mail("ada@example.org").level == "ok"
    assert [message["To"] for message in mail.inbox] == ["ada@example.org"]
    mail.refused.add("ada@example.org")
    assert check_mail("ada@example.org").level == "fault"


def test_the_reset_page_says_only_whether_mail_went_out(client, mail):
    def said():
        page = client.post("/accounts/password/reset/", {"email": "ada@example.org"}, follow=True)
        return [each for each in ("We have sent", "no mail went out") if each in page.text]

    make_user("ada")
    assert said() == ["We have sent"]
    mail.refused.add("ada@example.org")
    assert said() == ["no mail went out"]

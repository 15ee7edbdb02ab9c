PASSWORD = "a long way round"


def sign_up(client, username="ada", email="ada@example.org"):
    fields = {"username": username, "email": email, "password1": PASSWORD}
    return client.post("/accounts/signup/", fields, follow=True)

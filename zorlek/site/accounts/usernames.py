from django.core.validators import RegexValidator

# Usernames are public and invitations go by them, so no look-alike letters and no mail addresses.
VALIDATORS = [
    RegexValidator(
        r"\A[A-Za-z0-9][A-Za-z0-9_.-]{0,29}\Z",
        "Use up to 30 letters, digits, dots, dashes or underscores. Start with a letter or digit.",
    )
]

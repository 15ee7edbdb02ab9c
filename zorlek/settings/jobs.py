"""django-q2."""

Q_CLUSTER = {"name": "short", "orm": "default", "timeout": 300, "retry": 360, "catch_up": False}

"""django-q2's clusters, and the run hosts."""

import os
from datetime import timedelta

from zorlek.settings.environment import env

_CORES = min(max(os.cpu_count() or 2, 2), 8)


def _cluster(name: str, workers: int, limit: timedelta) -> dict[str, int]:
    timeout = int(limit.total_seconds())
    workers = env.int(f"ZORLEK_{name.upper()}_WORKERS", workers)
    return {"workers": workers, "timeout": timeout, "retry": timeout + 60}


# Separate queues, so that no upload or long replay holds up the boards, and no try an upload.
Q_CLUSTER = {
    "name": "short",
    **_cluster("short", 3, timedelta(minutes=5)),
    "ALT_CLUSTERS": {
        "trials": _cluster("trials", _CORES, timedelta(hours=3)),
        # A bot may use half a second for each second of a 90-day tape, and twice that in a replay.
        "long": _cluster("long", _CORES + 1, timedelta(days=100)),
        # A try is short, but the first to choose a package waits while that is installed.
        "editor": _cluster("editor", _CORES // 2, timedelta(minutes=30)),
    },
    "orm": "default",
    "broker_class": "zorlek.site.operations.clusters.AtMostOnce",
    "queue_limit": 1,
    "catch_up": False,
    "save_limit": 5,
    "save_limit_per": "func",
    "max_rss": 400_000,
    "cache": "local",
    "label": "Jobs",
}

# How long work stays with a worker or host that has stopped answering.
RUN_LEASE = timedelta(seconds=env.int("ZORLEK_RUN_LEASE_S", 45))
# A try in the editor stops after this many seconds, and shows how far it got.
TRY_S = env.float("ZORLEK_TRY_S", 20)
# A live run takes a checkpoint once this many seconds of replay have built up. 0 is every commit.
CHECKPOINT_EVERY_S = env.float("ZORLEK_CHECKPOINT_EVERY_S", 2)
# After a crash, a live bot that takes more seconds than this to replay is built afresh.
RECOVERY_CPU_S = env.float("ZORLEK_RECOVERY_CPU_S", 3600)
# The same at a desk, whose other bots wait for it.
DESK_RECOVERY_S = env.float("ZORLEK_DESK_RECOVERY_S", 600)
# A shakedown's replay checks as many calls as the bot gets through in this many seconds.
SHAKEDOWN_REPLAY_S = env.float("ZORLEK_SHAKEDOWN_REPLAY_S", 3600)

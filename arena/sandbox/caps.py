"""What a bot may use. The time limit is a season's setting, `tick_timeout_s`."""

MB = 1024 * 1024

MEMORY_BYTES = 512 * MB
TMP_BYTES = 64 * MB
CPU_SHARE = 0.5
LOG_BYTES = MB
# Both cost the kernel memory that no other figure counts.
TMP_FILES = 20_000
THREADS = 256
# A replay multiplies time and memory by this. /tmp stays as it is, because a bot can see it fill.
REPLAY_FACTOR = 2

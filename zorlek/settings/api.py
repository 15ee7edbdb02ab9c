"""The API."""

from zorlek.settings.environment import env

API_REQUESTS_PER_MINUTE = env.int("ZORLEK_API_REQUESTS_PER_MINUTE", 300)

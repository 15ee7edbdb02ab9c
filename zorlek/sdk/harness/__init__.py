"""What runs a bot inside the sandbox. Bots do not import it.

It shares a process with the bot, so nothing here is trusted once the bot's code has run: the
kernel contains the bot, and the harness only reports what it tried and at which line.
"""

from zorlek.sdk.compiled import prefer_compiled

prefer_compiled(__path__, is_subpackage=True)

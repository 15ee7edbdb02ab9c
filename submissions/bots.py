"""A bot's name and description."""

import unicodedata
from datetime import datetime
from itertools import count

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from submissions.models import BarredName, Bot
from zorlek.lib.errors import Refused
from zorlek.lib.text import is_visible, printable

MAX_NAME_LENGTH = 40
MAX_DESCRIPTION_LENGTH = 600
_STROKED = str.maketrans("øłđħ\N{LATIN SMALL LETTER DOTLESS I}", "oldhi")  # NFKD keeps these


def clean_name(name: str) -> str:
    """Any visible text, in one normal form so that two names cannot merely look different."""
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise Refused(f"A bot's name is 1 to {MAX_NAME_LENGTH} printable characters.")
    if not is_visible(name):
        raise Refused("A bot's name cannot have invisible characters. Type it in, without pasting.")
    return name


def own_or_new(name: str, user: User, now: datetime) -> Bot:
    """The user's bot of that name, made now if they have none."""
    if bot := Bot.objects.filter(name__iexact=name, owner=user).first():
        return bot
    _check_free(name)
    return Bot.objects.create(slug=_free_slug(name), name=name, owner=user, created_at=now)


def has_run(bot: Bot) -> bool:
    """Whether its name is in a result. Rivals' journals and published hashes then refer to it."""
    return bot.entries.filter(Q(runs__isnull=False) | Q(valuations__isnull=False)).exists()


def rename(bot: Bot, by: User, name: str) -> None:
    if name == bot.name or clean_name(name) == bot.name:
        return
    if bot.owner_id != by.pk:
        raise Refused(f"Only {bot.owner} may rename {bot}.")
    if has_run(bot):
        raise Refused(f"{bot} has run, so it keeps its name.")
    set_name(bot, name)


def set_name(bot: Bot, name: str) -> None:
    """Give the bot a new name, and the slug that goes with it."""
    name = clean_name(name)
    _check_free(name, bot)
    slug = _free_slug(name, bot)
    try:
        with transaction.atomic():
            Bot.objects.filter(pk=bot.pk).update(name=name, slug=slug)
    except IntegrityError:
        raise Refused("That name was taken a moment ago. Please try again.") from None
    bot.name, bot.slug = name, slug


def describe(bot: Bot, by: User, text: str) -> None:
    if bot.owner_id != by.pk and not bot.entries.filter(members__user=by).exists():
        raise Refused(f"Only {bot}'s team may describe it.")
    text = "\n".join(printable(line).rstrip() for line in text.strip().splitlines())
    if len(text) > MAX_DESCRIPTION_LENGTH:
        raise Refused(
            f"A description is at most {MAX_DESCRIPTION_LENGTH} characters, not {len(text)}."
        )
    bot.description = text
    bot.save(update_fields=["description"])


def matching(bots: QuerySet[Bot], query: str) -> list[int]:
    """The ids of those with `query` in their name, whatever its case and accents.

    It is done here, because SQLite folds only ASCII and PostgreSQL needs an extension for accents.
    """
    wanted = folded(query)
    return [pk for pk, name in bots.values_list("pk", "name") if wanted in folded(name)]


def folded(text: str) -> str:
    """Without case or accents, for searching."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_STROKED)
    return "".join(char for char in letters if not unicodedata.combining(char))


def _check_free(name: str, own: Bot | None = None) -> None:
    if other := Bot.objects.filter(name__iexact=name).exclude(pk=own.pk if own else 0).first():
        raise Refused(f"Another builder already has a bot called {other}. Choose another name.")
    barred = BarredName.objects.filter(key__in=[name.casefold(), slugify(name)])
    if barred.exists() or name.casefold().endswith("(baseline)"):
        raise Refused("That name is not allowed here. Choose another.")


def _free_slug(name: str, own: Bot | None = None) -> str:
    stem = slugify(name)[:50] or "bot"
    others = Bot.objects.filter(slug__startswith=stem).exclude(pk=own.pk if own else 0)
    taken = {
        *others.values_list("slug", flat=True),
        *BarredName.objects.filter(key__startswith=stem).values_list("key", flat=True),
    }
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)

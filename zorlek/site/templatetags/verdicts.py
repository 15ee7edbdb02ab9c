"""A run's or a version's verdict, in words that say what to do next."""

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from arena.models import Run
from ratings.appeals.hiding import masked
from seasons.models import Season
from submissions.models import WITHDRAWN, Disqualification

register = template.Library()
register.filter(masked)


@register.filter
def run_status(run: Run) -> str:
    """A disqualification overrides the run's own status, since it can follow a finished run."""
    if run.status == Run.Status.REPLACED:
        if run.tape.stage.startswith("replaced-"):
            return "Set aside"
        return "Replaced" if run.entry.active_version_id else "Withdrawn"
    if WITHDRAWN in (run.reason, run.ruled_out):
        return "Withdrawn"
    return "Disqualified" if run.ruled_out else run.get_status_display()


@register.filter
def sentence_in(record: Disqualification, season: Season) -> str:
    """An automatic sentence quotes the bot, which could use it to pass on a hidden tape."""
    is_automatic = record.decided_by_id is None and record.reason != WITHDRAWN
    if is_automatic and season.hides_tape(timezone.now()):
        return "The details open with the tape."
    return masked(record.sentence, season.pk)


@register.filter
def link_allow_list(sentence: str) -> str:
    """The sentence, escaped, with the words "allow-list" linked to the list."""
    url = reverse("doc", args=["packages"])
    link = format_html('<a href="{}#dependencies">allow-list</a>', url)
    return format_html_join(link, "{}", ((part,) for part in sentence.split("allow-list")))

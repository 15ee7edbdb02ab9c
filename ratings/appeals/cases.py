"""An appeal as everyone may see it: on its page, on a verifier's, in the admin and in the API."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse

from arena.access import runs_of
from ratings import standings
from ratings.appeals import bundles
from ratings.appeals.models import Appeal, Seat, Vote
from submissions.models import Entry


class Place(NamedTuple):
    name: str
    member: str | None
    has_voted: bool
    vote: Vote | None  # sealed until the decision, so that no member follows another


def appeals() -> QuerySet[Appeal]:
    return Appeal.objects.select_related("entry__bot", "entry__season", "filed_by", "replay")


def panel(appeal: Appeal) -> list[Place]:
    members = {seat.place: seat.user for seat in appeal.current_seats()}
    votes = {vote.user_id: vote for vote in appeal.votes.all()}
    places = []
    for place in Seat.Place:
        member = members.get(place)
        vote = votes.get(member.pk) if member else None
        shown = None if appeal.status == Appeal.Status.OPEN else vote
        places.append(
            Place(place.label, member.username if member else None, vote is not None, shown)
        )
    return places


def evidence(entry: Entry, now: datetime) -> dict[str, Any]:
    run = runs_of(entry.season, now).filter(entry=entry, counts=True).first()
    bundle_url = ""
    if entry.season.traits.on_chain:
        bundle_url = reverse("entry-bundle", args=[entry.pk])
    elif run and bundles.is_public(run, now):
        bundle_url = reverse("run-bundle", args=[run.pk])
    return {
        "season": entry.season,
        "entry": entry,
        "run": run,
        "bundle_url": bundle_url,
        "standings": standings.of_entry(entry).values(),
        "disqualifications": entry.disqualifications.all(),
    }


def case(appeal: Appeal, now: datetime) -> dict[str, Any]:
    return evidence(appeal.entry, now) | {
        "appeal": appeal,
        "audit": appeal.replay,
        "panel": panel(appeal),
        "matches": appeal.matches.order_by("pk").values_list("pk", flat=True),
        "decisions": appeal.decisions.select_related("by", "entry__bot"),
    }

import pytest
from django.db import IntegrityError

from submissions import teams
from submissions.entries import enter, is_member
from submissions.models import Invitation, Member
from tests.support.rows import OPENS, make_entry, make_season, make_user
from zorlek.lib.errors import Refused


@pytest.fixture
def ada(db):
    return make_user("ada")


@pytest.fixture
def bob(db):
    return make_user("bob")


@pytest.fixture
def entry(ada):
    return make_entry(make_season(), "Dip", ada)


def test_an_invited_builder_joins_only_by_accepting_and_attesting(entry, ada, bob):
    invitation = teams.invite(entry, ada, " @Bob ", OPENS)
    assert "invites you" in bob.notices.get().subject
    with pytest.raises(Refused, match="18 or over"):
        teams.accept(invitation, OPENS, attested=False)
    assert not is_member(entry, bob)
    teams.accept(invitation, OPENS, attested=True)
    assert is_member(entry, bob)
    assert "bob has joined" in ada.notices.get().subject


def test_a_team_is_two_by_default_and_five_at_most_even_past_the_checks(entry, ada, bob):
    teams.accept(teams.invite(entry, ada, "bob", OPENS), OPENS, attested=True)
    third = make_user("cy")
    with pytest.raises(Refused, match="at most two"):
        teams.invite(entry, ada, "cy", OPENS)
    with pytest.raises(IntegrityError):
        Member.objects.create(
            season=entry.season, entry=entry, user=third, seat=6, attested_at=OPENS
        )


def test_only_the_team_invites_and_only_free_builders(entry, ada, bob):
    with pytest.raises(Refused, match="Only Dip's team"):
        teams.invite(entry, bob, "bob", OPENS)
    for address in (bob.email, "nobody@example.org"):
        with pytest.raises(Refused, match="by username, not by mail address"):
            teams.invite(entry, ada, address, OPENS)
    with pytest.raises(Refused, match="Nobody is called zed"):
        teams.invite(entry, ada, "zed", OPENS)
    with pytest.raises(Refused, match="ada already has an entry"):
        teams.invite(entry, ada, "ada", OPENS)


def test_a_withdrawn_or_replaced_invitation_cannot_be_accepted(entry, ada, bob):
    first = teams.invite(entry, ada, "bob", OPENS)
    second = teams.invite(entry, ada, make_user("cy").username, OPENS)
    teams.withdraw_invitation(entry, ada)
    for invitation in (first, second):
        with pytest.raises(Refused, match="withdrawn"):
            teams.accept(invitation, OPENS, attested=True)


def test_entering_alone_ends_an_invitation(entry, ada, bob):
    invitation = teams.invite(entry, ada, "bob", OPENS)
    enter(entry.season, bob, "Own", OPENS, attested=True)
    assert not Invitation.objects.exists()
    with pytest.raises(Refused, match="already in"):
        teams.accept(invitation, OPENS, attested=True)


def test_inviting_again_and_again_sends_one_notice(entry, ada, bob):
    for _ in range(3):
        teams.decline(teams.invite(entry, ada, "bob", OPENS), OPENS)
    assert bob.notices.count() == 1


def test_teams_are_fixed_when_entries_close(entry, ada, bob):
    invitation, closed = teams.invite(entry, ada, "bob", OPENS), entry.season.window_closes
    with pytest.raises(Refused, match="closed"):
        teams.accept(invitation, closed, attested=True)
    teams.accept(invitation, OPENS, attested=True)
    with pytest.raises(Refused, match="closed"):
        teams.leave(entry, bob, closed)


def test_the_second_builder_may_leave_and_the_founder_may_not(entry, ada, bob):
    teams.accept(teams.invite(entry, ada, "bob", OPENS), OPENS, attested=True)
    with pytest.raises(Refused, match="stays with it"):
        teams.leave(entry, ada, OPENS)
    teams.leave(entry, bob, OPENS)
    assert enter(entry.season, bob, "Own", OPENS, attested=True)

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from submissions import uploads
from submissions.checks.zips import zip_files
from tests.support.rows import make_entry, make_user
from zorlek.site.entries.diffs import diff


@pytest.mark.django_db
def test_a_team_compares_any_two_versions(client, opened):
    entry = make_entry(opened("tournament"), "Mine")
    packages = [zip_files({"bot.py": f"x = '<{n}>'\n"}) for n in range(3)] + [b"no zip"]
    first, second, third, broken = (
        uploads.receive(entry, entry.bot.owner, data, timezone.now()) for data in packages
    )
    url = f"/dashboard/entries/{entry.pk}/compare/"
    client.force_login(entry.bot.owner)

    def changes(**query):
        return [line.text for line in client.get(url, query).context["diffs"][0].hunks[0]]

    assert changes(old=first.pk, new=third.pk) == ["x = '<0>'", "x = '<2>'"]
    assert changes(new=third.pk) == ["x = '<1>'", "x = '<2>'"]
    assert changes(new=first.pk) == ["x = '<1>'", "x = '<0>'"]
    assert "<1>" not in client.get(url, {"new": second.pk}).text
    assert f"{broken} has no files" in client.get(url).text
    assert "two different" in client.get(url, {"old": first.pk, "new": first.pk}).text
    assert client.get(url, {"old": "²"}).status_code == 404
    client.force_login(make_user("eve"))
    assert client.get(url).status_code == 404


def test_a_file_with_no_lines_to_show_says_why():
    old = {"a.py": b"x\n", "b.bin": b"\0", "c.csv": b"1\n" * 9_000, "same.py": b"y"}
    new = {"a.py": b"x\r\n", "b.bin": b"\0\1", "d.py": b"", "same.py": b"y"}
    assert [(each.path, each.change, each.note) for each in diff(old, new)] == [
        ("a.py", "changed", "Only its line ends differ."),
        ("d.py", "added", "It is empty."),
        ("b.bin", "changed", "It is not text."),
        ("c.csv", "removed", "It is too long to show here."),
    ]


LINES = st.lists(st.sampled_from("abc"), max_size=25)


@given(LINES, LINES)
def test_applying_a_diff_gives_the_new_file(before, after):
    found = diff(*({"f": "\n".join(lines).encode()} for lines in (before, after)))
    lines = [line for each in found for hunk in each.hunks for line in hunk]
    removed = {line.old for line in lines if line.kind == "removed"}
    patched = [text for number, text in enumerate(before, 1) if number not in removed]
    for line in lines:
        if line.kind == "added":
            patched.insert(line.new - 1, line.text)
    assert patched == after
    assert all(after[line.new - 1] == line.text for line in lines if line.new)

import pytest
from django.core.management import CommandError, call_command

from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from arena.tape.simulator import has_guessable_seed, simulate
from tests.support.command import zorlek
from tests.support.rows import make_season


def simulated(path, seed):
    return zorlek("tape", "simulate", "--days", 0.1, "--markets", 2, "--seed", seed, "--out", path)


def test_a_secret_seed_never_repeats_and_a_number_does(tmp_path):
    paths = [tmp_path / f"{number}.parquet" for number in range(3)]
    for path, seed in zip(paths, ("secret", "secret", 7), strict=True):
        assert simulated(path, seed).returncode == 0
    first, second, numbered = (tape_hash(open_tape(path)) for path in paths)
    assert first != second
    assert numbered == tape_hash(simulate(0.1, 2, 7))


@pytest.mark.parametrize(
    ("name", "seed", "says"), [("t.parquet", "hidden", "word secret"), ("t.csv", "secret", "CSV")]
)
def test_a_mistake_writes_nothing(tmp_path, name, seed, says):
    done = simulated(tmp_path / name, seed)
    assert (done.returncode, says in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("seed", ["secret", 10**40])
@pytest.mark.parametrize("options", [(), ("--disguise",)])
def test_a_part_of_a_tape_is_as_guessable_as_the_whole(tmp_path, seed, options):
    simulated(tmp_path / "whole.parquet", seed)
    zorlek("tape", "cut", tmp_path / "whole.parquet", "--out", tmp_path / "part.parquet", *options)
    assert has_guessable_seed(open_tape(tmp_path / "part.parquet")) == (seed != "secret")


@pytest.mark.parametrize("name", ["known.parquet", "known.csv"])
def test_only_a_hidden_season_refuses_a_guessable_seed(db, tmp_path, name):
    hidden, practice = make_season("hidden", feed="recorded"), make_season("open", feed="practice")
    simulated(tmp_path / name, 7)
    with pytest.raises(CommandError, match="--seed secret"):
        call_command("attach_tape", hidden.slug, tmp_path / name)
    call_command("attach_tape", practice.slug, tmp_path / name)
    simulated(tmp_path / "secret.parquet", "secret")
    call_command("attach_tape", hidden.slug, tmp_path / "secret.parquet")
    assert (hidden.tapes.get().simulated, practice.tapes.count()) == (True, 1)

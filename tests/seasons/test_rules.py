import pytest

from seasons.rules import Rules
from tests.support.rows import make_season
from zorlek.lib.errors import InputError

CHANGED_DEFAULTS = {
    "unknown_depth": (0, 500),
    "net_holdings": (False, True),
    "score_desk_gains": (True, False),
    "max_markets_per_event": (0, 2),
    "min_market_price": (0, 0.05),
    "min_price_confidence": (0, 0.5),
}


@pytest.mark.parametrize("name", CHANGED_DEFAULTS)
def test_stored_rules_that_lack_a_setting_have_its_earlier_value(name):
    assert (Rules.stored({}).to_json()[name], Rules().to_json()[name]) == CHANGED_DEFAULTS[name]


def test_a_stored_season_keeps_its_rules(db):
    rules = make_season(settings={"taker_fee": 0.01}).rules
    assert (rules.unknown_depth, rules.net_holdings) == (0, False)
    assert Rules.stored(rules.to_json()) == rules
    assert rules.changed({"maker_fee": 0.01}).score_desk_gains


@pytest.mark.parametrize("given", [{"net_holdings": "false"}, {"score_desk_gains": True}])
def test_a_fixed_rule_cannot_be_chosen(given):
    with pytest.raises(InputError, match="is always"):
        Rules.parse(given)


def test_renewed_rules_keep_choices_and_drop_earlier_defaults():
    chosen = {"taker_fee": 0.01, "max_markets_per_event": 5}
    assert Rules.renewed(Rules.stored(chosen).to_json()) == Rules.parse(chosen)


def test_the_earlier_realistic_preset_is_renewed_as_todays():
    earlier = Rules.preset("realistic", {"taker_fee": 0.04, "min_price_confidence": 0})
    assert Rules.renewed(earlier.to_json()) == Rules.preset("realistic")


@pytest.mark.parametrize("chosen", [{"unknown_depth": 0}, {"taker_fee": 0.04}])
def test_renewing_todays_rules_changes_nothing(chosen):
    rules = Rules.preset("realistic", chosen)
    assert Rules.renewed(rules.to_json()) == rules

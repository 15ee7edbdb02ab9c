"""What replaying or resuming a journal needs to know of the engine that began it.

This is the only place that tells engine versions apart. It describes stored journals, and never
how a bot's code behaves: that always runs on the installed SDK.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class EngineVersion:
    """The defaults are the newest engine's."""

    # The desk's offers are copied into each journal, and there is no desk log.
    offers_in_journal: bool = False
    # Replies may add only so much to the journal.
    limits_replies: bool = True
    # The names in `state.rules`, for a journal whose start record does not list them.
    shown_rules: tuple[str, ...] | None = None


_RULES_1 = (
    *("starting_cash", "taker_fee", "maker_fee", "spread_buffer", "tick_timeout_s"),
    *("desk_interval_s", "min_trading_days", "min_peer_trades", "max_entries"),
    *("min_pool_algo", "network"),
)
_RULES_2 = (
    *_RULES_1,
    *("fee_basis", "maker_fill", "unknown_depth", "max_position", "net_holdings"),
    *("score_desk_gains", "max_markets_per_event", "min_market_price", "min_price_confidence"),
    *("max_pair_matches", "max_team_size", "min_prize_score"),
)

# A change that can alter the journal of a released engine needs a field above, set in its row.
VERSIONS = {
    1: EngineVersion(offers_in_journal=True, limits_replies=False, shown_rules=_RULES_1),
    2: EngineVersion(limits_replies=False, shown_rules=_RULES_2),
    3: EngineVersion(),
}
ENGINE = max(VERSIONS)

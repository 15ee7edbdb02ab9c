"""The engine's fills and deals as the trade rows that every venue writes."""

from decimal import Decimal
from typing import Any

from arena.engine.account import Fill
from arena.engine.dealer import Deal
from arena.models import Run, Trade

CASH = "USDC"


def book_trade(run: Run, number: int, fill: Fill) -> Trade:
    return _trade(run, fill, None, kind=Trade.Kind.BOOK, source_key=f"run:{run.pk}:{number}")


def peer_trade(run: Run, deal: Deal, taker_entry_id: int) -> Trade:
    """Told from the side of `run`, which made the offer."""
    ts, offer = deal.ts, deal.offer
    fill = Fill(
        ts, offer.market_id, offer.side, offer.outcome, offer.size, offer.price, 0, "peer", None
    )
    return _trade(
        run,
        fill,
        deal.mid,
        kind=Trade.Kind.PEER,
        source_key=f"desk:{offer.id}",
        counterparty_id=taker_entry_id,
        message=offer.message,
    )


def _trade(run: Run, fill: Fill, mid: int | None, **fields: Any) -> Trade:
    paid = _units(fill.size * fill.price)
    cash = ([{"asset": CASH, "amount": paid, "mid": "1", "source": "cash"}], paid)
    leg = {
        "asset": f"{fill.market_id} {fill.outcome.upper()}",
        "amount": str(fill.size),
        "mid": None if mid is None else _units(mid),
        "source": "tape",
    }
    shares = ([leg], "" if mid is None else _units(fill.size * mid))
    gave, got = (cash, shares) if fill.side == "buy" else (shares, cash)
    fields |= {name: value for name, value in fill._asdict().items() if name != "key"}
    return Trade(
        season_id=run.entry.season_id,
        entry_id=run.entry_id,
        run_id=run.pk,
        gave=gave[0],
        gave_value=gave[1],
        got=got[0],
        got_value=got[1],
        **fields,
    )


def _units(millionths: int) -> str:
    return f"{Decimal(millionths).scaleb(-6).normalize():f}"

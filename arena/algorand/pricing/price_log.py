"""Storing each price that the ledger used, when it differs from the one before."""

from datetime import datetime
from fractions import Fraction

from arena import models
from arena.algorand.pricing.prices import LAST_ROUND, Moment, Price
from seasons.models import Season
from submissions.notices import notify_maintainers

JUMP = 2


def price_of(row: models.Price | None) -> Price | None:
    if row is None or not row.mid:
        return None
    return Price(Fraction(row.mid), row.depth, row.source, row.round, row.ts)


def store_prices(
    season: Season, used: dict[tuple[Moment, int], Price | None], now: datetime
) -> None:
    latest = {row.asset_id: row for row in season.prices.filter(latest=True)}
    replaced, rows = [], []
    for (moment, asset), price in sorted(used.items(), key=lambda item: item[0]):
        previous = latest.get(asset)
        if price == (before := price_of(previous)):
            continue
        round_ = None if moment.round == LAST_ROUND else moment.round
        row = models.Price(
            season=season, asset_id=asset, from_ts=moment.ts, from_round=round_, latest=True
        )
        if price:
            row.mid, row.depth, row.source = str(price.mid), price.depth, price.source
            row.round, row.ts = price.round, price.ts
        if price and before and not before.mid / JUMP < price.mid < before.mid * JUMP:
            row.jumped = True
            _report_jump(season, asset, before, price, now)
        if previous:
            previous.latest = False
            replaced.append(previous.pk)
        latest[asset] = row
        rows.append(row)
    season.prices.filter(pk__in=filter(None, replaced)).update(latest=False)
    models.Price.objects.bulk_create(rows, batch_size=500)


def _report_jump(season: Season, asset: int, before: Price, price: Price, now: datetime) -> None:
    body = (
        f"It went from {float(before.mid):.6g} ALGO ({before.source}) to {float(price.mid):.6g}"
        f" ({price.source}) in one step. Check whether a bot moved the pool to lift its own value."
    )
    subject = f"The price of asset {asset} jumped in {season}"
    link = f"/admin/arena/price/?jumped__exact=1&season__id__exact={season.pk}"
    notify_maintainers(f"price-jump:{season.pk}:{asset}:{now:%F}", subject, body, now, link)

"""Gamma, Polymarket's catalogue, as both stand-ins serve it: markets, events and series."""

import hashlib
import json
from datetime import UTC, datetime

PAGE, SERIES_PAGE = 100, 50


class Unprocessable(Exception):
    """Gamma answers 422."""


def iso(ts):
    return f"{datetime.fromtimestamp(ts, UTC):%Y-%m-%dT%H:%M:%SZ}"


def gamma_record(slug, number=1, **fields):
    """With version="v2" it has `positionIds` and the 31-byte condition id of the documents."""
    digest = hashlib.sha256(slug.encode()).hexdigest()
    tokens = [str(int(digest, 16) + each) for each in (0, 1)]
    if fields.get("version") == "v2":
        ids = {"conditionId": f"0x01{digest[:60]}", "positionIds": tokens}
    else:
        ids = {"conditionId": f"0x{digest}", "clobTokenIds": json.dumps(tokens)}
    return {
        "id": str(number),
        "slug": slug,
        **ids,
        "question": f"Will it be {slug}?",
        "outcomes": '["Yes", "No"]',
        "outcomePrices": '["0.5", "0.5"]',
        "endDate": "2100-01-01T00:00:00Z",
        "volume1wk": 1000,
        "volumeNum": float(fields.get("volume1wk") or 1000),
        "active": True,
        "closed": False,
        "acceptingOrders": True,
        "enableOrderBook": True,
    } | fields


def window(starts, ends, listed=None):
    """The fields of an up-or-down market, which is listed a day before its window."""
    return {
        "outcomes": '["Up", "Down"]',
        "startDate": iso(starts - 86_400 if listed is None else listed),
        "eventStartTime": iso(starts),
        "endDate": iso(ends),
    }


class Gamma:
    def __init__(self):
        self.records = {}  # slug to a market's record
        self.events = {}  # slug to the slugs of its markets
        self.series = {}  # slug to a series' record
        self.deleted = set()  # ids of markets that are no longer found
        self.ignored = set()  # parameters that Gamma does not know
        self.before_page = lambda: None  # where a test makes Gamma slow
        self._series_of = {}  # event to series

    def add_series(self, slug, recurrence="daily", **fields):
        title = slug.replace("-", " ").capitalize()
        record = {"id": str(10_001 + len(self.series)), "slug": slug, "title": title}
        self.series[slug] = record | {"recurrence": recurrence, "closed": False} | fields

    def list_market(self, slug, event=None, series=None, **fields):
        """A market of a series is an event of its own, unless it names one."""
        record = gamma_record(slug, len(self.records) + 1, **fields)
        if event := event or (series and slug):
            record["events"] = [{"id": "1", "slug": event}]
        self.records[slug] = record
        if series:
            self._series_of[event] = series
        if event:
            self.events.setdefault(event, []).append(slug)
        return record

    def tokens(self, slug):
        record = self.records[slug]
        v2 = record.get("version") == "v2"
        return record["positionIds"] if v2 else json.loads(record["clobTokenIds"])

    def catalogue(self, path, query):
        """A status and a body. `query` has a list for each parameter."""
        query = {name: values for name, values in query.items() if name not in self.ignored}
        try:
            match path.strip("/").split("/"):
                case ["markets", "keyset"]:
                    return 200, self.keyset(query)
                case ["markets", "slug", slug] if slug in self.records:
                    return 200, self.records[slug]
                case ["markets", number] if number not in self.deleted:
                    return 200, list(self.records.values())[int(number) - 1]
                case ["events", "keyset"]:
                    return 200, self._events_keyset(query)
                case ["events", "slug", slug] if slug in self.events:
                    return 200, self._event(slug)
                case ["series"]:
                    return 200, self._series_page(query)
        except Unprocessable:
            return 422, {"error": "validation error"}
        return 404, {"error": "not found"}

    def keyset(self, query):
        self.before_page()
        if len(query.get("id", ())) > PAGE:
            raise Unprocessable
        floor = float(query.get("volume_num_min", [0])[0])
        records = [
            record
            for record in list(self.records.values())
            if record.get("volumeNum", 0) >= floor
            and _matches(record, query, closed="false")
            and record["id"] in query.get("id", [record["id"]])
        ]
        return _page("markets", records, query)

    def _events_keyset(self, query):
        [earliest], [latest] = query.get("end_date_min", [""]), query.get("end_date_max", ["9"])
        if earliest == latest:
            raise Unprocessable
        found = []
        for slug, markets in list(self.events.items()):
            first = self.records[markets[0]]
            series_id = self.series.get(self._series_of.get(slug), {}).get("id")
            closed = all(self.records[each]["closed"] for each in markets)
            if (
                series_id in query.get("series_id", [series_id])
                and earliest <= first["endDate"] <= latest
                and _matches(first | {"closed": closed}, query, closed="any")
            ):
                found.append(slug)
        page = _page("events", found, query)
        return page | {"events": [self._event(slug) for slug in page["events"]]}

    def _event(self, slug):
        nested = [dict(self.records[each]) for each in self.events[slug]]
        for record in nested:
            del record["events"]
        placeholder = {"id": "0", "slug": "person-a", "active": False}
        event = {"id": "1", "slug": slug, "endDate": nested[0]["endDate"]}
        if series := self._series_of.get(slug):
            event |= {"seriesSlug": series, "series": [self.series.get(series, {})]}
        return event | {"markets": [*nested, placeholder]}

    def _series_page(self, query):
        records = [
            record
            for record in self.series.values()
            if record["slug"] in query.get("slug", [record["slug"]])
            and query.get("closed", ["any"])[0] in ("any", str(record["closed"]).lower())
        ]
        start = int(query.get("offset", [0])[0])
        return records[start : start + min(SERIES_PAGE, int(query.get("limit", [20])[0]))]


def _matches(record, query, closed):
    """With no `version`, a listing has only v1."""
    is_closed = str(bool(record.get("closed"))).lower()
    versions, [closed] = query.get("version", ["v1"]), query.get("closed", [closed])
    return record.get("version", "v1") in versions and closed in ("any", is_closed)


def _page(name, rows, query):
    if "offset" in query:
        raise Unprocessable
    start = int(query.get("after_cursor", [0])[0])
    stop = start + min(PAGE, int(query.get("limit", [20])[0]))
    return {name: rows[start:stop]} | ({"next_cursor": str(stop)} if stop < len(rows) else {})

"""Keeps its history in a frame."""

import orjson
import pandas as pd
import pydantic

from zorlek.sdk import Order


class Signal(pydantic.BaseModel):
    size: int


class Bot:
    def on_tick(self, state):
        frame = pd.DataFrame(state.history("m", 20))
        frame.index = pd.to_datetime(frame.ts, unit="s", utc=True).dt.tz_convert("Europe/Paris")
        frame.to_csv("history.csv")
        mean = pd.read_csv("history.csv").mid.ewm(span=5).mean().sample(1).iloc[0]
        signal = Signal.model_validate_json(orjson.dumps({"size": int(mean * 100)}))
        return [Order.buy("m", signal.size)]

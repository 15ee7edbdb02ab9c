"""Offers and accepts at the desk. Its lot depends on which rules it is shown."""

from zorlek.sdk import Order


class Negotiator:
    tick_interval = 10

    def on_tick(self, state):
        market_id, tick = min(state.ticks.items())
        if tick.bid is None or tick.ask is None:
            return []
        if state.position(market_id).free_yes < 30:
            state.say(f"{state.bot_id} is stocking up")
            return [Order.buy(market_id, 100)]
        price = tick.mid + len(state.bot_id) / 1000
        offer = Order.offer(market_id, "sell", len(state.rules), price, key="o", message="Yours?")
        accepts = [Order.accept(other.id) for other in state.offers[:1]]
        return [*accepts, offer] if state.ts % 60 == 0 else accepts

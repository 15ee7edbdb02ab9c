"""Where payouts are checked. The server only reads the chain: it holds no keys and no funds."""

from zorlek.settings.environment import env

POLYGON_RPC_URL = env.str("ZORLEK_POLYGON_RPC_URL", "")
POLYGON_CHAIN_ID = env.int("ZORLEK_POLYGON_CHAIN_ID", 137)
# Circle's own USDC, not the bridged USDC.e. It has six decimals, so a unit is a millionth.
POLYGON_USDC = env.str("ZORLEK_POLYGON_USDC", "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359")

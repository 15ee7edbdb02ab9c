"""Outside services: Algorand data, the feed recorder's pace, and where payouts are checked.

The server only reads the chains: it holds no keys and no funds.
"""

from zorlek.settings.environment import env

ALGORAND_INDEXERS = {
    "mainnet": env.str("ZORLEK_MAINNET_INDEXER_URL", "https://mainnet-idx.4160.nodely.dev"),
    "testnet": env.str("ZORLEK_TESTNET_INDEXER_URL", "https://testnet-idx.4160.nodely.dev"),
}
ALGORAND_NODES = {
    "mainnet": env.str("ZORLEK_MAINNET_NODE_URL", "https://mainnet-api.4160.nodely.dev"),
    "testnet": env.str("ZORLEK_TESTNET_NODE_URL", "https://testnet-api.4160.nodely.dev"),
}
ALGORAND_TOKEN = env.str("ZORLEK_ALGORAND_TOKEN", "")

# Four fifths of the 128,000 requests and 2 GB a day that the public nodes are reported to allow.
INDEXER_DAILY_REQUESTS = env.int("ZORLEK_INDEXER_DAILY_REQUESTS", 100_000)
INDEXER_DAILY_BYTES = env.int("ZORLEK_INDEXER_DAILY_MB", 1_600) * 10**6

# An empty address switches Vestige off. It is not known to cover testnet.
VESTIGE_URL = env.str("ZORLEK_VESTIGE_URL", "https://api.vestigelabs.org")
VESTIGE_NETWORK_IDS = {"mainnet": 0, "testnet": env.int("ZORLEK_VESTIGE_TESTNET_ID", None)}

# Pact pools to trust besides those that its factories made, which are found without help.
PACT_POOLS = {
    "mainnet": env.list(
        "ZORLEK_MAINNET_PACT_POOLS", int, [620995314, 645869114, 2757488616, 3662410374]
    ),
    "testnet": env.list("ZORLEK_TESTNET_PACT_POOLS", int, []),
}

FEED_SEAL_SECONDS = env.int("ZORLEK_FEED_SEAL_SECONDS", 10)
FEED_LEASE_SECONDS = env.int("ZORLEK_FEED_LEASE_SECONDS", 30)

POLYGON_RPC_URL = env.str("ZORLEK_POLYGON_RPC_URL", "")
POLYGON_CHAIN_ID = env.int("ZORLEK_POLYGON_CHAIN_ID", 137)
# Circle's own USDC, not the bridged USDC.e. It has six decimals, so a unit is a millionth.
POLYGON_USDC = env.str("ZORLEK_POLYGON_USDC", "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359")

# Webhooks are posted to this host, whatever address a maintainer typed.
DISCORD_URL = env.str("ZORLEK_DISCORD_URL", "https://discord.com")

"""Nothing can listen on port 0, so with these no test or process of one reaches a real service."""

_SERVICES = (
    *("POLYMARKET_GAMMA", "POLYMARKET_CLOB", "POLYMARKET_SOCKET", "POLYMARKET_DATA"),
    *("VESTIGE", "POLYGON_RPC", "DISCORD"),
    *("MAINNET_INDEXER", "TESTNET_INDEXER", "MAINNET_NODE", "TESTNET_NODE"),
)
NOWHERE = {
    f"ZORLEK_{name}_URL": f"{'ws' if 'SOCKET' in name else 'http'}://127.0.0.1:0"
    for name in _SERVICES
}

from algosdk import encoding, error

from zorlek.errors import InputError


def read_address(typed: str) -> str:
    """Its one true spelling: the last letter has spare bits, so several decode to one key."""
    try:
        key = encoding.decode_address(typed.strip().upper())
    except (ValueError, error.WrongChecksumError, error.WrongKeyLengthError):
        key = None
    if not key:
        raise InputError("That is not an Algorand address: check all 58 letters and digits.")
    return str(encoding.encode_address(key))

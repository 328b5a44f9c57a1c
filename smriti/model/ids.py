"""Ids: 32 hex digits, random unless they must be the same on every machine."""

import os

try:  # hashlib loads OpenSSL, which costs a twentieth of a whole command.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

MAIN = "main"
GLOBAL = "global"
SHORT = 7


def random_id() -> str:
    return os.urandom(16).hex()


def derived_id(*source: str) -> str:
    """The id that any machine gives to the item that `source` identifies."""
    return blake2b("\0".join(source).encode(errors="replace"), digest_size=16).hexdigest()


def is_hex(text: str) -> bool:
    return bool(text) and not text.strip("0123456789abcdef")


def as_prefix(reference: str) -> str:
    """What a person typed or pasted, as the start of an id; empty if it cannot be one."""
    prefix = reference.strip().strip("[]`#").replace("-", "").lower()
    return prefix if len(prefix) >= 4 and is_hex(prefix) else ""

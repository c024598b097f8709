"""The Ed25519 identity that all workers share: the gateway pairs it, and lets it stop its runs."""

import hashlib
import secrets
from base64 import urlsafe_b64encode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def new_seed() -> str:
    return secrets.token_hex(32)


class Device:
    def __init__(self, seed: str) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        public = self._key.public_key().public_bytes_raw()
        self.id = hashlib.sha256(public).hexdigest()
        self.public_key = _base64(public)

    def sign(self, text: str) -> str:
        return _base64(self._key.sign(text.encode()))


def _base64(raw: bytes) -> str:
    return urlsafe_b64encode(raw).rstrip(b"=").decode()

"""A shared secret as a key for PyJWT, which does not take it as plain bytes for much longer."""

from base64 import urlsafe_b64encode

from jwt import PyJWK


def hmac_key(secret: bytes) -> PyJWK:
    return PyJWK({"kty": "oct", "k": urlsafe_b64encode(secret).decode().rstrip("=")}, "HS256")

"""Ed25519 keys and signatures for the runtime contract."""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from swarmhooks.errors import SwarmError

ALGORITHM = "Ed25519"
# What `openssl pkey -pubout` puts before the key's 32 bytes.
_DER_PREFIX = bytes.fromhex("302a300506032b6570032100")


def new_private_key() -> bytes:
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def public_key_of(private_pem: bytes) -> str:
    return b64encode(_load(private_pem).public_key().public_bytes_raw()).decode()


def sign(private_pem: bytes, message: bytes) -> dict[str, str]:
    key = _load(private_pem)
    return {
        "alg": ALGORITHM,
        "key_id": sha256(key.public_key().public_bytes_raw()).hexdigest()[:16],
        "value": b64encode(key.sign(message)).decode(),
    }


@lru_cache(maxsize=32)
def is_signed_by(public_keys: tuple[str, ...], signature: str, message: bytes) -> bool:
    """`signature` is the JSON that `sign` gives, or its base64 value alone."""
    for key in [_public_key(text) for text in public_keys]:
        with suppress(InvalidSignature, ValueError, KeyError, TypeError, RecursionError):
            given = json.loads(signature) if signature.lstrip().startswith("{") else {"value": signature}
            if str(given.get("alg", ALGORITHM)).lower() == ALGORITHM.lower():
                key.verify(b64decode(given["value"]), message)
                return True
    return False


def _public_key(text: str) -> Ed25519PublicKey:
    body = "".join(line for line in text.splitlines() if "-----" not in line)
    try:
        return Ed25519PublicKey.from_public_bytes(b64decode(body).removeprefix(_DER_PREFIX))
    except ValueError:
        raise SwarmError("evidence.contract.public_keys must hold Ed25519 keys in base64 or PEM") from None


def _load(private_pem: bytes) -> Ed25519PrivateKey:
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := load_pem_private_key(private_pem, password=None), Ed25519PrivateKey):
            return key
    raise SwarmError("the key must be an unencrypted Ed25519 private key in PEM; see `contract keygen`")

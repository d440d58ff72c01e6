"""Content digests, which key caches."""

import hashlib
from pathlib import Path
from zlib import crc32

import msgspec


def compute_fingerprint(*inputs: object) -> str:
    """Return a digest of settings and data. A path stands for the content of its file or directory."""
    return hashlib.sha256(msgspec.msgpack.encode(inputs, enc_hook=_hash_content)).hexdigest()[:32]


def compute_text_checksum(text: str) -> int:
    """Return the checksum under which a model records that it was trained on `text`."""
    return crc32(text.encode())


def _hash_content(path: Path) -> object:
    if path.is_dir():
        return {child.name: _hash_content(child) for child in sorted(path.glob("[!.]*"))}
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()

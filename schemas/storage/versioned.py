"""JSON files with a format version, and the manifest that marks a directory as written by aug."""

from pathlib import Path

import msgspec

from ..errors import InputError
from .atomic import write_atomically

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
FOREIGN_PATH_MESSAGE = "aug did not make this path, and would replace it. Move it, or write elsewhere."


class _Envelope(msgspec.Struct):
    format_version: int
    content: msgspec.Raw


def encode_versioned(content: object) -> bytes:
    return msgspec.json.encode({"format_version": FORMAT_VERSION, "content": content})


def write_versioned(path: Path, content: object) -> None:
    path.write_bytes(encode_versioned(content))


def save_versioned(path: Path, content: object) -> None:
    """Replace `path` atomically."""
    with write_atomically(path) as temporary_path:
        write_versioned(temporary_path, content)


def read_versioned[T](path: Path, expected_type: type[T]) -> T:
    """Decode the content of `path` as `expected_type`."""
    try:
        envelope = msgspec.json.decode(path.read_bytes(), type=_Envelope)
        if (version := envelope.format_version) > FORMAT_VERSION:
            message = f"the file has format {version}, and this release reads up to {FORMAT_VERSION}."
            raise InputError(f"{message} Upgrade augnlu.", path)
        return msgspec.json.decode(envelope.content, type=expected_type)
    except msgspec.DecodeError as error:
        message = f"invalid {expected_type.__name__} JSON: {error}. Restore or regenerate the damaged file."
        raise InputError(message, path) from None


def validate_replaceable(directory: Path) -> None:
    """Raise `InputError` unless `directory` is absent, is empty or has a manifest that aug wrote."""
    manifest = directory / MANIFEST_FILE
    has_manifest = manifest.is_file() and manifest.read_bytes().startswith(b'{"format_version"')
    if not has_manifest and (directory.is_file() or any(directory.glob("*"))):
        raise InputError(FOREIGN_PATH_MESSAGE, directory)

"""Finding and decoding recordings."""

import logging
from itertools import chain, combinations
from pathlib import Path

import numpy as np

from ...schemas.errors import InputError
from ...schemas.extras import import_extra
from ...schemas.files import require_file

log = logging.getLogger(__name__)

SAMPLE_RATE = 16_000  # Required by Whisper and by the voice activity detector.
MAX_HOURS = 3
SUFFIXES = ".wav .mp3 .m4a .aac .flac .ogg .oga .opus .wma .amr .webm .aiff"


def is_recording(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES.split()


def find_recordings(path: Path) -> dict[str, Path]:
    """Return the recordings at `path` by conversation name, which is the relative path in a directory."""
    if not path.is_dir():
        require_file(path)
        return {path.name: path}
    files = {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*")) if file.is_file()}
    visible = {name: file for name, file in files.items() if "/." not in f"/{name}"}
    recordings = {name: file for name, file in visible.items() if is_recording(file)}
    if not recordings:
        raise InputError(f"the directory has no recording ({SUFFIXES}). Name a file.", path)
    if skipped := [name for name in visible if name not in recordings]:
        message = "Warning: %s: %d files, such as %s, are not read as recordings."
        log.warning(message, path, len(skipped), skipped[0])
    return recordings


def read_channels(path: Path, speaker_count: int) -> np.ndarray:
    """Return (`speaker_count`, samples) at SAMPLE_RATE. `path` may have any codec that FFmpeg reads."""
    channels = _decode_audio(path)
    hint = "Export it with one channel for each speaker."
    if len(channels) != speaker_count:
        message = f"`channels` in the rules names {speaker_count} speakers, but the recording has"
        raise InputError(f"{message} {len(channels)}. {hint}", path)
    for left, right in combinations(channels, 2):
        if np.abs(left - right).sum() < 0.1 * np.abs(left).sum():
            raise InputError(f"two channels of the recording carry the same signal. {hint}", path)
    return channels


def _decode_audio(path: Path) -> np.ndarray:
    av = import_extra("av", "speech")
    resampler = av.AudioResampler(format="fltp", rate=SAMPLE_RATE)
    blocks, sample_count = [], 0
    try:
        # FFmpeg detects the format by content, and a playlist could make it open URLs.
        with av.open(str(path.resolve()), options={"protocol_whitelist": "file"}) as file:
            if not file.streams.audio:
                raise InputError("the file has no audio stream. Remove it, or export it again.", path)
            for frame in chain(file.decode(audio=0), [None]):  # None flushes the resampler.
                for block in resampler.resample(frame):
                    blocks.append(block.to_ndarray())
                    sample_count += block.samples
                if sample_count > MAX_HOURS * 3600 * SAMPLE_RATE:
                    raise InputError(f"the recording is longer than {MAX_HOURS} hours. Split it.", path)
    except (av.FFmpegError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot decode the recording ({reason}). Export it as WAV.", path) from None
    if not blocks:
        raise InputError("the recording is empty. Remove it, or export it again.", path)
    return np.concatenate(blocks, axis=1)

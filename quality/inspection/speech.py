"""Speech recognition: a voice activity detector finds each turn and its time, and Whisper transcribes it.

Whisper hallucinates text on silence and its timestamps drift, so it receives only the detected turns.
"""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.json import encode

from ...schemas.errors import DiagnosticCollector, InputError
from ...schemas.extras import import_extra
from ...training.hub import configure_hub_client
from ...training.progress import track_progress
from .audio import SAMPLE_RATE, find_recordings, read_channels
from .outputs import Outputs

MIN_SILENCE_MS = 700  # Ends a turn.
MAX_TURN_SECONDS = 28  # Whisper's window is 30 s. A longer turn is split at a pause.
MAX_TOKENS_PER_SECOND = 14  # Above any speaking rate. Bounds a repetition loop.
BATCH_SIZE = 8


def transcribe_recordings(
    source: Path, channels: Sequence[str], whisper: str, language: str, outputs: Outputs
) -> Path:
    """Transcribe `source`, a recording or a directory, to `outputs.transcript`, and return that path.

    `channels` names each channel's speaker, `whisper` the model, and `language` the language code.
    """
    recordings = find_recordings(source)
    outputs.validate_unchanged(outputs.transcript, *outputs.reports)
    import_extra("av", "speech")
    errors = DiagnosticCollector()
    for path in recordings.values():  # Decoding is fast, and a late error could waste hours.
        try:
            read_channels(path, len(channels))
        except InputError as error:
            errors.add_error(error.message, path, None)
    errors.raise_errors()
    transcriber = Transcriber(whisper, language)
    with outputs.write_files(outputs.transcript) as (temporary_path,), temporary_path.open("wb") as file:
        for name in track_progress(list(recordings), "Transcribing"):
            audio = read_channels(recordings[name], len(channels))
            turns = sorted(
                (start, speaker, text)
                for speaker, samples in zip(channels, audio, strict=True)
                for start, text in transcriber.transcribe_channel(samples)
            )
            # A silent recording is still a conversation.
            for start, speaker, text in turns or [(0.0, channels[0], "")]:
                record = {"conversation": name, "speaker": speaker, "time": start, "text": text}
                file.write(encode(record) + b"\n")
    return outputs.transcript


class Transcriber:
    def __init__(self, whisper: str, language: str) -> None:
        import torch

        thread_count = torch.get_num_threads()
        self._vad = import_extra("silero_vad", "speech")
        torch.set_num_threads(thread_count)  # Importing silero_vad sets it to 1.
        self._detector = self._vad.load_silero_vad(sequence=True)
        self._simplify = import_extra("opencc", "speech").OpenCC("t2s").convert
        self._processor, self._model = _load_whisper(whisper)
        self._language = language.lower()
        if f"<|{self._language}|>" not in getattr(self._model.generation_config, "lang_to_id", {}):
            hint = "Give a code such as zh, and a multilingual model."
            raise InputError(f"the model does not support --language {language!r}. {hint}", whisper)

    def transcribe_channel(self, samples: np.ndarray) -> Iterator[tuple[float, str]]:
        """Yield the start in seconds and the text of each turn in `samples` (samples,)."""
        spans = self._vad.get_speech_timestamps_sequence(
            samples,
            self._detector,
            min_speech_duration_ms=150,
            min_silence_duration_ms=MIN_SILENCE_MS,
            max_speech_duration_s=MAX_TURN_SECONDS,
            speech_pad_ms=200,
        )
        for batch in batched(spans, BATCH_SIZE, strict=False):
            texts = self._transcribe_clips([samples[span["start"] : span["end"]] for span in batch])
            for span, text in zip(batch, texts, strict=True):
                yield round(span["start"] / SAMPLE_RATE, 2), text

    def _transcribe_clips(self, clips: list[np.ndarray]) -> list[str]:
        options = {"sampling_rate": SAMPLE_RATE, "return_tensors": "pt", "return_attention_mask": True}
        inputs = self._processor(clips, **options)
        tokens = self._model.generate(
            **inputs.to(self._model.device, self._model.dtype),
            language=self._language,
            task="transcribe",
            max_new_tokens=10 + MAX_TOKENS_PER_SECOND * max(map(len, clips)) // SAMPLE_RATE,
        )
        texts = [text.strip() for text in self._processor.batch_decode(tokens, skip_special_tokens=True)]
        # Whisper may output traditional characters, and the NLU model expects simplified ones.
        return list(map(self._simplify, texts)) if self._language in ("zh", "yue") else texts


def _load_whisper(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor

    from ...training.devices import select_device

    configure_hub_client()
    device = select_device()
    try:
        dtype = torch.float16 if device.type == "cuda" else torch.float32
        model = AutoModelForSpeechSeq2Seq.from_pretrained(name, dtype=dtype)
        return AutoProcessor.from_pretrained(name), model.to(device)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not load the Whisper model: {str(error).splitlines()[0]}\n"
            "Use a mirror (set HF_ENDPOINT to its address), or a local directory (--whisper DIR).",
            name,
        ) from None

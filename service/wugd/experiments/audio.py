"""Recordings. Their type comes from their first bytes, never from a name or a claim."""

import re

from wugd.errors import InvalidInput, TooLarge

MAX_BYTES = 20 << 20
_TYPES = {
    rb"RIFF....WAVE": "audio/wav",
    rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": "audio/mpeg",
    rb"OggS": "audio/ogg",
    rb"fLaC": "audio/flac",
    rb"....ftyp": "audio/mp4",
    rb"\x1a\x45\xdf\xa3": "audio/webm",
}


def media_type(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"it is larger than the limit of {MAX_BYTES >> 20} MiB for a recording")
    for signature, name in _TYPES.items():
        if re.match(signature, content, re.DOTALL):
            return name
    raise InvalidInput("it is not audio in WAV, MP3, Ogg, FLAC, M4A or WebM")

"""Recordings. Their type comes from their first bytes, never from a name or a claim.

A file that is cut short is found by the sizes that its container states. No sound is decoded.
"""

import re
from collections.abc import Callable

from wugd.errors import InvalidInput, TooLarge

MAX_BYTES = 20 << 20
# A recorder that writes to a stream cannot go back to fill in a size, and puts 0 or about this.
_UNKNOWN_SIZE = 0x7FFF_0000
# The shortest MP3 frame, at 8 kbit/s and 24 kHz, has 24 bytes, and a decoder needs two.
_SHORTEST_MP3 = 48
_WEBM_SEGMENT, _WEBM_CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"


def _wav_is_whole(content: bytes) -> bool:
    start = 12
    while (body := start + 8) < len(content):
        size = int.from_bytes(content[start + 4 : body], "little")
        if content.startswith(b"data", start):
            return body + size <= len(content) or size >= _UNKNOWN_SIZE
        start = body + size + size % 2
    return False


def _mp3_is_whole(content: bytes) -> bool:
    """It states no length but its tag's, so only a file without sound is found."""
    start = 0
    if content.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * k for k, byte in enumerate(reversed(content[6:10])))
    return len(content) - start >= _SHORTEST_MP3


def _ogg_is_whole(content: bytes) -> bool:
    start, has_sound = 0, False
    while content.startswith(b"OggS", start):
        # The pages of headers are at sample 0.
        has_sound |= int.from_bytes(content[start + 6 : start + 14], "little", signed=True) > 0
        sizes = start + 27
        body = sizes + int.from_bytes(content[sizes - 1 : sizes])
        start = body + sum(content[sizes:body])
    return has_sound and start <= len(content)


def _flac_is_whole(content: bytes) -> bool:
    """Its frames state no length, so only a file without sound is found."""
    start, is_last = 4, False
    while not is_last and start < len(content):
        is_last = content[start] >= 0x80
        start += 4 + int.from_bytes(content[start + 1 : start + 4])
    return start < len(content)


def _mp4_is_whole(content: bytes) -> bool:
    start, missing = 0, {b"moov", b"mdat"}
    while start + 8 <= len(content):
        missing.discard(content[start + 4 : start + 8])
        size = int.from_bytes(content[start : start + 4]) or len(content) - start
        start += max(8, int.from_bytes(content[start + 8 : start + 16]) if size == 1 else size)
    return not missing and start <= len(content)


def _webm_is_whole(content: bytes) -> bool:
    start = content.find(_WEBM_SEGMENT) + 4
    if content.find(_WEBM_CLUSTER, start) < 0:
        return False
    # The size's first 1 bit says how long it is, and all 1s mean that it is unknown.
    length = 9 - content[start].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(content[start : start + length]) & unknown
    return size == unknown or start + length + size <= len(content)


_TYPES: dict[str, tuple[bytes, Callable[[bytes], bool]]] = {
    "audio/wav": (rb"RIFF....WAVE", _wav_is_whole),
    "audio/mpeg": (rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", _mp3_is_whole),
    "audio/ogg": (rb"OggS", _ogg_is_whole),
    "audio/flac": (rb"fLaC", _flac_is_whole),
    "audio/mp4": (rb"....ftyp", _mp4_is_whole),
    "audio/webm": (rb"\x1a\x45\xdf\xa3", _webm_is_whole),
}


def media_type(content: bytes) -> str:
    for name, (signature, _) in _TYPES.items():
        if re.match(signature, content, re.DOTALL):
            return name
    raise InvalidInput("it is not audio in WAV, MP3, Ogg, FLAC, M4A or WebM")


def check_recording(content: bytes) -> None:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"it is larger than the limit of {MAX_BYTES >> 20} MiB for a recording")
    _, is_whole = _TYPES[media_type(content)]
    if not is_whole(content):
        raise InvalidInput("the recording is empty or cut short; save or copy it again")

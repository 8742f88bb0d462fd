"""A recording that is cut short is refused when the experiment is created.

The recordings are 0.2 seconds of FFmpeg's sine wave. It wrote those named `stream` to a pipe, so
they state no length, like a browser's own recordings.
"""

from pathlib import Path

import pytest
import wugd
from designs import HEAD, create, items, silence
from wugd.experiments.audio import check_recording

RECORDINGS = {it.name: it.read_bytes() for it in Path(__file__).with_name("recordings").iterdir()}
RECORDINGS["silence.wav"] = silence()


def is_accepted(content):
    try:
        check_recording(content)
    except wugd.InvalidInput:
        return False
    return True


@pytest.mark.parametrize("name", sorted(RECORDINGS))
def test_a_whole_recording_is_accepted_and_its_header_alone_is_not(name):
    accepted = [is_accepted(RECORDINGS[name][:size]) for size in range(len(RECORDINGS[name]) + 1)]
    assert accepted[-1] and not any(accepted[:41])
    if name in ("silence.wav", "tone.ogg", "tone.m4a", "tone.webm"):
        assert sum(accepted) == 1


@pytest.mark.parametrize("content", [silence()[:20], silence()[:-100], silence(0)])
def test_the_file_is_named(tmp_path, content):
    (tmp_path / "cut.wav").write_bytes(content)
    with pytest.raises(wugd.InvalidInput, match=r"cut\.wav: the recording is empty or cut short"):
        create(tmp_path, HEAD + items(["híd"]) + 'audio = "cut.wav"')

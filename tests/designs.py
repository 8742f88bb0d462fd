"""Small experiments, and ways to take part in them."""

import csv
import io
import wave
from uuid import uuid4

import wugd

STEMS = ["hádél", "kolén", "bortém", "fánesz", "zúrek", "mókerg"]
HEAD = 'model = "hungarian"\nconsent = "You may stop at any time."\n'


def items(stems=STEMS):
    return "".join(f'[[items]]\ninput = "{stem}"\n' for stem in stems)


def new_name():
    return f"e{uuid4().hex[:10]}"


def create(folder, text, **options):
    path = folder / f"{new_name()}.toml"
    path.write_text(text, encoding="utf-8")
    return wugd.create_experiment(path, **options).name


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def silence(frames=800):
    """A WAV file."""
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * frames))
    return content.getvalue()

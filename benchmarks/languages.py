"""The public word lists that the phonotactic benchmarks learn from, in `WUGD_TEST_DATA`."""

import os
import sys
from pathlib import Path

FILES = {
    "English onsets": "phonotactics-english/GBS-Skile__English",
    "Aymara": "phonotactics-other/gouskova__aymara_",
    "Quechua": "phonotactics-other/gouskova__quechua_",
    "Shona": "phonotactics-other/GBS-Skile__shona_",
    "Wargamay": "phonotactics-other/gouskova__wargamay_",
    "Turkish": "phonotactics-other/hutengdai__Turkish",
}


def files(language: str) -> tuple[Path, Path]:
    """Its words and its chart."""
    if not (folder := os.environ.get("WUGD_TEST_DATA")):
        print("Skipped: WUGD_TEST_DATA does not name the folder of public data.")
        sys.exit()
    start = FILES[language]
    return Path(folder, f"{start}LearningData.txt"), Path(folder, f"{start}Features.txt")

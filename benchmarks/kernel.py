"""The fitting kernel on one core, against the machine's limits. The work is in Rust."""

import os
import subprocess

subprocess.run(
    ["cargo", "bench", "--quiet", "--workspace", "--bench", "kernel"],
    env=os.environ | {"RAYON_NUM_THREADS": "1"},
    check=True,
)

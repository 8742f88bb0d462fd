"""`python -m benchmarks [NAME…]` runs those benchmarks, or all, each in a process of its own."""

import os
import subprocess
import sys

NAMES = [
    "first_fit",
    "fitting",
    "hg_weights",
    "hierarchical",
    "resampling",
    "kernel",
    "reading",
    "counting",
    "serving",
    "jobs",
    "learning",
    "typology",
    "hidden",
    "lattices",
    "contenders",
    "derivations",
    "simulation",
    "design",
    "experiments",
    "phonotactics",
    "phonotactic_defaults",
    "alternations",
    "environments",
    "operations",
]

# The peers get their BLAS as it comes, not as a machine's set-up may have pinned it.
environment = {
    name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")
}
# The tests know how to start a server, and to phrase a request for each door.
environment["PYTHONPATH"] = "tests"
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=environment, check=True)

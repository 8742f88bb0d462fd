"""A server that cannot have over 4 GB, and says how much memory each request took. Linux only."""

import re
import resource
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from running import Server
from workers import until

CAP = 4 * 10**9


class CappedServer(Server):
    def __enter__(self):
        super().__enter__()
        resource.prlimit(self.process.pid, resource.RLIMIT_AS, (CAP, CAP))
        return self

    def heavy_requests(self):
        """Running or queued. One counts until its thread has really stopped."""
        metrics = self.http.get("/metrics", headers=self.authorization).text
        return float(re.search(r"^wugd_heavy_requests (\S+)", metrics, re.M)[1])

    @contextmanager
    def measuring(self):
        """Its `megabytes` are the most that the server held in the block, above its start."""
        folder, used = Path("/proc", str(self.process.pid)), SimpleNamespace()

        def peak():
            return int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]) / 1000

        (folder / "clear_refs").write_text("5")
        before = peak()
        yield used
        used.megabytes = peak() - before

    def wait_until_idle(self):
        until(lambda: self.heavy_requests() == 0, seconds=60)

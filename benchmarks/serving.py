"""Predictions per second of the server's CPU time, beside plain FastAPI, on new words.

Everything stays on loopback, and each run sends a fixed number of requests.
"""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import grpc
import psutil
import wugd
from wugd.v1.grammar_pb2 import PredictRequest

from benchmarks.stems import distinct_stems
from benchmarks.timing import print_header, print_row

CONNECTIONS = 16
ROUNDS = 3
REQUESTS = {1: 10_000, 100: 2_000}
PARTICIPANTS = 200
Batches = list[list[str]]
Posts = list[tuple[str, object]]
T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], port: int, home: str) -> Iterator[psutil.Process]:
    environment = os.environ | {"WUGD_HOME": home, "WUGD_RATE_LIMIT": "off"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def over_rest(port: int, batches: Batches) -> None:
    post(port, [("models/hungarian/predict", {"inputs": words}) for words in batches])


def post(port: int, calls: Posts) -> None:
    """A bare client, since a full one would be slower than the server that it measures."""

    def written(path: str, fields: object) -> bytes:
        body = json.dumps(fields, ensure_ascii=False).encode()
        head = f"POST /v1/{path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json"
        return f"{head}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body

    requests = iter([written(*call) for call in calls])

    async def ask() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200")
            await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
        writer.close()

    async def ask_at_once() -> None:
        await asyncio.wait_for(asyncio.gather(*(ask() for _ in range(CONNECTIONS))), 120)

    asyncio.run(ask_at_once())


def messages(batches: Batches) -> list[bytes]:
    return [PredictRequest(model="hungarian", inputs=it).SerializeToString() for it in batches]


def over_grpc(port: int, batches: Batches) -> None:
    requests = iter(messages(batches))
    with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        predict = channel.unary_unary("/wugd.v1.GrammarService/Predict")
        while calls := [
            predict.future(request, timeout=120) for request in islice(requests, CONNECTIONS)
        ]:
            assert all(call.result() for call in calls)


def over_streams(count: int, port: int, batches: Batches) -> None:
    requests = messages(batches)

    async def ask(channel: grpc.aio.Channel, share: list[bytes]) -> None:
        stream = channel.stream_stream("/wugd.v1.GrammarService/PredictStream")
        assert len([reply async for reply in stream(iter(share), timeout=120)]) == len(share)

    async def ask_at_once() -> None:
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            await asyncio.gather(*(ask(channel, requests[k::count]) for k in range(count)))

    asyncio.run(ask_at_once())


def rate(server: psutil.Process, send: Callable[[list[T]], None], batches: list[T]) -> float:
    # Linux's clock of another process's CPU time. `cpu_times` counts only hundredths of a second.
    clock = ~server.pid << 3 | 2
    before = time.clock_gettime(clock)
    send(batches)
    return len(batches) / (time.clock_gettime(clock) - before)


def responses() -> Posts:
    """Of some new participants, to each trial in turn."""
    everyone = [wugd.join_experiment("hungarian", consent=True) for _ in range(PARTICIPANTS)]
    return [
        (f"participants/{who.participant}/responses", {"trial": it.trial, "choice": it.options[0]})
        for trials in zip(*(who.trials for who in everyone), strict=True)
        for who, it in zip(everyone, trials, strict=True)
    ]


def script(name: str, port: int) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name(name)), "--port", str(port)]


def main() -> None:
    os.environ.pop("WUGD_DATABASE_URL", None)
    plain_port, echo_port, port, grpc_port = (free_port() for _ in range(4))
    ours = [sys.executable, "-m", "wugd", "serve", f"--port={port}", f"--grpc-port={grpc_port}"]
    with (
        TemporaryDirectory() as home,
        running(script("plain_server.py", plain_port), plain_port, home) as peer,
        running(script("echo_server.py", echo_port), echo_port, home) as echo,
        running(ours, grpc_port, home) as server,
    ):
        clients: dict[str, tuple[psutil.Process, Callable[[Batches], None]]] = {
            "Plain FastAPI": (peer, partial(over_rest, plain_port)),
            "REST": (server, partial(over_rest, port)),
            "gRPC": (server, partial(over_grpc, grpc_port)),
            "gRPC, only echoing": (echo, partial(over_grpc, echo_port)),
            "One stream": (server, partial(over_streams, 1, grpc_port)),
            f"{CONNECTIONS} streams": (server, partial(over_streams, CONNECTIONS, grpc_port)),
            "The same, only echoing": (echo, partial(over_streams, CONNECTIONS, echo_port)),
        }
        needed = sum(size * count for size, count in REQUESTS.items()) * ROUNDS * len(clients)
        stems = iter(distinct_stems(needed))
        names = list(clients)
        print_header("Words a request", *names[:2], "Ratio", *names[2:])
        for size, count in REQUESTS.items():
            rounds = [
                [
                    rate(*client, [list(islice(stems, size)) for _ in range(count)])
                    for client in clients.values()
                ]
                for _ in range(ROUNDS)
            ]
            best = [max(rates) for rates in zip(*rounds, strict=True)]
            cells = [f"{round(requests, -1):,.0f}" for requests in best]
            print_row([size, *cells[:2], f"{best[1] / best[0]:.1f}×", *cells[2:]])
        os.environ["WUGD_HOME"] = home
        wugd.create_experiment("hungarian")
        stored = max(rate(server, partial(post, port), responses()) for _ in range(ROUNDS))
        print(f"\nParticipants' responses over REST: {round(stored, -1):,.0f}")


if __name__ == "__main__":
    main()

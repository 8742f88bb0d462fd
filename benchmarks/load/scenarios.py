"""The scenarios. This is a locustfile too, for a server with EXPERIMENT as `load`.

The scenarios in Stochastic OT need a public model `noisy`, learned from NOISY_TABLEAU.
WUGD_KEY is a key with the scope write, and WUGD_GRPC the address for gRPC.
"""

import json
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import cycle
from time import monotonic, perf_counter, sleep

import grpc
from geventhttpclient import URL
from grpc.experimental.gevent import init_gevent
from locust import FastHttpUser, User, task
from wugd.v1.grammar_pb2 import PredictRequest

from benchmarks.stems import distinct_stems

init_gevent()

TRIALS = 20
EXPERIMENT = 'model = "hungarian"\nconsent = "A load test."\n' + "".join(
    f'[[items]]\ninput = "{stem}"\n' for stem in distinct_stems(TRIALS)
)
# With three candidates, Stochastic OT must sample, which is work for the pool.
NOISY_TABLEAU = "input,output,frequency,A,B,C\nx,a,1,1,0,0\nx,b,1,0,1,0\nx,c,1,0,0,1\n"
_TIMEOUT = 30


class Refused(Exception):
    """By the service, as it should at overload. Any other failure is an error."""


@cache
def _batches(size: int) -> list[list[str]]:
    stems = distinct_stems(50_000)
    return [stems[start : start + size] for start in range(0, len(stems), size)]


def _authorization() -> dict[str, str]:
    return {"authorization": f"Bearer {os.environ['WUGD_KEY']}"}


class Paced(User):
    abstract = True
    period = 0.0
    """Seconds from one request of a user to its next. With 0, each follows the last at once."""
    _due: float | None = None

    @contextmanager
    def request(self) -> Iterator[None]:
        """On a timetable, so that a slow server is not sent fewer requests."""
        if self._due is None:
            self._due = monotonic() + random.uniform(0, self.period)
        sleep(max(0, self._due - monotonic()))
        self._due += self.period
        started, failure = perf_counter(), None
        try:
            yield
        except Exception as error:
            failure = error
        self.environment.events.request.fire(
            request_type="wugd",
            name=type(self).__name__,
            response_time=1000 * (perf_counter() - started),
            response_length=0,
            exception=failure,
        )


class OverRest(Paced, FastHttpUser):
    abstract = True
    network_timeout = connection_timeout = _TIMEOUT

    def post(self, path: str, body: bytes, headers: dict[str, str], status: int = 200) -> bytes:
        # Past locust's own session, which would count a refusal as one more kind of error.
        client = self.client.client.clientpool.get_client(URL(self.host))
        reply = client.post(path, body, headers)
        content = bytes(reply.read())
        if reply.status_code in (429, 503):
            raise Refused
        if reply.status_code != status:
            raise RuntimeError(f"{reply.status_code}: {content[:200]!r}")
        return content


@cache
def _json_bodies(size: int) -> Iterator[bytes]:
    return cycle([json.dumps({"inputs": it}, ensure_ascii=False).encode() for it in _batches(size)])


class RestWord(OverRest):
    """REST, 1 word"""

    size = 1

    @task
    def predict(self) -> None:
        body = next(_json_bodies(self.size))
        with self.request():
            self.post("/v1/models/hungarian/predict", body, _authorization())


class RestBatch(RestWord):
    """REST, 1,000 words"""

    size = 1000


@cache
def _fit() -> bytes:
    pick = random.Random(1).choice
    words = [{"input": it, "output": it + pick(["nak", "nek"])} for it in _batches(5000)[0]]
    return json.dumps({"grammar": "hungarian", "sigma": 10, "data": {"words": words}}).encode()


class Fit(OverRest):
    """REST, a fit to 5,000 words"""

    @task
    def fit(self) -> None:
        with self.request():
            self.post("/v1/fit", _fit(), _authorization())


class NoisyWord(OverRest):
    """REST, 1 word, Stochastic OT"""

    @task
    def predict(self) -> None:
        with self.request():
            self.post("/v1/models/noisy/predict", b'{"inputs": ["x"]}', _authorization())


class EndlessLearning(OverRest):
    """With a key, learning that would take hours"""

    body = json.dumps({"data": {"text": NOISY_TABLEAU}, "trials": 10**11}).encode()

    @task
    def learn(self) -> None:
        with self.request():
            self.post("/v1/learn", self.body, _authorization())


class KeylessBatch(OverRest):
    """Without a key, 50,000 words in Stochastic OT"""

    body = json.dumps({"inputs": ["x"] * 50_000}).encode()

    @task
    def predict(self) -> None:
        with self.request():
            self.post("/v1/models/noisy/predict", self.body, {})


@cache
def _malformed() -> Iterator[tuple[str, bytes]]:
    requests = [
        ("/v1/models/hungarian/predict", {"tableaux": [{}] * 1_000_000}),
        ("/v1/models/hungarian/predict", {"inputs": [1] * 1_300_000}),
        ("/v1/experiments/load/participants", dict.fromkeys(range(300_000), 1)),
    ]
    return cycle([(path, json.dumps(fields).encode()) for path, fields in requests])


class Malformed(OverRest):
    """Without a key, 4 MB with a fault in every item"""

    @task
    def send(self) -> None:
        path, body = next(_malformed())
        with self.request():
            self.post(path, body, {}, status=422)


class Participant(OverRest):
    """Participants: joining, then 20 responses"""

    @task
    def take_part(self) -> None:
        joined = {"trials": []}
        with self.request():
            path = "/v1/experiments/load/participants"
            joined = json.loads(self.post(path, b'{"consent": true}', {}))
        for trial in joined["trials"]:
            response = {"trial": trial["trial"], "choice": random.choice(trial["options"])}
            with self.request():
                path = f"/v1/participants/{joined['participant']}/responses"
                self.post(path, json.dumps(response).encode(), {})


@cache
def _channel(number: int) -> grpc.Channel:
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    return grpc.insecure_channel(os.environ["WUGD_GRPC"], options)


@cache
def _messages(size: int) -> Iterator[bytes]:
    requests = (PredictRequest(model="hungarian", inputs=words) for words in _batches(size))
    return cycle([request.SerializeToString() for request in requests])


class GrpcWord(Paced):
    """gRPC, 1 word"""

    size = 1

    @cached_property
    def channel(self) -> grpc.Channel:
        return _channel(random.randrange(4))

    def ask(self, message: bytes) -> None:
        predict = self.channel.unary_unary("/wugd.v1.GrammarService/Predict")
        # A blocking call would hold one of gevent's few real threads.
        predict.future(message, _TIMEOUT, list(_authorization().items())).result()

    @task
    def predict(self) -> None:
        message = next(_messages(self.size))
        with self.request():
            try:
                self.ask(message)
            except grpc.RpcError as error:
                code = dict(error.trailing_metadata() or ()).get("wugd-code")
                if code in ("unavailable", "rate_limited"):
                    raise Refused from None
                raise


class GrpcBatch(GrpcWord):
    """gRPC, 1,000 words"""

    size = 1000

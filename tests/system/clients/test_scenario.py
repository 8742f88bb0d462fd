"""One scenario through all five clients, with the library's numbers as the answer."""

import json
import tomllib
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

import pytest
import wugd
from running import Server
from system.clients.faults import Faulty
from system.clients.installed import KINDS

HERE = Path(__file__).parent


def scenario(client):
    text = (HERE / "scenario.toml").read_text(encoding="utf-8")
    text = text.replace("{client}", f"from-{client}").replace("{padding}", " " * 2_000_000)
    return tomllib.loads(text)


@pytest.fixture(scope="module")
def over_tls(home, tls):
    """A second server on the same store."""
    signed, key = str(tls / "certificate.pem"), str(tls / "key.pem")
    with Server(home, "--no-worker", WUGD_TLS_CERTIFICATE=signed, WUGD_TLS_KEY=key) as server:
        yield {"url": server.url, "address": server.grpc_address, "ca": signed}


def take_all(steps, client, server, over_tls):
    """Each step's outcome, and how many requests were sent for it."""
    with ExitStack() as stack:
        proxies, plan = {}, []
        for name, step in steps.items():
            at = {"url": server.url, "address": server.grpc_address}
            if "faults" in step:
                proxy = Faulty(server, step["faults"], step.get("lost_polls", 0))
                proxies[name] = stack.enter_context(proxy)
                at = {"url": proxy.url, "address": proxy.address}
            if "tls" in step:
                host = {key: over_tls[key].replace("127.0.0.1", step["tls"]) for key in at}
                at = over_tls | host
            if "scope" in step:
                at = at | {"key": wugd.create_key(uuid4().hex, scope=step["scope"]).key}
            plan.append({"as": "call", "key": server.key, "timeout": 120} | at | step)
        (client.folder / "steps.json").write_text(json.dumps(plan))
        driver = (HERE / "drivers" / client.driver).read_text(encoding="utf-8")
        lines = client.run(driver, "steps.json", NODE_EXTRA_CA_CERTS=over_tls["ca"]).splitlines()
    outcomes = dict(zip(steps, map(json.loads, lines), strict=True))
    return outcomes, {name: proxy.sent for name, proxy in proxies.items()}


def numbers(result):
    found = dict(result.get("weights", {}))
    found |= {key: result[key] for key in ("log_likelihood", "objective", "bic") if key in result}
    for prediction in result.get("predictions") or []:
        # R's predictions have a row for each candidate.
        for candidate in prediction.get("candidates", [prediction]):
            found[prediction["input"], candidate["output"]] = candidate["probability"]
    return found


@pytest.mark.parametrize("name", KINDS)
def test_the_scenario(name, installed, server, over_tls, doors):
    steps = scenario(name)
    outcomes, sent = take_all(steps, installed(name), server, over_tls)
    for title, step in steps.items():
        outcome = outcomes[title]
        assert outcome.get("error") == step.get("error"), (title, outcome)
        if "error" in step:
            assert step.get("message", "") in outcome["message"], title
        else:
            request = {key: value for key, value in step["request"].items() if key != "save"}
            expected = numbers(doors["library"].call(step["operation"], **request))
            assert expected
            assert numbers(outcome) == pytest.approx(expected, rel=1e-12), title
        if "sent" in step:
            assert sent[title] == step["sent"], title
    for model in (f"from-{name}-lost", f"from-{name}-job"):
        assert wugd.show_model(model).versions == [1]

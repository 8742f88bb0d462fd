"""Find each scenario's capacity, soak at 70% of it, overload at twice it, and print a table.

It starts its own server, stays on loopback and stops by itself. It fails if the soak has an error
or a refusal or its memory grows, or if overload has an error, no refusal or no recovery. It
also fails if a full pool or malformed requests slow down the prediction of one word.
"""

# First, since it makes the standard library cooperate with gevent.
import locust  # noqa: F401

# isort: split
import argparse
import resource
import sys
from collections.abc import Sequence
from math import inf
from statistics import median
from time import sleep

from benchmarks.load import scenarios
from benchmarks.load.driver import Run, Server, run, serving
from benchmarks.load.scenarios import Fit, GrpcBatch, Paced, Participant, RestBatch
from benchmarks.timing import duration, print_header, print_row

SCENARIOS = [scenarios.RestWord, scenarios.GrpcWord, RestBatch, GrpcBatch, Participant, Fit]
# On single words locust is slower than the server, so that it finds no capacity.
SOAKED = [RestBatch, GrpcBatch, Participant]
OVERLOADED = {RestBatch: 1000, GrpcBatch: 400, Participant: 2000, Fit: 200}
"""With enough users to keep sending while the server's queues are full."""
USERS = 16
SOAK_SHARE = 0.7
MOST_GROWTH = 1.05
DRAIN_SECONDS = 3
SMALL = {scenarios.RestWord: 100, scenarios.GrpcWord: 100, scenarios.NoisyWord: 100}
DISTURBANCES = {
    "pool full": {scenarios.EndlessLearning: 20, scenarios.KeylessBatch: 20},
    "malformed requests": {scenarios.Malformed: 20},
}
"""Requests a second. Each scenario has more users than the pool and its queues have places."""
DISTURBING_USERS = 100
MOST_SLOWING, SLACK_MILLISECONDS = 5, 20
# After that, requests that wait in the full pool would time out.
MOST_DISTURBED_SECONDS = 20


def quantile(values: Sequence[float], share: float) -> float:
    return sorted(values)[int(share * len(values))] if values else inf


def percentile(milliseconds: Sequence[float], share: float) -> str:
    return duration(quantile(milliseconds, share) / 1000) if milliseconds else ""


def show(name: str, load: str, result: Run) -> Run:
    answers = [f"{result.rate:,.0f}", *(percentile(result.answered, it) for it in (0.5, 0.99))]
    refusals = [f"{len(result.refused) / result.seconds:,.0f}", percentile(result.refused, 0.99)]
    print_row([name, load, *answers, *refusals, result.errors.total(), f"{result.cpus:.0%}"])
    return result


def faults_of(name: str, result: Run, is_overload: bool = False) -> list[str]:
    faults = [f"{name}: {count} × {error}" for error, count in result.errors.most_common(3)]
    if bool(result.refused) != is_overload or not result.answered:
        faults.append(f"{name}: {len(result.answered)} answered, {len(result.refused)} refused")
    return faults


def overload(server: Server, scenario: type[Paced], capacity: float, seconds: float) -> list[str]:
    name = scenario.__doc__
    excess = run(server, {scenario: 2 * capacity}, OVERLOADED[scenario], seconds)
    faults = faults_of(f"{name}, overloaded", show(name, "200%", excess), is_overload=True)
    sleep(DRAIN_SECONDS)
    after = run(server, {scenario: SOAK_SHARE * capacity}, USERS, seconds)
    return faults + faults_of(f"{name}, recovering", show(name, "then 70%", after))


def small_beside_large(server: Server, seconds: float) -> list[str]:
    faults, limits = [], {}
    for load, others in ({"idle": {}} | DISTURBANCES).items():
        parts = run(server, SMALL | others, DISTURBING_USERS, seconds).parts
        for scenario in SMALL | others:
            name, own = f"{scenario.__doc__}, {load}", parts[scenario.__name__]
            show(scenario.__doc__, load, own)
            if scenario in SMALL:
                faults += faults_of(name, own)
                p99 = quantile(own.answered, 0.99)
                if p99 > limits.setdefault(scenario, MOST_SLOWING * p99 + SLACK_MILLISECONDS):
                    faults.append(f"{name}: p99 is {p99:.0f} ms, over {limits[scenario]:.0f} ms")
            elif own.errors or not (own.refused if load == "pool full" else own.answered):
                faults.append(f"{name}: it did not have its effect; errors: {dict(own.errors)}")
        sleep(DRAIN_SECONDS)
    return faults


def capacity_and_overload(server: Server, options: argparse.Namespace) -> list[str]:
    faults, capacity = [], {}
    for scenario in SCENARIOS:
        full = run(server, {scenario: inf}, USERS * options.processes, options.seconds)
        capacity[scenario] = show(scenario.__doc__, "100%", full).rate
        faults += faults_of(scenario.__doc__, full)
    shares = {scenario: SOAK_SHARE * capacity[scenario] / len(SOAKED) for scenario in SOAKED}
    soak = run(server, shares, USERS * options.processes, options.soak)
    faults += faults_of("The soak", show(f"Mixed, for {options.soak:g} s", "70%", soak))
    for scenario in OVERLOADED:
        faults += overload(server, scenario, capacity[scenario], options.seconds)
    fifth = max(1, len(soak.megabytes) // 5)
    first, last = median(soak.megabytes[:fifth]), median(soak.megabytes[-fifth:])
    print(f"\nIn the soak's first fifth the server held {first:.0f} MB, in its last {last:.0f} MB.")
    return faults + ["The soak: memory grew"] * (last > MOST_GROWTH * first)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of each run but the soak")
    parser.add_argument("--soak", type=float, default=300, help="its seconds")
    parser.add_argument("--processes", type=int, default=1, help="the server's")
    parser.add_argument("--small", action="store_true", help="only small work beside large")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, 2 * resource.getrlimit(resource.RLIMIT_NOFILE)[1:])
    columns = "Answered a second", "p50", "p99", "Refused a second", "p99 of refusals"
    print_header("Scenario", "Load", *columns, "Errors", "Server's CPU")
    # The users are enough to fill the pool of only one process.
    with serving(processes=1) as server:
        faults = small_beside_large(server, min(options.seconds, MOST_DISTURBED_SECONDS))
    if not options.small:
        with serving(options.processes) as server:
            faults += capacity_and_overload(server, options)
    sys.exit("\n".join(faults) or None)


main()

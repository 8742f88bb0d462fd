"""Find each scenario's capacity, soak at 70% of it, overload at twice it, and print a table.

It starts its own server, stays on loopback and stops by itself. It fails if the soak has an error
or a refusal or its memory grows, or if overload has an error, no refusal or no recovery.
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


def percentile(milliseconds: Sequence[float], share: float) -> str:
    ordered = sorted(milliseconds)
    return duration(ordered[int(share * len(ordered))] / 1000) if ordered else ""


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


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.load", description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of each run but the soak")
    parser.add_argument("--soak", type=float, default=300, help="its seconds")
    parser.add_argument("--processes", type=int, default=1, help="the server's")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, 2 * resource.getrlimit(resource.RLIMIT_NOFILE)[1:])
    faults, capacity = [], {}
    with serving(options.processes) as server:
        columns = "Answered a second", "p50", "p99", "Refused a second", "p99 of refusals"
        print_header("Scenario", "Load", *columns, "Errors", "Server's CPU")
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
    if last > MOST_GROWTH * first:
        faults.append("The soak: memory grew")
    sys.exit("\n".join(faults) or None)


main()

"""The operations that have no input of any size: on models, keys, jobs and experiments."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from designs import silence
from doors import Command, Door

from benchmarks.operations import inputs
from benchmarks.timing import Stopwatch, duration, print_header, print_row

_EXPERIMENT = """
model = "turkish-harmony"
consent = "Go on?"
items = [{ input = "kitap", audio = "kitap.wav" }, { input = "sözük" }]
"""


def _one_round(ask: Callable[..., dict[str, Any]], name: str) -> None:
    ask("study", name="listed-forms")
    ask("save_model", model=name, text=inputs.TURKISH)
    ask("list_models")
    for operation in "show_model", "export_model", "delete_model":
        ask(operation, model=name)

    ask("create_key", name=name)
    ask("list_keys")
    ask("revoke_key", name=name)

    job = ask("submit_job", operation="fit", request={"data": {"text": inputs.ragged(10)}})["job"]
    ask("list_jobs")
    ask("show_job", job=job)
    ask("cancel_job", job=job)
    ask("delete_job", job=job)

    files = [{"name": "kitap.wav", "content": silence()}]
    ask("create_experiment", text=_EXPERIMENT, name=name, files=files)
    ask("list_experiments")
    ask("check_admission", experiment=name)
    ask("show_welcome", experiment=name)
    own = ask("join_experiment", experiment=name, consent=True)
    token, trial = own["participant"], next(trial for trial in own["trials"] if "audio" in trial)
    ask("get_recording", experiment=name, audio=trial["audio"])
    ask("respond", participant=token, trial=trial["trial"], choice=trial["options"][0])
    ask("show_participant", participant=token)
    ask("show_experiment", experiment=name)
    ask("export_experiment", experiment=name)
    ask("update_experiment", experiment=name, open=False)
    ask("delete_participant", participant=token)
    ask("delete_experiment", experiment=name)


def _best_times(door: Door) -> dict[str, float]:
    door.stopwatch = stopwatch = Stopwatch()
    times: dict[str, list[float]] = defaultdict(list)

    def ask(operation: str, /, **request: Any) -> dict[str, Any]:
        result = door.call(operation, **request)
        times[operation].append(stopwatch.seconds)
        return result

    for number in range(1 if isinstance(door, Command) else 3):
        _one_round(ask, f"{type(door).__name__}-{number}".lower())
    return {operation: min(seconds) for operation, seconds in times.items()}


def time_upkeep(doors: list[Door]) -> set[str]:
    """Prints their table, and gives their names."""
    by_door = list(map(_best_times, doors))
    print_header("Operation", "Library", "Command", "REST", "gRPC")
    for operation in by_door[0]:
        print_row([f"`{operation}`", *(duration(times[operation]) for times in by_door)])
    return set(by_door[0])

"""Tableaux and weights in wugd's own JSON, as `tableau --json` and `fit --json` print them."""

from collections.abc import Sequence

from pydantic import ConfigDict
from pydantic_core import to_json

from wugd._core import Tableaux, read_json_tableaux
from wugd.errors import InvalidInput
from wugd.messages import Message


class _WeightsFile(Message):
    model_config = ConfigDict(extra="ignore")

    weights: dict[str, float] | None = None


def read_json(text: bytes) -> tuple[Tableaux, dict[str, float]]:
    tableaux, weights = read_json_tableaux(text)
    return tableaux, dict(weights)


def read_json_weights(text: bytes) -> dict[str, float]:
    """Those under the key "weights", or else the whole object."""
    weights = _WeightsFile.from_json(text).weights
    return weights or _WeightsFile.from_json(b'{"weights":%b}' % text).weights or {}


def write_json(tableaux: Tableaux, weights: Sequence[float] | None) -> bytes:
    if set(tableaux.columns()["multiplicities"]) != {1.0}:
        raise InvalidInput("JSON has no place for multiplicity; write CSV")
    head: dict[str, object] = {"constraints": tableaux.constraints}
    if tableaux.short_names != tableaux.constraints:
        head["short_names"] = tableaux.short_names
    if weights:
        head["weights"] = dict(zip(tableaux.constraints, weights, strict=True))
    return b'%b,"tableaux":%b}\n' % (to_json(head)[:-1], tableaux.json())

"""Any learner behind one call, for analyses that set learners side by side."""

from typing import Literal

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.frameworks import Framework, FrameworkName, positions
from wugd.messages import Names, PerConstraint
from wugd.models import Model
from wugd.operations.learning.learn import Learner
from wugd.operations.learning.rank import Algorithm, RankSettings

_SHARED = {"framework", "seed", "per_input", "allow_negative", "temperature", "bias"}
_FOR_RANKING = {"algorithm", "most_frequent", "a_priori", "classes"}


class Trainer(Learner):
    """Batch MaxEnt, unless an `algorithm`, another framework or an online setting is given."""

    framework: FrameworkName = "maxent"
    """MaxEnt is fitted in batch; other frameworks learn online."""
    bias: PerConstraint | None = None
    """As in `fit`, or for an online learner as in `learn`."""
    algorithm: Algorithm | None = None
    """One of `rank`'s."""
    most_frequent: bool = False
    """For those: take only each input's most frequent output as a winner."""

    @property
    def family(self) -> Literal["fit", "learn", "rank"]:
        given = self._changed(Trainer.model_fields.keys() - _SHARED)
        if self.algorithm:
            weighted = self._changed({"framework", "temperature", "bias"})
            if odd := sorted(given - _FOR_RANKING | weighted):
                raise InvalidInput(f"{odd[0]}: the algorithm {self.algorithm} has no such setting")
            return "rank"
        if self.most_frequent:
            raise InvalidInput("most_frequent goes with an algorithm")
        return "learn" if given or self.framework != "maxent" else "fit"

    @property
    def learner_name(self) -> str:
        if self.family == "learn":
            return f"{self.framework}, {self.chosen_rule}"
        return self.algorithm or "maxent, batch"

    @property
    def evaluation(self) -> Framework:
        if self.algorithm:
            return Framework(framework="hg" if self.algorithm == "hg" else "strata")
        return super().evaluation

    def for_engine(self, names: Names) -> "_core._Learner":
        """A ranking or online learner."""
        a_priori = positions(self.a_priori, names, "a_priori")
        learner: _core._Learner = {
            "method": {},
            "framework": self.evaluation.for_core(names, self.temperature),
            "samples": self.samples,
            "seed": self.seed or 0,
        }
        match self.algorithm:
            case None:
                learner["method"]["online"] = self.setup(names)[1], self.schedule(1, 0, 0)
            case "bayesian":
                learner["method"]["bayesian"] = a_priori, RankSettings().error_rate
            case "strata":
                learner["method"]["strata"] = a_priori
            case _:
                learner["method"]["categorical"] = {
                    "algorithm": self.algorithm,
                    "a_priori": a_priori,
                    "is_faithfulness": self.is_faithfulness(names),
                    "most_frequent": self.most_frequent,
                }
        return learner

    def train(
        self, tableaux: Tableaux, per_input: bool, control: Control | None
    ) -> tuple[Model, list[str]]:
        """A ranking or online learner's model and warnings."""
        values, is_settled = _core.train(
            tableaux, per_input, self.for_engine(Names.of(tableaux)), control
        )
        command = f"`{self.family}` says more"
        unsettled = f"On all the data, the learner did not settle on one grammar; {command}."
        return self.model(tableaux, values), [] if is_settled else [unsettled]

    def model(self, tableaux: Tableaux, values: list[float]) -> Model:
        weights = dict(zip(tableaux.constraints, values, strict=True))
        return Model(tableaux, weights, self.temperature, framework=self.evaluation)

    def _changed(self, fields: set[str]) -> set[str]:
        return {it for it in fields if getattr(self, it) != Trainer.model_fields[it].default}

"""Any learner behind one call, for analyses that set learners side by side."""

from typing import Literal

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.frameworks import Framework, FrameworkName, positions
from wugd.messages import Names, decoded
from wugd.models import Model
from wugd.operations.base import Context
from wugd.operations.learning.learn import Learner, LearnRequest, learn
from wugd.operations.learning.rank import Algorithm, RankRequest, RankSettings, rank

_SHARED = {"framework", "seed", "per_input", "allow_negative", "temperature"}
_FOR_RANKING = {"algorithm", "most_frequent", "a_priori", "classes"}


class Trainer(Learner):
    """Batch MaxEnt, unless an `algorithm`, another framework or an online setting is given."""

    framework: FrameworkName = "maxent"
    """MaxEnt is fitted in batch; other frameworks learn online."""
    algorithm: Algorithm | None = None
    """One of `rank`'s."""
    most_frequent: bool = False
    """For those: take only each input's most frequent output as a winner."""

    @property
    def family(self) -> Literal["fit", "learn", "rank"]:
        given = self._changed(Trainer.model_fields.keys() - _SHARED)
        if self.algorithm:
            if odd := sorted(given - _FOR_RANKING | self._changed({"framework", "temperature"})):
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

    def for_folds(self, names: Names) -> "_core._Learner":
        """A ranking or online learner, for the engine to run on each fold."""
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
        # The tableaux come without their grammar, so what it says of classes goes by name.
        classes = {
            "classes": dict.fromkeys(self._by_rule & {*tableaux.constraints}, "faithfulness")
            | self.classes
        }
        if self.algorithm:
            fields = {field: getattr(self, field) for field in _FOR_RANKING} | classes
            asked = RankRequest(data=tableaux, seed=self.seed or 0, **fields)
            ranked = decoded(rank.run(asked, Context(control)))
            if ranked.conflict:
                raise InvalidInput(
                    f"no grammar gives all the winners, so {self.algorithm} learns none from all "
                    "the data; `rank` shows the conflict"
                )
            return Model(tableaux, ranked.weights, framework=self.evaluation), ranked.warnings
        fields = {field: getattr(self, field) for field in Learner.model_fields} | classes
        fields |= {"data": tableaux, "predictions": False, "per_input": per_input}
        learned = decoded(learn.run(LearnRequest.checked(fields), Context(control)))
        model = Model(tableaux, learned.weights, self.temperature, framework=self.evaluation)
        return model, learned.warnings

    def _changed(self, fields: set[str]) -> set[str]:
        return {it for it in fields if getattr(self, it) != Trainer.model_fields[it].default}

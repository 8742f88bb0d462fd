"""Any learner behind one call, for analyses that set learners side by side."""

from typing import Literal

from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.frameworks import Framework, FrameworkName
from wugd.messages import decoded
from wugd.models import Model
from wugd.operations.base import Context
from wugd.operations.learn import Learner, LearnRequest, learn
from wugd.operations.rank import Algorithm, RankRequest, rank

_SHARED = {"framework", "seed", "per_input", "allow_negative", "temperature"}
_FOR_RANKING = {"algorithm", "most_frequent", "a_priori", "classes"}


class Trainer(Learner):
    """Batch MaxEnt, unless an `algorithm`, another framework or an online setting is given."""

    framework: FrameworkName = "maxent"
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

    def train(
        self, tableaux: Tableaux, per_input: bool, run: int, control: Control | None
    ) -> tuple[Model, list[str]]:
        """A ranking or online learner's model and warnings. Each `run` has its own stream."""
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
                    f"no grammar gives all the winners, so {self.algorithm} learns none; where "
                    "outputs vary, most_frequent takes one winner for each input"
                )
            framework = Framework(framework="hg" if self.algorithm == "hg" else "strata")
            return Model(tableaux, ranked.weights, framework=framework), ranked.warnings
        fields = {field: getattr(self, field) for field in Learner.model_fields} | classes
        fields |= {"data": tableaux, "first_run": run, "predictions": False, "per_input": per_input}
        learned = decoded(learn.run(LearnRequest.checked(fields), Context(control)))
        model = Model(tableaux, learned.weights, self.temperature, framework=self.evaluation)
        return model, learned.warnings

    def _changed(self, fields: set[str]) -> set[str]:
        return {it for it in fields if getattr(self, it) != Trainer.model_fields[it].default}

"""Saving, listing, showing, exporting and deleting models."""

from typing import TYPE_CHECKING, Annotated, Protocol

from wugd import examples
from wugd._core import VERSION, Tableaux
from wugd.errors import InvalidInput
from wugd.frameworks import FrameworkName
from wugd.grammar import Grammar
from wugd.messages import Message, Option, iso_8601, sent_as
from wugd.models import Model, ModelName, NamedModel, Reference, Training
from wugd.operations.base import Context, operation
from wugd.presentation import BaseResult, Facts, FileResult, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import grammar_picture, weight_table

if TYPE_CHECKING:
    from wugd.store import Summary


class _Savable(Protocol):
    saved: str | None
    warnings: list[str]


class Saving(Message):
    """For a learner's request."""

    save: Annotated[ModelName | None, Option(value="NAME")] = None
    """Save the model under this name, as its next version."""
    public: Annotated[bool | None, Option("--public/--private")] = None
    """Let anyone ask it for predictions, without a key. By default, as its last version did."""

    def training(
        self, settings: type[Message], data_hash: str, stopped: str, warnings: list[str]
    ) -> Training:
        """The record of this request, whose `settings` are the fields that shape its result."""
        return Training(
            data_hash=data_hash,
            settings=self.model_dump_json(include=set(settings.model_fields), exclude_none=True),
            stopped=stopped,
            warnings=warnings,
            wugd_version=VERSION,
        )

    def save_model(self, model: Model, result: _Savable, context: Context) -> None:
        """If that is asked for. The `result` then says so."""
        context.makers["model"] = lambda: model
        if self.save is None:
            return
        saved = context.store.models.save(self.save, model, self.public)
        result.saved = saved.label
        if saved.public and self.public is None:
            result.warnings.append(
                f"{saved.label} is public, because the version before it was: anyone can ask it "
                "for predictions, without a key. To prevent that, save with --private."
            )


class ModelSummary(BaseResult):
    name: str
    version: int | None = None
    """Absent for a bundled model."""
    created: str | None = None
    """In ISO 8601."""
    public: bool
    constraint_count: int
    has_grammar: bool
    """Whether it predicts new words."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name

    def summary(self) -> str:
        return f"Saved as {self.label} ({_access(self.public)})."


def _saved(summary: "Summary") -> ModelSummary:
    created = iso_8601(summary.created)
    return ModelSummary.checked(summary._asdict() | {"created": created})


def _summary(model: Model) -> ModelSummary:
    return ModelSummary(
        name=model.name,
        version=model.version,
        public=model.public,
        constraint_count=len(model.weights),
        has_grammar=isinstance(model.source, Grammar),
    )


class ListModelsRequest(Message):
    pass


class ListModelsResult(BaseResult):
    models: list[ModelSummary]

    def summary(self) -> str:
        return f"{cells.plural(self.models, 'model')}."

    def present(self) -> Parts:
        shown: Shown = {
            "Model": "_label",
            "Saved": lambda row: row["created"] or "bundled",
            "Access": ("public", _access),
            "Predicts": ("has_grammar", _reach),
            "Constraints": "constraint_count",
        }
        yield Table("Models", (vars(it) | {"_label": it.label} for it in self.models), shown)


@operation(
    ListModelsRequest,
    ListModelsResult,
    rpc="ModelService/ListModels",
    route="GET /v1/models",
    command="models list",
    returns="models",
    scope="predict",
    quick=True,
)
def list_models(request: ListModelsRequest, context: Context) -> ListModelsResult:
    """List the bundled models, and the newest version of each saved one."""
    grammars = map(examples.grammar, examples.NAMES)
    bundled = [context.model(g.name) for g in grammars if len(g.weights) == len(g.constraints)]
    newest = {summary.name: summary for summary in context.store.models.summaries()}
    return ListModelsResult(models=[*map(_summary, bundled), *map(_saved, newest.values())])


class ModelRequest(Message):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""


class ShowModelResult(ModelSummary):
    framework: FrameworkName
    weights: dict[str, float]
    noise: float
    temperature: float
    training: Training | None = None
    versions: list[int]
    """All that are saved under its name."""
    inputs: list[str] = []
    """Without a grammar, the first 1,000 of the inputs that it predicts."""

    def summary(self) -> str:
        return f"{self.label} has {cells.plural(self.weights, 'constraint')}, in {self.framework}."

    def present(self) -> Parts:
        training = self.training
        yield Facts(
            {
                "Model": self.label,
                "Saved": self.created,
                "Versions": self.versions,
                "Access": _access(self.public),
                "Predicts": _reach(self.has_grammar),
                "Framework": self.framework,
                "Noise": cells.exact(self.noise or None),
                "Temperature": cells.exact(self.temperature),
                "Data": training and training.data_hash,
                "Settings": training and training.settings,
                "Stopped": training and training.stopped,
            }
        )
        yield weight_table(self.weights, self.framework)

    def illustrate(self) -> Pictures:
        yield from grammar_picture(self.weights, self.framework, self.noise)


@operation(
    ModelRequest,
    ShowModelResult,
    rpc="ModelService/ShowModel",
    route="GET /v1/models/{name}",
    command="models show MODEL",
)
def show_model(request: ModelRequest, context: Context) -> ShowModelResult:
    """Give a model's weights, its versions and how it was fitted."""
    model = context.model(request.model)
    summaries = context.store.models.summaries(model.name) if model.version else []
    saved = {summary.version: _saved(summary) for summary in summaries}
    own = model.source
    return ShowModelResult(
        **saved.get(model.version or 0, _summary(model)).model_dump(),
        framework=model.framework.framework,
        weights=dict(model.weights),
        noise=model.framework.kind.noise,
        temperature=model.temperature,
        training=model.training,
        versions=list(saved),
        inputs=list(dict.fromkeys(own.inputs))[:1000] if isinstance(own, Tableaux) else [],
    )


class ExportModelResult(FileResult):
    text: str
    """The model file. This result can be sent as it is to save the model elsewhere."""

    def to_bytes(self) -> bytes:
        return self.text.encode()


@operation(
    ModelRequest,
    ExportModelResult,
    rpc="ModelService/ExportModel",
    route="GET /v1/models/{name}/export",
    command="models export MODEL",
    returns="text",
)
def export_model(request: ModelRequest, context: Context) -> ExportModelResult:
    """Give a model as one self-contained file."""
    return ExportModelResult(text=context.model(request.model).export())


class SaveModelRequest(Message):
    model: ModelName
    """The name to save it under."""
    text: Annotated[str | Model, sent_as(str, Model), Option(hidden=True)]
    """An exported model file, or a grammar file with weights."""
    public: Annotated[bool | None, Option("--public/--private")] = None
    """Let anyone ask it for predictions, without a key. By default, as its last version did."""


@operation(
    SaveModelRequest,
    ModelSummary,
    rpc="ModelService/SaveModel",
    route="PUT /v1/models/{name}",
    command="models import",
)
def save_model(request: SaveModelRequest, context: Context) -> ModelSummary:
    """Save a model as the next version of a name."""
    model = request.text if isinstance(request.text, Model) else Model.parse(request.text, "text")
    return _summary(context.store.models.save(request.model, model, request.public))


class DeleteModelRequest(Message):
    model: str
    """A saved name, for all its versions, or one version, as `L@2`."""


class DeleteModelResult(BaseResult):
    name: str
    versions: list[int]
    """Those that were deleted."""

    def summary(self) -> str:
        return f"Deleted {', '.join(f'{self.name}@{version}' for version in self.versions)}."


@operation(
    DeleteModelRequest,
    DeleteModelResult,
    rpc="ModelService/DeleteModel",
    route="DELETE /v1/models/{name}",
    command="models delete MODEL",
)
def delete_model(request: DeleteModelRequest, context: Context) -> DeleteModelResult:
    """Delete a saved model, or one version of it."""
    reference = Reference.parse(request.model)
    if reference.name in examples.NAMES:
        raise InvalidInput(f"'{reference.name}' is bundled, and cannot be deleted")
    return DeleteModelResult(name=reference.name, versions=context.store.models.delete(reference))


def _access(is_public: bool) -> str:
    return "public" if is_public else "private"


def _reach(has_grammar: bool) -> str:
    return "any word" if has_grammar else "tableaux"

"""`wugd models …`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.grammars.models import ListModelsResult, ModelSummary, ShowModelResult

app = typer.Typer(help="List, show, import, export and delete models.", no_args_is_help=True)


@app.command("list")
def list_models(as_json: options.Json = False) -> None:
    """List the bundled models, and the newest version of each saved one."""
    from wugd.operations.grammars.models import list_models

    run_and_print(list_models, _show_list, as_json)


def _show_list(result: "ListModelsResult") -> str:
    rows = (
        [_label(m), m.created or "bundled", _access(m), _scope(m), str(m.constraint_count)]
        for m in result.models
    )
    return tables.table(
        ["Model", "Saved", "Access", "Predicts", "Constraints"], rows, text_columns=4
    )


def _label(model: "ModelSummary") -> str:
    return f"{model.name}@{model.version}" if model.version else model.name


def _access(model: "ModelSummary") -> str:
    return "public" if model.public else "private"


def _scope(model: "ModelSummary") -> str:
    return "any word" if model.has_grammar else "tableaux"


@app.command()
def show(model: options.ModelName, as_json: options.Json = False) -> None:
    """Show a model's weights, its versions and how it was fitted."""
    from wugd.operations.grammars.models import show_model

    run_and_print(show_model, _show_model, as_json, model=model)


def _show_model(model: "ShowModelResult") -> str:
    facts = {
        "Model": _label(model),
        "Saved": model.created,
        "Versions": ", ".join(map(str, model.versions)) or None,
        "Access": _access(model),
        "Predicts": _scope(model),
        "Framework": model.framework,
        "Noise": model.noise or None,
        "Temperature": model.temperature,
    }
    if training := model.training:
        facts |= {
            "Data": training.data_hash,
            "Settings": training.settings,
            "Stopped": training.stopped,
        }
    return f"{tables.facts(facts)}\n\n{tables.weights(model.weights)}"


@app.command("import")
def import_model(
    model: options.ModelName,
    name: Annotated[
        str | None, typer.Argument(help="The name to save it under; by default, the file's.")
    ] = None,
    public: options.Public = None,
    as_json: options.Json = False,
) -> None:
    """Save an exported model, a grammar file with weights, or a copy of another model."""
    from wugd.library.models import load_model
    from wugd.operations.grammars.models import save_model

    run_and_print(
        save_model,
        lambda saved: f"Saved as {_label(saved)} ({_access(saved)}).",
        as_json,
        model=name or Path(model).stem.partition("@")[0],
        text=load_model(model),
        public=public,
    )


@app.command()
def export(
    model: options.ModelName,
    file: Annotated[
        Path | None, typer.Argument(help="A new file; by default, standard output.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same as FILE.")
    ] = None,
) -> None:
    """Write a model as one self-contained JSON file."""
    from wugd.library.models import export_model

    if file and output:
        raise InvalidInput("give one file to write")
    content = export_model(model).encode()
    if (file := file or output) is None:
        sys.stdout.buffer.write(content)
        return
    try:
        with file.open("xb") as out:
            out.write(content)
    except FileExistsError:
        raise InvalidInput(f"{file}: it exists; an export never replaces a file") from None
    except OSError as error:
        raise InvalidInput(f"{file}: {error.strerror}") from None


@app.command()
def delete(
    model: Annotated[str, typer.Argument(help="NAME for all its versions, or NAME@2 for one.")],
    as_json: options.Json = False,
) -> None:
    """Delete a saved model, or one version of it."""
    from wugd.operations.grammars.models import delete_model

    run_and_print(
        delete_model,
        lambda gone: f"Deleted {', '.join(f'{gone.name}@{version}' for version in gone.versions)}.",
        as_json,
        model=model,
    )

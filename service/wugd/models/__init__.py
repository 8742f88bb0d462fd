"""Models: weights, with the grammar or the tableaux that they weigh."""

from wugd.models.file import ModelFile, Training
from wugd.models.model import Model, NamedModel
from wugd.models.names import ModelName, Reference

__all__ = ["Model", "ModelFile", "ModelName", "NamedModel", "Reference", "Training"]

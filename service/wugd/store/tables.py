"""The schema as it is now. A change here needs a migration; a test holds the two together."""

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, MetaData, String, Table, Text

REVISION = "0001"

metadata = MetaData()

# It outlives a deleted model, so that `L@2` can never come to mean another one.
model_names = Table(
    "model_names",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("last_version", Integer, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("name", String(64), ForeignKey("model_names.name"), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("created", DateTime(timezone=True), nullable=False),
    Column("public", Boolean, nullable=False),
    Column("constraint_count", Integer, nullable=False),
    Column("has_grammar", Boolean, nullable=False),
    Column("file", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("digest", String(64), nullable=False, unique=True),
    Column("created", DateTime(timezone=True), nullable=False),
)

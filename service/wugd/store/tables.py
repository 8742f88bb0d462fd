"""The schema as it is now. A change here needs a migration; a test holds the two together."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0007"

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
    Column("scope", String(16), nullable=False, server_default="admin"),
)

# The workbench's. `key` is a key's digest, so that a new key of the same name inherits none.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("key", String(64), nullable=False),
    Column("is_link", Boolean, nullable=False),
    Column("expires", DateTime(timezone=True), nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("job", String(32), primary_key=True),
    Column("operation", String(64), nullable=False),
    Column("key_digest", String(64), unique=True),
    Column("request_digest", String(64)),
    Column("budget", BigInteger, nullable=False),
    Column("handed_over", Boolean, nullable=False, index=True),
    Column("state", String(16), nullable=False),
    Column("stage", Text),
    Column("done", BigInteger, nullable=False),
    Column("total", BigInteger),
    Column("saved", Text),
    Column("error", Text),
    Column("created", DateTime(timezone=True), nullable=False, index=True),
    Column("finished", DateTime(timezone=True), index=True),
    Column("description", Text),
    Column("shortfall", Text),
)

# A job's request, parts and result, apart from the row that each report of progress rewrites.
job_texts = Table(
    "job_texts",
    metadata,
    Column("job", String(32), ForeignKey("jobs.job"), primary_key=True),
    Column("slot", Integer, primary_key=True),
    Column("text", Text, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("worker", String(32), primary_key=True),
    Column("beats", BigInteger, nullable=False),
)

# Its id is never used again, so a process may keep what it has loaded under one.
experiments = Table(
    "experiments",
    metadata,
    Column("experiment", String(32), primary_key=True),
    Column("name", String(64), nullable=False, unique=True),
    Column("digest", String(64), nullable=False),
    Column("model", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("created", DateTime(timezone=True), nullable=False),
    Column("open", Boolean, nullable=False),
    Column("origins", JSON, nullable=False),
    Column("arrivals", Integer, nullable=False),
)

# The experiment file itself, and its own copies of its model, lexicon and recordings.
experiment_files = Table(
    "experiment_files",
    metadata,
    Column("experiment", String(32), ForeignKey("experiments.experiment"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("audio", String(64), index=True),
    Column("content", LargeBinary, nullable=False),
)

participants = Table(
    "participants",
    metadata,
    Column("participant", String(16), primary_key=True),
    Column("digest", String(64), nullable=False),
    Column("experiment", String(32), ForeignKey("experiments.experiment"), nullable=False),
    Column("arrival", Integer, nullable=False),
    Column("share", Integer),
    Column("screening", JSON, nullable=False),
    Column("recruiter_id", Text),
    Column("total", Integer, nullable=False),
    Column("answered", Integer, nullable=False),
    Column("misses", Integer, nullable=False),
    Column("joined", DateTime(timezone=True), nullable=False),
    Column("active", DateTime(timezone=True), nullable=False),
    Column("checks", Integer, nullable=False, server_default="0"),
    UniqueConstraint("experiment", "arrival"),
    Index("ix_participants_recruiter", "experiment", "recruiter_id"),
)

trials = Table(
    "trials",
    metadata,
    Column("participant", String(16), ForeignKey("participants.participant"), primary_key=True),
    Column("trial", Integer, primary_key=True),
    Column("plan", Text, nullable=False),
    Column("response", Text),
    Column("received", DateTime(timezone=True)),
)

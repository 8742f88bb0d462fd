"""Experiments, their participants and their trials."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "experiments",
        sa.Column("experiment", sa.String(32), primary_key=True),
        sa.Column("name", sa.String(64), nullable=False, unique=True),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False),
        sa.Column("open", sa.Boolean, nullable=False),
        sa.Column("origins", sa.JSON, nullable=False),
        sa.Column("arrivals", sa.Integer, nullable=False),
    )
    op.create_table(
        "experiment_files",
        sa.Column(
            "experiment", sa.String(32), sa.ForeignKey("experiments.experiment"), primary_key=True
        ),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("audio", sa.String(64), index=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "participants",
        sa.Column("participant", sa.String(16), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column(
            "experiment", sa.String(32), sa.ForeignKey("experiments.experiment"), nullable=False
        ),
        sa.Column("arrival", sa.Integer, nullable=False),
        sa.Column("share", sa.Integer),
        sa.Column("screening", sa.JSON, nullable=False),
        sa.Column("recruiter_id", sa.Text),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("answered", sa.Integer, nullable=False),
        sa.Column("misses", sa.Integer, nullable=False),
        sa.Column("joined", sa.DateTime(timezone=True), nullable=False),
        sa.Column("active", sa.DateTime(timezone=True), nullable=False),
        sa.UniqueConstraint("experiment", "arrival"),
    )
    op.create_table(
        "trials",
        sa.Column(
            "participant",
            sa.String(16),
            sa.ForeignKey("participants.participant"),
            primary_key=True,
        ),
        sa.Column("trial", sa.Integer, primary_key=True),
        sa.Column("plan", sa.Text, nullable=False),
        sa.Column("response", sa.Text),
        sa.Column("received", sa.DateTime(timezone=True)),
    )

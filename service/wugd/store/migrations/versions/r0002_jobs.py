"""Jobs, their parts and their workers."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("job", sa.String(32), primary_key=True),
        sa.Column("operation", sa.String(64), nullable=False),
        sa.Column("key_digest", sa.String(64), unique=True),
        sa.Column("request_digest", sa.String(64)),
        sa.Column("budget", sa.BigInteger, nullable=False),
        sa.Column("handed_over", sa.Boolean, nullable=False, index=True),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("stage", sa.Text),
        sa.Column("done", sa.BigInteger, nullable=False),
        sa.Column("total", sa.BigInteger),
        sa.Column("saved", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False, index=True),
        sa.Column("finished", sa.DateTime(timezone=True), index=True),
    )
    op.create_table(
        "job_texts",
        sa.Column("job", sa.String(32), sa.ForeignKey("jobs.job"), primary_key=True),
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("worker", sa.String(32), primary_key=True),
        sa.Column("beats", sa.BigInteger, nullable=False),
    )

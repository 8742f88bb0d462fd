"""What a job was asked, and how its result fell short, so that a list of jobs can say both."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("description", sa.Text))
    op.add_column("jobs", sa.Column("shortfall", sa.Text))

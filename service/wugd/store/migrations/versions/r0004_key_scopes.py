"""Keys get a scope. Those from before could do everything, and still can."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("keys", sa.Column("scope", sa.String(16), nullable=False, server_default="admin"))

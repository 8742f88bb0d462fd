"""Finding a participant by their recruiter's id, and counting the checks that each has answered."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # It is not unique, since an id may already have several records.
    op.create_index("ix_participants_recruiter", "participants", ["experiment", "recruiter_id"])
    op.add_column(
        "participants", sa.Column("checks", sa.Integer, nullable=False, server_default="0")
    )
    count = """
        UPDATE participants SET checks = (
            SELECT count(*) FROM trials
            WHERE trials.participant = participants.participant
            AND response IS NOT NULL AND plan LIKE :start
        )
    """
    op.execute(sa.text(count).bindparams(start='{"kind":"check"%'))

"""How to read a file, where the file itself does not show it."""

from typing import Annotated, Literal

from pydantic import Field

from wugd.messages import Message, Option


class ReadingOptions(Message):
    sheet: Annotated[str | None, Option(value="NAME")] = Field(None, max_length=255)
    """A workbook's sheet, if several hold tables."""
    range: Annotated[str | None, Option(value="CELLS")] = Field(None, max_length=255)
    """The cells to read, header included, such as B4:I48."""
    columns: Annotated[dict[str, str], Option("--column", "ROLE=HEADING")] = Field(
        {}, max_length=100
    )
    """Which column has a role, by its heading or its number. Roles include input, output,
    frequency, choice, participant and rating. An empty heading means no column."""
    encoding: Annotated[str | None, Option(value="NAME")] = Field(None, max_length=255)
    """The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252."""
    decimal: Literal["point", "comma"] | None = None
    """What stands before decimals, where no number shows whether 1,234 is above a thousand."""

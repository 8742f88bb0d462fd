"""What every operation's result can do."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from wugd.errors import InvalidInput
from wugd.messages import ColumnUse, Message, listing
from wugd.plots import Picture
from wugd.presentation import cells
from wugd.presentation.parts import Origin, Parts, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Pictures: TypeAlias = Iterator[Picture]


class BaseResult(Message):
    # A result defines the first three methods. The rest render them.

    def summary(self) -> str:
        """What was found, in a sentence or two."""
        raise NotImplementedError

    def present(self) -> Parts:
        """Its tables and facts, in the order in which to read them."""
        yield from ()

    def illustrate(self) -> Pictures:
        yield from ()

    def find_shortfall(self) -> str | None:
        """In two or three words, if it did not find what it looked for."""
        return "not converged" if vars(self).get("converged") is False else None

    def as_asked(self, added: Mapping[str, Any]) -> Self:
        """Without what these fields of its request added, only for the sake of its pictures."""
        return self.model_copy(update=dict.fromkeys(added))

    def parts(self) -> Parts:
        """All that people are shown, but the summary and the pictures."""
        for part in self.present():
            if not isinstance(part, Table) or part.shown:
                yield part

    def all_pictures(self) -> list[Picture]:
        try:
            return list(self.illustrate())
        except (LookupError, ValueError) as error:
            # A result that a caller sends back may have been cut or altered.
            raise InvalidInput(f"this result cannot be drawn: {error!s:.300}") from None

    def tables(self) -> list[Table]:
        """The main one comes first."""
        found = [part for part in self.present() if isinstance(part, Table)]
        return sorted(found, key=lambda table: not table.is_main)

    def table(self, title: str | None = None) -> Table:
        """The main table, or the one with this title."""
        tables = self.tables()
        if not tables:
            raise InvalidInput("this result holds no table; write it as JSON")
        for table in tables:
            if title is None or table.title.casefold() == title.casefold():
                return table
        titles = listing([table.title for table in tables])
        raise InvalidInput(f"this result has no table '{title:.80}'; it has {titles}")

    def to_frame(
        self, library: Literal["pandas", "polars"] = "pandas", *, table: str | None = None
    ) -> Any:
        """The main table, or the one with this title, as a data frame."""
        from wugd.formats.frames import make_frame

        return make_frame(self.table(table).data(), library)

    def plot(self, *, width: float | None = None, height: float | None = None) -> "Figure":
        """Its pictures, as the panels of a Matplotlib figure. The sizes are in inches."""
        from wugd.plots import drawing

        if not (pictures := self.all_pictures()):
            raise InvalidInput("this result has no picture")
        return drawing.figure(pictures, width, height)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    def __str__(self) -> str:
        from wugd.presentation import terminal

        return terminal.render(self, most_rows=_NOTEBOOK_ROWS)

    def _repr_html_(self) -> str:
        from wugd.presentation import report

        return report.fragment(report.contents(self, most_rows=_NOTEBOOK_ROWS))


class Analysis(BaseResult):
    # A result that was found from data. `@operation` fills in these fields.

    data: str | None = None
    """The name of the data, without its folder."""
    settings: dict[str, str] = {}
    """Those that were not left at their defaults, as text."""
    columns: list[ColumnUse] = []
    """Which column of each table served as what."""
    notes: list[str] = []
    """What was assumed or left out in reading the data."""

    def __eq__(self, other: object) -> bool:
        """The same findings are equal, whatever their files were called."""
        unsaid = dict.fromkeys(Analysis.model_fields)
        return isinstance(other, type(self)) and dict(self) | unsaid == dict(other) | unsaid

    def parts(self) -> Parts:
        yield from super().parts()
        yield Origin({"Data": self.data, "Settings": cells.settings(self.settings)})


class FileResult(BaseResult):
    # A result that is a file, which a command prints or writes as it is.

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    def summary(self) -> str:
        return f"A file of {len(self.to_bytes()):,} bytes."


_NOTEBOOK_ROWS = 60

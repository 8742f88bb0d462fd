"""Turn the workbook on standard input into tab-separated text, one JSON string per sheet.

This runs as a process of its own, with a cap on its memory: a few bytes of workbook can ask for
billions of cells, and the library that reads them aborts when it cannot have the room.
"""

import io
import json
import re
import sys
import zipfile

MAX_UNPACKED_BYTES = 150_000_000
MAX_CELLS = 5_000_000
MAX_MEMORY = 900_000_000
UNREADABLE, TOO_LARGE = 2, 3

# A program that writes formulas may leave their values to the spreadsheet. They are not blanks.
_UNCALCULATED = re.compile(
    rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_AS_TEXT = rb'<c \1 t="inlineStr"><is><t>a formula that was never calculated</t></is></c>'


def sheets(content: bytes) -> dict[str, str]:
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

    def text(cell: object) -> str:
        if isinstance(cell, float | int):
            number = repr(float(cell)).removesuffix(".0")
            # Unlike 1.234, 1.2340 cannot be read as thousands. A label seldom has three decimals.
            return number + "0" if number[-4:-3] == "." and 1 <= abs(cell) < 1000 else number
        label = cell.value if isinstance(cell, CellError) else str(cell)
        label = " ".join(label.replace("\t", " ").splitlines())
        return '"{}"'.format(label.replace('"', '""')) if '"' in label else label

    book = CalamineWorkbook.from_filelike(_unzipped(content))
    found, cells, size = {}, 0, 0
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        if cells > MAX_CELLS:
            raise MemoryError
        lines = []
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
            lines.append("\t".join(["" if cell == "" else text(cell) for cell in row]))
            size += len(lines[-1])
            if size > MAX_UNPACKED_BYTES:
                raise MemoryError
        found[about.name] = "\n".join(lines)
    return found


def _unzipped(content: bytes) -> io.BytesIO:
    """An archive without its compression. zipfile holds each member to its declared size."""
    if not content.startswith(b"PK"):
        return io.BytesIO(content)
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(plain, "w") as unpacked:
        if sum(member.file_size for member in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise MemoryError
        for member in packed.infolist():
            with packed.open(member) as file:
                data = file.read(member.file_size)
            if b"</f>" in data:
                data = _UNCALCULATED.sub(_AS_TEXT, data)
            unpacked.writestr(member.filename, data)
    plain.seek(0)
    return plain


def main() -> int:
    if sys.platform == "linux":
        import resource

        allowed, _ = resource.getrlimit(resource.RLIMIT_AS)
        cap = MAX_MEMORY if allowed == resource.RLIM_INFINITY else min(allowed, MAX_MEMORY)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sys.stdout.write(json.dumps(sheets(sys.stdin.buffer.read())))
    except MemoryError:
        return TOO_LARGE
    except BaseException as error:  # A panic in the library is not an Exception.
        sys.stdout.write(json.dumps(str(error)[:200]))
        return TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())

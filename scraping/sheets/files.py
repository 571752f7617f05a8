"""Loading a file, and the limits on its size."""

from pathlib import Path

from matching.errors import BadInput

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_500_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 60_000_000


def read_file(path: str | Path) -> bytes:
    try:
        check_size(Path(path).stat().st_size, str(path))
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)  # A pipe has no size until it is read.
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    check_size(len(data), str(path))
    return data


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def check_size(size: int, name: str = "The file") -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{name} is over the limit of {MAX_BYTES // 10**6:,} MB. Split it into smaller files.")


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise BadInput(
            f"The table is over the limit of {MAX_ROWS:,} rows. Split it, or delete stray cells far from the table."
        )


def check_shape(rows: int, columns: int) -> None:
    check_rows(rows)
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise BadInput(
            f"The table spans {rows:,} rows and {columns:,} columns, over the limit of {MAX_COLUMNS:,} columns or "
            f"{MAX_CELLS:,} cells. Split it, or delete stray cells far from the table."
        )

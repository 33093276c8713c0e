"""A file's rows as the temporary table `file`, with no value converted and no row lost unsaid."""

import glob
import gzip
import re
import shutil
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from os import SEEK_END
from pathlib import Path

import duckdb

from dbt_confidence.cli.files import grid, workbook
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse, literal, quote

DELIMITERS = "\t;,|"
LONGEST_ROW = 2_000_000
SPARE_CELLS = 100
"""A row may have more cells than any line has, since cells may hold line breaks."""

LAST_ROW = "\x02end"
WHOLE_LINE = "whole_line"
"""A column that a JSON file has if it is asked for."""


@dataclass(frozen=True)
class Format:
    encoding: str = "utf-8"
    decimal: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] | None = None
    sheet: str | None = None

    @property
    def missing_words(self) -> tuple[str, ...]:
        return ("NA", "N/A", "#N/A", "NaN", "null") if self.missing is None else self.missing


@dataclass
class Contents:
    columns: dict[str, str]
    """The file's name for each column of the table `file`."""

    left_out: list[str] = field(default_factory=list)
    """The rows that are no data, in words."""

    stores_numbers: bool = False
    """Some fractions were stored as numbers, not typed as text, so they have a decimal point."""


def read_file(warehouse: Warehouse, path: Path, format: Format, header: grid.Header) -> Contents:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    if suffix in {".xls", ".xlsb", ".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst"}:
        raise Refusal(f"{path} is not CSV, .xlsx, Parquet or JSON Lines. Save or unpack it as one.")
    try:
        if suffix in {".parquet", ".pq"}:
            return _read_parquet(warehouse, path)
        if suffix in workbook.SUFFIXES:
            stores_numbers = workbook.read_grid(warehouse, path, header, format.sheet)
            return Contents(*grid.make_table(warehouse, header), stores_numbers)
        with tempfile.TemporaryDirectory(dir=warehouse.folder) as folder:
            text = _as_utf8(path, format.encoding, Path(folder))
            if suffix in {".jsonl", ".ndjson", ".json"}:
                return _read_json(warehouse, text, WHOLE_LINE in header.needs)
            return _read_csv(warehouse, text, header)
    except (Refusal, duckdb.Error, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = re.split(r"\n\s*(?:Possible|Try |LINE )", str(error))[0]
        cause = re.sub(r' in file ".*?"', "", cause)  # It is a copy, and gone by now.
        raise Refusal(f"{path} cannot be read. {' '.join(cause.split())[:600]}") from None


def _as_utf8(path: Path, encoding: str, folder: Path) -> Path:
    """A copy in UTF-8, with one kind of line ending and no byte-order mark."""
    copy, is_packed = folder / "text", path.suffix.lower() == ".gz"
    try:
        with (
            (gzip.open if is_packed else open)(path, "rt", encoding=encoding) as text,
            copy.open("w", encoding="utf-8", newline="\n") as out,
        ):
            out.write(text.read(1).lstrip("\ufeff"))
            shutil.copyfileobj(text, out)
    except LookupError:
        raise Refusal(f"There is no encoding `{encoding}`.") from None
    except UnicodeError:
        raise Refusal(
            f"It is not {encoding} text. Save it as UTF-8, or name its encoding: "
            "--encoding cp1252 for Windows, or --encoding utf-16 for Excel's Unicode text."
        ) from None
    return copy


def _read_parquet(warehouse: Warehouse, path: Path) -> Contents:
    reader = f"read_parquet({_pattern(path)}, hive_partitioning = false)"
    columns = {f"c{n}": name for n, name in enumerate(warehouse.types(reader))}
    values = ", ".join(f"{quote(name)} as {slot}" for slot, name in columns.items())
    warehouse.execute(f"create or replace temp table file as select {values} from {reader}")
    return Contents(columns)


def _read_json(warehouse: Warehouse, path: Path, with_lines: bool) -> Contents:
    """Keys that differ only as headers may, such as `Note` and `note`, are one column, unless
    an object has both.
    """
    objects = f"read_json_objects({_pattern(path)}, maximum_object_size = {16 * LONGEST_ROW})"
    warehouse.execute(f"create or replace temp table objects as from {objects}")
    others = "select left(json::text, 80) from objects where json_type(json) <> 'OBJECT' limit 1"
    for value in warehouse.values(others):
        raise Refusal(f"Each row must be a JSON object, but one is: {value}")
    spellings: dict[tuple[str, int], list[str]] = {}
    for keys in warehouse.values("select distinct json_keys(json) from objects order by 1"):
        seen: Counter[str] = Counter()
        for key in keys:
            name = grid.column_key(key)
            spellings.setdefault((name, seen[name]), []).append(key)
            seen[name] += 1
    if not spellings:
        raise Refusal("It holds no JSON object.")

    def cell(keys: list[str]) -> str:
        return f"coalesce({', '.join(f'cells[{literal(key)}]' for key in dict.fromkeys(keys))})"

    values = ", ".join(f"{cell(keys)} as c{n}" for n, keys in enumerate(spellings.values()))
    values += ", json::text as line" if with_lines else ""
    warehouse.execute(f"""
        create or replace temp table file as select {values}
        from (select json, json::map(text, text) as cells from objects where json_keys(json) <> [])
    """)
    fractions = "from objects where list_contains(json_type(json, '$.*'), 'DOUBLE') limit 1"
    stores_numbers = bool(warehouse.rows(fractions))
    warehouse.execute("drop table objects")
    columns = {f"c{n}": keys[0] for n, keys in enumerate(spellings.values())}
    columns |= {"line": WHOLE_LINE} if with_lines else {}
    return Contents(columns, stores_numbers=stores_numbers)


def _read_csv(warehouse: Warehouse, path: Path, header: grid.Header) -> Contents:
    """DuckDB splits the rows, but does not sniff: that drops rows which look like titles or
    comments, and takes decimal commas for delimiters. The right delimiter yields the header.
    """
    with path.open("r+", encoding="utf-8", newline="\n") as text:
        start = "".join(islice(text, grid.HEADER_ROWS))
        # DuckDB passes over all that follows an unclosed quote. Then this row will be missing.
        text.seek(0, SEEK_END)
        text.write(f"\n{LAST_ROW}\n")

    def reader(delimiter: str, width: int, is_trial: bool) -> str:
        columns = ", ".join(f"c{n}: 'text'" for n in range(width))
        # With a `nullstr` that no cell holds, null is a cell that the row does not have.
        return f"""read_csv(
            {_pattern(path)}, auto_detect = false, header = false, columns = {{{columns}}},
            delim = {literal(delimiter)}, quote = '"', escape = '"', ignore_errors = {is_trial},
            null_padding = true, nullstr = chr(1), parallel = false, max_line_size = {LONGEST_ROW}
        )"""

    def top_rows(delimiter: str) -> list[grid.Cells]:
        width = SPARE_CELLS + max(line.count(delimiter) for line in start.split("\n"))
        rows = f"select list_value(*columns(*)) from {reader(delimiter, width, True)}"
        return [
            [cell for cell in row if cell not in (None, LAST_ROW)]
            for row in warehouse.values(f"{rows} limit {grid.HEADER_ROWS}")
        ]

    tops = {mark: top_rows(mark) for mark in DELIMITERS if mark in start + DELIMITERS[0]}
    delimiter = max(tops, key=lambda mark: max(map(header.fit, tops[mark]), default=(0, False)))
    header.find(tops[delimiter])
    rows = reader(delimiter, 1 + max(map(len, tops[delimiter])), False)
    warehouse.execute(f"create or replace temp table grid as from {rows}")
    if not warehouse.values(f"delete from grid where c0 = {literal(LAST_ROW)} returning 1"):
        [count] = warehouse.values("select count(*) from grid")
        raise Refusal(f"A quote near row {count} is never closed.")
    return Contents(*grid.make_table(warehouse, header))


def _pattern(path: Path) -> str:
    return literal(glob.escape(str(path.resolve())))

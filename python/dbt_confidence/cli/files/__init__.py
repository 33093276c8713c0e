"""Loads a file as people save it into a table of an input's columns. It guesses at no value."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from dbt_confidence.cli.files import dates, numbers
from dbt_confidence.cli.files.columns import Holds
from dbt_confidence.cli.files.grid import Header, column_key
from dbt_confidence.cli.files.reading import Contents, Format, read_file
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse, literal, quote

LABELS = ("answer", "outcome", "predicted_outcome")
"""Whether `NA` is missing in these columns depends on the options, so `labels` settles it."""

SPACES, UNSEEN = "\xa0\u202f", "\ufeff\u200b"
WIDE_DIGITS = "".join(chr(0xFF10 + digit) for digit in range(10))


@dataclass(frozen=True)
class Column:
    name: str
    in_file: str
    holds: Holds
    is_required: bool


@dataclass(frozen=True)
class Source:
    file: Path
    format: Format
    header_has: list[str]
    """Names of which the header has at least one."""

    columns: list[Column]
    """Of those with one name, the last that the file has is taken."""


@dataclass(frozen=True)
class Loaded:
    contents: Contents
    slots: dict[str, str]
    """For each column of the table, the column of `file` that it came from."""


def load(warehouse: Warehouse, source: Source, table: str) -> Loaded:
    """The table also has `_row`: each row's place, from 1, among the rows of the temporary table
    `file`, which keeps all the file's columns until the next load.
    """
    header = Header(source.header_has, [column.in_file for column in source.columns])
    contents = read_file(warehouse, source.file, source.format, header)
    found, types = _find_columns(source, contents.columns), warehouse.types("file")
    columns = {f"v{n}": pair for n, pair in enumerate(found)}

    def holding(holds: Holds) -> dict[str, str]:
        return {
            name: contents.columns[slot].strip()
            for name, (slot, column) in columns.items()
            if column.holds is holds and types[slot] == "VARCHAR"
        }

    _make_cells(warehouse, columns, types, source.format.missing_words)
    try:
        read = numbers.readers(
            warehouse,
            holding(Holds.NUMBER),
            holding(Holds.FEATURE),
            source.format.decimal,
            contents.stores_numbers,
        )
        for name, in_file in holding(Holds.TIME).items():
            read[name] = dates.reader(warehouse, name, in_file, source.format.date_format)
    except Refusal as error:
        raise Refusal(f"{source.file}: {error}") from None
    values = (f"{read.get(name, name)} as {quote(x.name)}" for name, (_, x) in columns.items())
    warehouse.execute(
        f"create or replace table {table} as select _row, {', '.join(values)} from cells"
    )
    warehouse.execute("drop table cells")
    return Loaded(contents, {column.name: slot for slot, column in found})


def plain_text(text: object) -> str:
    """An option's name as it will be spelt among the outcomes, after `_tidy`."""
    return unicodedata.normalize("NFC", str(text).translate(str.maketrans(SPACES, "  ", UNSEEN)))


def _make_cells(
    warehouse: Warehouse,
    columns: dict[str, tuple[str, Column]],
    types: dict[str, str],
    missing: tuple[str, ...],
) -> None:
    """Columns that are tidied alike go through one list. DuckDB takes a time to plan long
    expressions that grows with the square of their number.
    """
    values, alike = [], defaultdict(list)
    for name, (slot, column) in columns.items():
        if types[slot] == "VARCHAR":
            words = () if column.holds is Holds.NAME or column.name in LABELS else missing
            alike[column.holds is Holds.TIME, words].append((name, slot))
        else:
            values.append(f"{slot} as {name}")
    lists = ["*", "rowid + 1 as _row"]
    for n, ((is_time, words), members) in enumerate(alike.items()):
        blanks = ", ".join(literal(word.lower()) for word in ["", *words])
        lists.append(f"""list_transform(
            list_transform([{", ".join(slot for _, slot in members)}], lambda x: {_tidy(is_time)}),
            lambda x: case when not list_contains([{blanks}], lower(x)) then x end
        ) as list_{n}""")
        values += [f"list_{n}[{at}] as {name}" for at, (name, _) in enumerate(members, start=1)]
    warehouse.execute(f"""
        create or replace temp table cells as
        select _row, {", ".join(values)} from (select {", ".join(lists)} from file)
    """)


def _tidy(is_time: bool) -> str:
    """`x` without the differences that nobody can see, or that only the keyboard made."""
    plain = f"nfc_normalize(trim(translate(x, '{SPACES}{UNSEEN}', '  '), ' \t\r\n\u3000'))"
    wide, narrow = WIDE_DIGITS, "0123456789"
    if is_time:
        wide, narrow = wide + "\uff0d\uff0f\uff1a\u3000", narrow + "-/: "
    return rf"""case
        when not regexp_matches(x, '^\s|\s$|[^[:ascii:]]') then x
        when {is_time} or not regexp_matches(x, '\pL') then translate({plain}, '{wide}', '{narrow}')
        else {plain}
    end"""


def _find_columns(source: Source, header: dict[str, str]) -> list[tuple[str, Column]]:
    """The source's columns that the file has, each with its column of `file`."""
    slots = defaultdict(list)
    for slot, name in header.items():
        slots[column_key(name)].append(slot)
    chosen = {}
    for column in source.columns:
        wanted = column.in_file
        found = slots.get(column_key(wanted), [])
        if len(found) > 1:
            raise Refusal(f"{source.file} has {len(found)} columns called `{wanted}`. Rename one.")
        if found:
            chosen[column.name.lower()] = found[0], column
        elif column.is_required:
            listed = ", ".join(name.strip() for name in header.values())[:2000]
            raise Refusal(f"{source.file} has no column `{wanted}`. Its columns are: {listed}.")
    if not set(map(column_key, source.header_has)) & slots.keys():
        raise Refusal(f"{source.file} has no column `{source.header_has[0]}`.")
    return list(chosen.values())

"""The two outboxes as files."""

import csv
import shutil
from pathlib import Path

from dbt_confidence.cli.folder import publishing
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse, literal, quote
from dbt_confidence.words import count, printable

TABLES = {
    "review_queue": ("confidence_review_queue", "order by priority"),
    "actions": ("confidence_actions", ""),
}
FORMULA = r"""(^|[;\t\r\n])([ "]*[-=+@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}])"""
"""The start of a formula, where a cell starts in any locale: not all split rows at commas."""


def export(warehouse: Warehouse, folder: Path, format: str) -> None:
    [behind] = warehouse.values("select tables_behind from confidence_run")
    if len({table in behind for table, _ in TABLES.values()}) > 1:
        raise Refusal("The queue and the actions come from different runs. Finish a `dbt run`.")
    with publishing(folder, *(f"{name}.{format}" for name in TABLES)) as scratch:
        for name, (table, order) in TABLES.items():
            path = scratch / f"{name}.{format}"
            if format == "csv":
                _write_csv(warehouse, table, order, path)
            else:
                warehouse.execute(
                    f"copy (from {table} {order}) to {literal(path)} (format parquet)"
                )
    for name, (table, _) in TABLES.items():
        [rows] = warehouse.values(f"select count(*) from {table}")
        print(printable(f"Wrote {count(rows, 'row')} to {folder / name}.{format}"))


def _write_csv(warehouse: Warehouse, table: str, order: str, path: Path) -> None:
    """With a byte-order mark, without which Excel does not take the file for UTF-8."""
    types, body = warehouse.types(table), path.with_suffix(".rows")
    cells = ", ".join(map(_cell, types, types.values(), strict=True))
    warehouse.execute(
        f"copy (select {cells} from {table} {order}) to {literal(body)} (format csv, header false)"
    )
    names = warehouse.values(
        f"select {_as_text('name')} from unnest(?) as names(name)", list(types)
    )
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(names)
    with path.open("ab") as file, body.open("rb") as rows:
        shutil.copyfileobj(rows, file)


def _cell(name: str, type: str) -> str:
    value = quote(name)
    if type.endswith("]"):
        return _as_text(f"array_to_string({value}, ', ')")
    is_plain = type.startswith(("BOOL", "DATE", "TIME", "DEC", "DOUBLE", "FLOAT", "BIGINT", "INT"))
    return value if is_plain else _as_text(f"{value}::text")


def _as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows, as OWASP advises."""
    escaped = rf"regexp_replace({text}, '{FORMULA}', '\1''\2', 'g')"
    return rf"""case
        when regexp_full_match({text}, '-\d+(\.\d+)?') then {text}
        when regexp_matches({text}, '^[\t\r\n]') then '''' || {escaped}
        else {escaped}
    end"""

"""Finds the table in a grid of cells, as a CSV file or a sheet has them.

The temporary table `grid` has the text columns c0, c1 and so on. A blank cell is '', and a cell
that its row does not have is null.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse
from dbt_confidence.words import count

HEADER_ROWS = 50
TOTALS = re.compile(
    r"((grand|overall) )?(totals?|sum|summe|gesamt(ergebnis|summe)?|totale|totaal|合計|合计)\W*",
    re.IGNORECASE,
)
Cells = list[str]


def column_key(name: str) -> str:
    """Names match in any letter case, padded or not, with spaces or underscores."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip()).casefold()


@dataclass(frozen=True)
class Header:
    """How to know the header from the titles above it."""

    needs: list[str]
    """It has at least one of these names."""

    may_have: list[str]

    def fit(self, cells: Cells) -> tuple[int, bool]:
        keys = _keys(cells)
        if not keys & _keys(self.needs):
            return 0, False
        return len(keys & _keys([*self.needs, *self.may_have])), len(keys) > 1

    def find(self, rows: list[Cells]) -> int:
        """The first of the rows that fit best."""
        fits = list(map(self.fit, rows))
        if max(fits, default=(0,))[0]:
            return fits.index(max(fits))
        start = next((_shown(row) for row in rows if _keys(row)), None)
        found = f"It starts with: {start}" if start else "It is empty."
        raise Refusal(f"No header has a column `{'` or `'.join(self.needs)}`. {found}")


def make_table(warehouse: Warehouse, header: Header) -> tuple[dict[str, str], list[str]]:
    """Turns `grid` into `file`. Gives the columns' names, and the rows left out, in words."""
    slots = list(warehouse.types("grid"))
    is_filled = rf"regexp_matches(concat({', '.join(slots)}), '[^\s\pZ]')"

    def rows(condition: str, order: str = "", limit: int = 1) -> dict[int, Cells]:
        found = warehouse.rows(f"""
            select rowid as place, [{", ".join(slots)}] as cells from grid
            where {condition} order by rowid {order} limit {limit}
        """)
        return {row["place"]: [x for x in row["cells"] if x is not None] for row in found}

    top = rows(f"rowid < {HEADER_ROWS}", limit=HEADER_ROWS)
    at = header.find(list(top.values()))
    names, is_data = top[at], f"rowid > {at} and {is_filled}"
    titles = sum(bool(_keys(top[place])) for place in range(at))
    left_out = [f"{count(titles, 'row')} above the header"] if titles else []

    [end] = warehouse.values("select max(rowid) from grid")
    for place, last in rows(f"{is_data} and rowid > {end - 10_000}", "desc").items():
        if _is_totals(warehouse, last):
            is_data += f" and rowid <> {place}"
            left_out.append(f"the totals row `{_shown(last)}`")

    # A stray delimiter shifts the cells after it, so even a blank cell too many is a fault.
    width = len(names)
    misfits = f"c{width - 1} is null"
    misfits += f" or c{width} is not null" if width < len(slots) else ""
    for place, row in rows(f"({misfits}) and {is_data}").items():
        raise Refusal(
            f"Row {place - at} below the header has {count(len(row), 'cell')}, "
            f"and the header has {width}: {_shown(row)}"
        )
    columns = {f"c{n}": name for n, name in enumerate(names)}
    warehouse.execute(
        f"create or replace temp table file as from grid select {', '.join(columns)} "
        f"where {is_data}"
    )
    warehouse.execute("drop table grid")
    return columns, left_out


def _is_totals(warehouse: Warehouse, row: Cells) -> bool:
    """Its only word is one such as `Total`, which no other row has in that column."""
    words = {n: cell for n, cell in enumerate(row) if re.search(r"[^\W\deE]", cell)}
    if len(words) != 1:
        return False
    [(n, word)] = words.items()
    uses = f"select count(*) from grid where c{n} = ?"
    return bool(TOTALS.fullmatch(word.strip())) and warehouse.values(uses, word) == [1]


def _keys(cells: Iterable[str]) -> set[str]:
    return set(map(column_key, cells)) - {""}


def _shown(row: Cells) -> str:
    return " | ".join(cell.strip() for cell in row).strip(" |")[:200]

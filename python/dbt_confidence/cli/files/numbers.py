"""Numbers written with decimal commas, thousands separators, currency or percent signs.

Each question is put to all columns in one query, so that the time is linear in their number.
"""

from collections.abc import Iterable

from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse

SHOWS_DECIMAL = {
    ".": r"[-+]?(\d*\.(\d\d?|\d{4,})|0?\.\d+|\d{4,}\.\d+|\d+(,\d{3})+\.\d+|\d+(,\d{3}){2,})%?",
    ",": r"[-+]?(\d*,(\d\d?|\d{4,})|0?,\d+|\d{4,},\d+|\d+(\.\d{3})+,\d+|\d+(\.\d{3}){2,})%?",
}
"""What only that mark can explain. 1,234 and 1.234 show nothing."""

FIX = "Give --decimal with a point or a comma."


def readers(
    warehouse: Warehouse,
    numbers: dict[str, str],
    features: dict[str, str],
    decimal: str | None,
    stores_numbers: bool,
) -> dict[str, str]:
    """SQL for each column of `cells` that holds numbers. Both dicts map slots to the file's names.

    A bad value among `numbers` stays text, for the models to list. A feature is a number if all
    its values are, and a category if most are not.
    """
    names = numbers | features
    if not names:
        return {}
    unreadable = "try_cast(value as double) is null or contains(value, '_')"
    found = set(warehouse.values(f"select distinct slot from {_values(names)} where {unreadable}"))
    odd = {slot: name for slot, name in names.items() if slot in found}
    decimal = _decimal_mark(warehouse, names, odd, decimal, stores_numbers)
    odd = names if decimal == "," else odd

    read = {slot: f"{slot}::double" for slot in names if slot not in odd}
    for slot in odd.keys() & numbers.keys():
        read[slot] = f"coalesce({_as_number(slot, decimal)}::text, '\"' || {slot} || '\"')"
    if not (unsure := [slot for slot in odd if slot in features]):
        return read
    for column in warehouse.rows(f"""
        select slot, count(*) as filled, count(number) as numbers,
            min((_row, value)) filter (where number is null) as first_word
        from (select *, {_as_number("value", decimal)} as number from {_values(unsure)})
        group by slot order by slot
    """):
        if column["numbers"] == column["filled"]:
            read[column["slot"]] = _as_number(column["slot"], decimal)
        elif 2 * column["numbers"] > column["filled"]:
            row, word = column["first_word"]
            raise Refusal(
                f"`{names[column['slot']]}` holds numbers, but row {row} has `{word}`. Mend it, "
                "name it with --missing, or give the feature a `type` in a config file."
            )
    return read


def _values(slots: Iterable[str]) -> str:
    """The filled cells of those columns, as `_row`, `slot` and `value`."""
    listed = ", ".join(slots)
    return f"(from (select _row, {listed} from cells) unpivot (value for slot in ({listed})))"


def _decimal_mark(
    warehouse: Warehouse,
    names: dict[str, str],
    odd: dict[str, str],
    given: str | None,
    stores_numbers: bool,
) -> str:
    """One mark serves the whole file. Only the `odd` columns can have a comma."""

    def example(pattern: str, columns: dict[str, str]) -> str | None:
        matches = (
            f"regexp_matches(value, '[.,\uff0e\uff0c]') and regexp_full_match({_bare('value')}, ?)"
        )
        query = f"select slot, value from {_values(columns)} where {matches} limit 1"
        for row in warehouse.rows(query, pattern) if columns else []:
            return f"`{row['value']}` in `{columns[row['slot']]}`"
        return None

    if stores_numbers:
        comma = r".*\d,\d.*" if given == "," else SHOWS_DECIMAL[","]
        if given != "." and (text := example(comma, odd)):
            raise Refusal(f"it stores numbers as numbers, but {text} is text. Make it a number.")
        return "."
    if given:
        return given
    point = example(SHOWS_DECIMAL["."], names)
    if (comma_shown := example(SHOWS_DECIMAL[","], odd)) and point:
        raise Refusal(
            f"it has both a decimal point ({point}) and a decimal comma ({comma_shown}). {FIX}"
        )
    if not point and not comma_shown and (unclear := example(r"[-+]?\d+[.,]\d{3}%?", names)):
        raise Refusal(f"the mark in {unclear} may set off decimals or thousands. {FIX}")
    return "," if comma_shown else "."


def _bare(text: str) -> str:
    marks = "\u2212\uff0d\uff0e\uff0c\uff05$\u20ac\xa3\xa5\u2019'' \u2009"
    return f"translate({text}, '{marks}', '--.,%')"


def _as_number(text: str, decimal: str) -> str:
    """Null unless the value is a number, with any thousands in groups of three."""
    thousands = "," if decimal == "." else "."
    shape = rf"[-+]?(\d*|[1-9]\d?\d?([{thousands}]\d{{3}})+)([{decimal}]\d*)?(%|[eE][-+]?\d+)?"
    digits = f"replace(translate({_bare(text)}, '{decimal}{thousands}', '.'), '%', 'e-2')"
    is_number = f"regexp_full_match({_bare(text)}, '{shape}')"
    return f"try_cast(case when {is_number} then {digits} end as double)"

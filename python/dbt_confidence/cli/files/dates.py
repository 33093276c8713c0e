"""Puts the year first in dates. The time of day and its zone are left for the models to read."""

from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse, literal

DAYS = [
    *(
        mark.join(order)
        for mark in "/.-"
        for order in [
            ("%Y", "%m", "%d"),
            *(("%d", "%m", year) for year in ("%Y", "%y")),
            *(("%m", "%d", year) for year in ("%Y", "%y")),
        ]
    ),
    *("%Y%m%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
    *("%d/%b/%Y", "%a, %d %b %Y", "%A, %B %d, %Y", "%Y年%m月%d日"),
]
TIME_OF_DAY = r"(?:,? +|T|:)(\d\d?:\d\d.*|\d\d? ?[AaPp][Mm])$"


def reader(warehouse: Warehouse, slot: str, name: str, given: str | None) -> str:
    """SQL for a column of `cells`. What no format reads stays text, for the models to list."""
    day = f"regexp_replace({slot}, '{TIME_OF_DAY}', '')"
    time = f"regexp_extract({slot}, '{TIME_OF_DAY}', 1)"
    format = given or _format(warehouse, slot, day, name)
    if not format:
        return slot
    if "%Z" in format:
        raise Refusal("the name of a zone may mean several. Take %Z out of --date-format.")
    whole = f"{_parse(slot, format)}::text, " if given and "%M" in given else ""
    return f"coalesce({whole}trim({_parse(day, format)}::date || ' ' || {time}), {slot})"


def _format(warehouse: Warehouse, slot: str, day: str, name: str) -> str | None:
    """The one format that explains the days that are not written year first."""
    warehouse.execute(f"""
        create or replace temp table days as select {day} as day, count(*) as times from cells
        where not regexp_matches({slot}, '^\\d{{4}}-\\d\\d?-\\d') group by all order by all
    """)
    counts = ", ".join(f'count({_parse("day", format)}) as "{format}"' for format in DAYS)
    read = warehouse.row(f"select {counts} from days")
    best = max(DAYS, key=read.__getitem__)
    if not read[best]:
        most = f"(select 2 * sum(times) from days) > (select count({slot}) from cells)"
        for value in warehouse.values(f"select day from days where {most} limit 1"):
            raise Refusal(
                f"`{value}` in `{name}` is no date it knows. "
                "Write it year first, or give --date-format."
            )
        return None

    for rival in filter(read.get, DAYS):
        # Another format must fail on some values, and read none that the best one cannot.
        ours, theirs = _parse("day", best), _parse("day", rival)
        is_tied = read[rival] == read[best]
        doubt = f"{ours} is distinct from {theirs}" if is_tied else f"{ours} is null"
        query = f"select day from days where {theirs} is not null and {doubt} limit 1"
        for value in warehouse.values(query):
            raise Refusal(
                f"the dates in `{name}`, such as `{value}`, may be {best} or {rival}. "
                f"Say which, as in --date-format {best}"
            )
    return best


def _parse(text: str, format: str) -> str:
    """`%Y` would also read 24 as the year 24."""
    parsed = f"try_strptime({text}, {literal(format)})"
    return f"(case when year({parsed}) >= 1000 then {parsed} end)"

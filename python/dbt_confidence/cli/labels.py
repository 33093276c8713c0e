"""Settles whether a word such as `NA`, where an answer or an outcome stands, is missing."""

import re

from dbt_confidence.cli.files import LABELS
from dbt_confidence.cli.job import Job
from dbt_confidence.errors import Refusal
from dbt_confidence.warehouse import Warehouse, literal, quote

COULD_BE_LABELS = {"na", "n/a"}
"""The other words for missing are left by programs, and are labels only where they are listed."""


def blank_missing_labels(warehouse: Warehouse, job: Job, tables: dict[str, str]) -> None:
    columns = [
        (name, column)
        for name, table in tables.items()
        for column, type in warehouse.types(table).items()
        if column in LABELS and type == "VARCHAR"
    ]
    if not columns:
        return
    labels = " union ".join(
        f"select lower({x}) as label from {tables[name]}" for name, x in columns
    )
    words = {word.lower() for x in job.sources.values() for word in x.format.missing_words}
    used = warehouse.values(f"from ({labels}) where list_contains(?::text[], label)", list(words))
    if not used:
        return

    options: set[str] = set()
    if predictions := tables.get("predictions"):
        options = {word for word in used if _is_listed(warehouse, job, predictions, word)}
        unsure = COULD_BE_LABELS.intersection(used) - options
        if unsure and job.sources["predictions"].format.missing is None:
            others = f"select count(label) from ({labels}) where not list_contains(?, label)"
            [known] = warehouse.values(others, used)
            options |= _among_unlisted(warehouse, job, predictions, unsure, known)
    for name, column in columns:
        missing = {word.lower() for word in job.sources[name].format.missing_words} - options
        is_missing = f"lower({column}) in ({', '.join(map(literal, ['', *missing]))})"
        warehouse.execute(f"update {tables[name]} set {column} = null where {is_missing}")


def _is_listed(warehouse: Warehouse, job: Job, table: str, word: str) -> bool:
    """Whether the config or any row names the word as an option."""
    if word in map(str.lower, job.shape.named_options()):
        return True
    types = warehouse.types(table)
    tests = [
        f"regexp_matches(to_json({quote(column)})::text, {literal(pattern)}, 'i')"
        for column in ["options", "probabilities", *job.shape.columns()]
        if column in types
        for pattern in [rf"""["'] ?{re.escape(word)}\\?["']"""]
    ]
    if "options" in types:
        listed = "list_transform(try_cast(options::text as text[]), lambda x: lower(x))"
        tests.append(f"list_contains({listed}, {literal(word)})")
    return bool(tests and warehouse.rows(f"from {table} where {' or '.join(tests)} limit 1"))


def _among_unlisted(
    warehouse: Warehouse, job: Job, table: str, words: set[str], known: int
) -> set[str]:
    """A top pick lists no options. A word is one if it is ever picked, or if it alone is needed to
    make up their number, beside the `known` others.
    """
    types = warehouse.types(table)
    if not {"answer", "probability", "option_count"} <= types.keys():
        return set()
    picks = f"{table} where probability is not null and try_cast(option_count as int) > 0"
    picked = words & set(warehouse.values(f"select distinct lower(answer::text) from {picks}"))
    [count] = warehouse.values(f"select max(try_cast(option_count as int)) from {picks}")
    unnamed, rest = (count or 0) - known - len(picked), words - picked
    if unnamed <= 0 or not rest:
        return picked
    word = min(rest).upper()
    if unnamed != len(rest):
        raise Refusal(
            f"the outcome `{word}` may be missing, or one of the {count} options. Give "
            f"--missing {word} if it is missing, or --missing alone if it is an option."
        )
    print(f"Took `{word}` as the last of the {count} options. If it is missing, give --missing.")
    return words

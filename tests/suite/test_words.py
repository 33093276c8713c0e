"""Numbers as the report and the command line write them."""

import pytest
from dbt_confidence import words


@pytest.mark.parametrize(
    ("value", "text"),
    [(1234.5001, "1,235"), (12.75, "12.75"), (3.0, "3"), (-1e-9, "0"), (99.999, "100")],
)
def test_numbers(value, text):
    assert words.number(value) == text


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [words.percent(x) for x in (0, 1e-6, 0.99999, 1)] == ["0%", "0.1%", "99.9%", "100%"]


def test_a_reason_is_restyled_but_for_the_users_names():
    reason = 'Since 2026-06-07, "4000" gains 2506.97 at 0.9561, but Summer 2026 gains 12000.'
    assert words.restyled(reason, ["Summer 2026", None]) == (
        'Since 7 Jun 2026, "4000" gains 2,507 at 0.9561, but Summer 2026 gains 12,000.'
    )
    assert words.restyled("2026-13-45 is no date.") == "2026-13-45 is no date."

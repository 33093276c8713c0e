"""Synthetic ad campaigns: daily history, proposed budgets, and scenarios from a toy simulator."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DAYS = 84
LAST_DAY = "2026-08-30"
WEEK = np.tile([1.15, 1.1, 1.05, 1.0, 0.95, 0.8, 0.95], DAYS // 7)

PROPOSAL_COLUMNS = (
    "recommendation_id entity_id current_spend recommended_spend margin "
    "elasticity elasticity_sd max_tail_loss"
)
PROPOSALS = [
    ("cut_school_fairs", "school_fairs", 100, 70, 0.4, 0.7, 0.05, None),
    ("cut_banners", "banners", 200, 140, 0.4, None, None, None),
    ("pause_banners", "banners", 200, 0, 0.4, None, None, None),
    ("raise_social", "social", 150, 180, 0.4, 0.6, 0.1, None),
    ("pause_radio", "radio", 60, 0, 0.4, 0.5, None, 300),
    ("raise_brand_search", "brand_search", 120, 144, 0.4, None, None, None),
    ("raise_newsletter", "newsletter", 40, 50, 0.4, 0.6, 0.1, None),
    ("best_newsletter", "newsletter", 40, None, 0.4, 0.6, 0.1, None),
    ("catalogue_to_search", "catalogue", 90, 60, 0.4, 0.4, 0.05, None),
    ("catalogue_to_search", "search", 110, 140, 0.4, 0.6, 0.05, None),
    ("raise_podcast", "podcast", 80, 100, 0.4, None, None, None),
]


def tables() -> dict[str, pd.DataFrame]:
    history = pd.concat(
        pd.DataFrame(
            {
                "entity_id": entity,
                "date": pd.date_range(end=LAST_DAY, periods=len(spend)),
                "spend": spend.round(2),
                "revenue": revenue.round(2),
            }
        )
        for entity, (spend, revenue) in _histories().items()
    )
    scenarios = pd.concat(
        pd.DataFrame(
            {
                "recommendation_id": "open_day_budget",
                "scenario_id": range(1, len(profits) + 1),
                "setting": setting,
                "profit": profits.round(2),
            }
        )
        for setting, profits in _open_day_profits().items()
    )
    proposals = pd.DataFrame(PROPOSALS, columns=PROPOSAL_COLUMNS.split())
    return {"proposals": proposals, "demand_history": history, "scenarios": scenarios}


def _histories() -> dict[str, tuple[Floats, Floats]]:
    """Daily spend and revenue of each campaign."""
    random = np.random.default_rng(4)

    def budget(usual: float) -> Floats:
        return usual * random.lognormal(0, 0.08, DAYS)

    def steady(usual: float, revenue: float, elasticity: float) -> tuple[Floats, Floats]:
        spend = budget(usual)
        return spend, revenue * WEEK * random.gamma(25, 0.04, DAYS) * (spend / usual) ** elasticity

    def lumpy(usual: float, sales: int, price: float) -> tuple[Floats, Floats]:
        has_sale = random.permutation(DAYS) < sales
        return budget(usual), has_sale * price * random.gamma(16, 1 / 16, DAYS)

    def growing(spend: Floats, revenue: Floats) -> tuple[Floats, Floats]:
        return spend, revenue * np.linspace(0.8, 1.2, DAYS)

    # The budget chases demand, so revenue seems to follow spend although it hardly does.
    demand = WEEK * random.lognormal(0, 0.25, DAYS)
    brand_spend = budget(120) * demand
    podcast_spend, podcast_revenue = steady(80, 500, 0.6)
    return {
        "school_fairs": lumpy(100, sales=29, price=2400),
        "banners": steady(200, 300, 0.4),
        "social": steady(150, 650, 0.6),
        "radio": lumpy(60, sales=3, price=1900),
        "brand_search": (brand_spend, 900 * demand * (brand_spend / 120) ** 0.1),
        "newsletter": steady(40, 330, 0.6),
        "podcast": (podcast_spend[-12:], podcast_revenue[-12:]),
        "catalogue": steady(90, 320, 0.4),
        "search": growing(*steady(110, 560, 0.6)),
    }


def _open_day_profits() -> dict[str, Floats]:
    """Profit at four budgets, under the same 200 draws of turnout and of the response to spend."""
    random = np.random.default_rng(1)
    turnout, elasticity = random.lognormal(0, 0.25, 200), random.uniform(0.45, 0.65, 200)
    budgets = {
        "current": 1000,
        "plus_10_percent": 1100,
        "plus_80_percent": 1800,
        "five_times": 5000,
    }
    return {
        setting: 2800 * turnout * (spend / 1000) ** elasticity - spend
        for setting, spend in budgets.items()
    }

"""Synthetic support tickets, with an overconfident guess at each one's queue and urgency."""

import numpy as np
import pandas as pd
from scipy.special import softmax

QUEUES = ["billing", "technical", "account", "other"]
URGENCIES = ["low", "normal", "high"]
COUNT, OPEN = 1300, 60


def guess(
    rng: np.random.Generator, logits: np.ndarray, options: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The truth is drawn from `logits`, and the stated probabilities are sharper than that."""
    stated = pd.DataFrame(softmax(1.5 * logits, axis=1).round(3), columns=options)
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return stated, np.array(options)[truth]


def tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(11)
    topic = np.eye(len(QUEUES))[rng.choice(len(QUEUES), COUNT, p=[0.4, 0.35, 0.2, 0.05])]
    clarity = rng.gamma(4, 1.2, (COUNT, 1))
    queues, queue = guess(rng, clarity * topic + rng.normal(0, 0.7, topic.shape), QUEUES)
    level = rng.uniform(-0.5, 2.5, (COUNT, 1))
    urgencies, urgency = guess(rng, -2.5 * (np.arange(len(URGENCIES)) - level) ** 2, URGENCIES)

    ids = [f"S{n:04}" for n in range(1, COUNT + 1)]
    days = pd.date_range("2026-01-01", "2026-08-31", COUNT).normalize()
    known = {"prediction_id": ids, "observed_at": days, "source": "observed"}
    return {
        "tickets": pd.DataFrame({"ticket_id": ids, "opened_at": days}).join([queues, urgencies]),
        "outcomes": pd.concat(
            pd.DataFrame(known | {"model_id": model_id, "outcome": truth})[:-OPEN]
            for model_id, truth in [("ticket_queue", queue), ("ticket_urgency", urgency)]
        ),
    }

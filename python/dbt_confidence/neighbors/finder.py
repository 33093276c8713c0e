"""Send each query to its model's index, and give the answers as Arrow."""

from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dbt_confidence.neighbors.cases import Cases, rows_by_value
from dbt_confidence.neighbors.index import Index, in_slices

DISTANCES = ["mean_distance", "typical_distance", "far_distance", "distance_p_value"]
SCHEMA = pa.schema(
    [
        ("model_id", pa.string()),
        ("prediction_id", pa.string()),
        ("neighbor_ids", pa.list_(pa.string())),
        *((name, pa.float64()) for name in DISTANCES),
        ("vote", pa.string()),
        ("vote_share", pa.float64()),
        ("input_hash", pa.int64()),
    ]
)
PASSED_THROUGH = ["model_id", "prediction_id", "input_hash"]


class Recipe(NamedTuple):
    """All that an index depends on. Models with equal recipes share one."""

    owner: str | None
    columns: tuple[str, ...]
    neighbors: int
    standardize: bool
    is_noul: bool


class Finder:
    """A picklable kernel. It prepares nothing until a query needs it, and then only once."""

    def __init__(self, cases: pa.Table, models: pa.Table) -> None:
        owners = set(cases["model_id"].unique().to_pylist())
        self._case_table = cases
        self._indexes: dict[Recipe, Index | None] = {}
        self._recipes = {
            model["model_id"]: Recipe(
                owner=model["model_id"] if model["model_id"] in owners else None,
                columns=tuple(model["distance_columns"]),
                neighbors=int(model["neighbors"]),
                standardize=model["distance_scale"] == "standard",
                is_noul=bool(model["is_noul"]),
            )
            for model in models.to_pylist()
        }

    def __call__(self, queries: pa.Table) -> pa.Table:
        groups: dict[Recipe, list[np.ndarray]] = {}
        for model_id, rows in rows_by_value(queries["model_id"]).items():
            if model_id not in self._recipes:
                raise ValueError(f"No neighbour settings were given for model_id {model_id!r}.")
            groups.setdefault(self._recipes[model_id], []).append(rows)
        if not groups:
            return SCHEMA.empty_table()

        names = {"entity_id"}.union(*(recipe.columns for recipe in groups))
        encoded = {name: self._cases.encode(name, queries[name]) for name in names}
        keys = queries.select(PASSED_THROUGH).combine_chunks()
        answers = []
        for recipe, parts in groups.items():
            rows = np.concatenate(parts)
            if index := self._index(recipe):
                answer = partial(self._answer, index, keys, encoded)
                answers += in_slices(answer, rows, recipe.neighbors)
            else:
                answers.append(self._without_neighbors(keys.take(rows)))
        return pa.concat_tables(answers)

    @cached_property
    def _cases(self) -> Cases:
        return Cases(self._case_table)

    def _index(self, recipe: Recipe) -> Index | None:
        if recipe not in self._indexes:
            training = self._cases.select(recipe.owner, recipe.columns, recipe.is_noul)
            self._indexes[recipe] = (
                Index(training, recipe.neighbors, recipe.standardize) if len(training.ids) else None
            )
        return self._indexes[recipe]

    def _answer(
        self,
        index: Index,
        keys: pa.Table,
        encoded: dict[str, Any],
        rows: np.ndarray,
    ) -> pa.Table:
        found = index.search([encoded[name] for name in index.columns], rows, encoded["entity_id"])
        is_case = found.cases >= 0
        offsets = np.append(0, found.counts.cumsum())
        ids = index.ids.take(found.cases.ravel() if is_case.all() else found.cases[is_case])
        figures = index.compare(found.mean_distances) | {"vote_share": found.vote_shares}
        return self._result(
            keys.take(rows[found.queries]),
            neighbor_ids=pa.ListArray.from_arrays(offsets, ids),
            vote=index.outcome_names.take(pa.array(found.votes, mask=found.votes < 0)),
            **{name: pa.array(figure, from_pandas=True) for name, figure in figures.items()},
        )

    def _without_neighbors(self, keys: pa.Table) -> pa.Table:
        no_ids = pa.repeat(pa.scalar([], pa.list_(pa.string())), len(keys))
        nulls = {name: pa.nulls(len(keys)) for name in SCHEMA.names}
        return self._result(keys, **nulls | {"neighbor_ids": no_ids})

    def _result(self, keys: pa.Table, **columns: pa.Array) -> pa.Table:
        columns |= {name: keys[name] for name in PASSED_THROUGH}
        return pa.table(columns).select(SCHEMA.names).cast(SCHEMA)

"""Finds the feature groups, and fills a matrix with the columns that a ranker wants."""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ukplink import features
from ukplink.errors import UkplinkError
from ukplink.features.batch import Batch
from ukplink.features.group import FeatureGroup
from ukplink.util.compiled import Array
from ukplink.util.lists import turn_into_margins
from ukplink.util.plugins import plugin_classes

MARGIN = ":margin"


@cache
def _import_groups() -> None:
    for module in pkgutil.iter_modules(features.__path__):
        if module.name != "__main__":
            importlib.import_module(f"{features.__name__}.{module.name}")


def _descendants(base: type[FeatureGroup]) -> Iterator[type[FeatureGroup]]:
    for group in base.__subclasses__():
        yield group
        yield from _descendants(group)


def group_classes(versions: Mapping[str, int] | None = None) -> list[type[FeatureGroup]]:
    """Each group in the version that `versions` has for its label, or else in its newest."""
    _import_groups()
    plugin_classes("ukplink.features", FeatureGroup)  # importing them makes them subclasses
    known: dict[str, dict[int, type[FeatureGroup]]] = defaultdict(dict)
    for group in _descendants(FeatureGroup):
        if hasattr(group, "name"):
            other = known[group.label()].get(group.version, group)
            # A class that a notebook defines again replaces the earlier one.
            if (other.__module__, other.__qualname__) != (group.__module__, group.__qualname__):
                raise UkplinkError(
                    f"{other.__module__} and {group.__module__} both have a feature group "
                    f"called '{group.name}'"
                )
            known[group.label()][group.version] = group
    chosen = (
        own.get((versions or {}).get(label, 0)) or own[max(own)] for label, own in known.items()
    )
    return sorted(chosen, key=lambda group: (group.second_pass, group.name))


def markdown_table() -> str:
    rows = ["| group | pass | default | columns | what it measures |", "|---|---|---|---|---|"]
    for group in group_classes():
        columns = ", ".join(
            f"`{column}`{'†' * (column in group.relative)}" for column in group.columns
        )
        description = " ".join((group.__doc__ or "").split())
        cells = (f"`{group.name}`", 1 + group.second_pass, "yes" if group.by_default else "no")
        rows.append(f"| {' | '.join(map(str, (*cells, columns, description)))} |")
    return "\n".join(rows)


def group_of(column: str) -> str:
    return column.partition(".")[0]


def _columns(group: FeatureGroup) -> list[str]:
    plain = [f"{group.name}.{column}" for column in group.column_names()]
    return plain + [f"{group.name}.{column}{MARGIN}" for column in group.relative]


class _Plan(NamedTuple):
    """How some columns are filled."""

    groups: list[tuple[FeatureGroup, int]]  # each with its number of columns
    sources: list[int]  # each column's place among all those groups' columns
    margins: Array  # places


class Features:
    """All groups, for a model that knows these dictionaries. Columns are "group.column"."""

    def __init__(
        self, dictionaries: Sequence[str], versions: Mapping[str, int] | None = None
    ) -> None:
        self.groups = [group(dictionaries) for group in group_classes(versions)]
        self._group_of_column = {c: group for group in self.groups for c in _columns(group)}
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def groups_of(self, columns: Iterable[str]) -> list[FeatureGroup]:
        """The groups that compute these columns. Raises KeyError for a column that none has."""
        return list(dict.fromkeys(self._group_of_column[column] for column in columns))

    def columns(self, second_pass: bool) -> list[str]:
        return [
            c for group in self.groups if group.second_pass == second_pass for c in _columns(group)
        ]

    def _plan(self, columns: tuple[str, ...]) -> _Plan:
        if columns not in self._plans:
            names = {g: g.column_names() for g in self.groups_of(columns)}
            computed = [(g, f"{g.name}.{name}") for g, own in names.items() for name in own]
            sources = [
                computed.index((self._group_of_column[column], column.removesuffix(MARGIN)))
                for column in columns
            ]
            groups = [(group, len(own)) for group, own in names.items()]
            margins = np.flatnonzero([column.endswith(MARGIN) for column in columns])
            self._plans[columns] = _Plan(groups, sources, margins)
        return self._plans[columns]

    def compute(self, batch: Batch, columns: Sequence[str]) -> Array:
        """The batch's rows by `columns`. Only the groups that have one of them are computed.

        It is stored column by column, as groups write it and as trees read it.
        """
        plan = self._plan(tuple(columns))
        if not (len(batch.rows) and columns):
            return np.empty((len(batch.rows), len(columns)), np.float32)
        computed: list[Array] = []
        for group, count in plan.groups:
            if len(values := group.compute(batch)) != count:
                raise UkplinkError(
                    f"the group '{group.name}' gave {len(values)} of {count} columns"
                )
            computed.extend(values)
        table = np.array([computed[source] for source in plan.sources], np.float32)
        turn_into_margins(table, plan.margins, batch.offsets)
        return table.T

"""Finds the tables, built in and plugged in."""

import importlib
import pkgutil
from functools import cache

from ukplink.errors import InputError, UkplinkError
from ukplink.kb import schema, tables
from ukplink.kb.knowledge_base import KnowledgeBase
from ukplink.kb.tables.table import Table
from ukplink.util.plugins import plugin_classes


def _built_in() -> list[type[Table]]:
    modules = [
        importlib.import_module(f"{tables.__name__}.{module.name}")
        for module in pkgutil.iter_modules(tables.__path__)
    ]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Table)
        if member.__module__ == module.__name__ and hasattr(member, "name")
    ]


@cache
def all_tables() -> tuple[Table, ...]:
    """Each comes after the tables that it needs."""
    # Long work starts as early as it can, so that the rest runs beside it.
    waiting = sorted(
        [*_built_in(), *plugin_classes(schema.TABLE_PLUGINS, Table)],
        key=lambda table: (not table.frees_disk, -table.effort, table.name),
    )
    ordered: dict[str, Table] = {}
    while waiting:
        ready = next((table for table in waiting if set(table.needs) <= set(ordered)), None)
        if ready is None:
            raise UkplinkError(
                f"the table '{waiting[0].name}' needs {', '.join(waiting[0].needs)}, "
                "of which one is not installed or needs it in turn"
            )
        if ready.name in ordered:
            raise UkplinkError(f"two tables are called '{ready.name}'; uninstall one's plug-in")
        ordered[ready.name] = ready()
        waiting.remove(ready)
    return tuple(ordered.values())


def check_tables_known(kb: KnowledgeBase) -> None:
    """An overlay or a pack would silently lose a table that cannot be written here."""
    versions = {table.name: table.version for table in all_tables()}
    for name, version in kb.tables.items():
        if versions.get(name) != version:
            raise InputError(
                kb.path,
                f"it has version {version} of the table '{name}', which is not installed; "
                "install the plug-in that made it, or build the KB again",
            )

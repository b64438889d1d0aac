"""Grouping items, in the order in which they first come."""

from collections.abc import Callable, Iterable


def grouped[Item, Key](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def unique[Item](items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))

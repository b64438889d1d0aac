"""Slow imports, done off the UI thread so that they hold up neither the first frame nor a key."""

import asyncio
from importlib import import_module

_loaded: set[str] = set()


def is_loaded(module: str) -> bool:
    return module in _loaded


async def warm_up(module: str) -> None:
    await asyncio.to_thread(import_module, module)
    _loaded.add(module)

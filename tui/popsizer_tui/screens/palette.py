"""The command palette, made from the bindings of whichever screen is in view."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from textual.binding import Binding
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import key_name

KEY_WIDTH = 10


class BoundAction(NamedTuple):
    node: DOMNode
    binding: Binding


def is_listed(binding: Binding) -> bool:
    """Ours have a meaning. Those of Textual's own widgets have none, or are its system's."""
    return bool(binding.tooltip) and not binding.system


def bound_actions(screen: Screen[Any]) -> Iterator[BoundAction]:
    """Each action that has a name and works now, once. The app's own come last.

    This takes in those whose key a text field has claimed, or a dialog has hidden.
    """
    app, seen = screen.app, {"command_palette"}
    for node in dict.fromkeys([*(screen.focused or screen).ancestors_with_self, app]):
        for _, binding in sorted(node._bindings, key=lambda pair: not pair[1].show):
            action = binding.action.removeprefix("app.")
            if is_listed(binding) and action not in seen and app._check_action_state(action, node):
                seen.add(action)
                yield BoundAction(node, binding)


def palette_for(screen: Screen[Any]) -> CommandPalette:
    app, actions = screen.app, list(bound_actions(screen))

    def entry(action: BoundAction) -> tuple[Content, partial[Any], str]:
        node, binding = action
        name = key_name(screen, binding, alone=True).ljust(KEY_WIDTH)
        line = Content.assemble((name, "bold $accent"), spell(screen, binding.tooltip))
        return line, partial(app.run_action, binding.action, node), binding.tooltip

    class Commands(Provider):
        async def discover(self) -> Hits:
            for action in actions:
                yield DiscoveryHit(*entry(action))

        async def search(self, query: str) -> Hits:
            """Words match as typed, as scattered letters would match nearly every sentence."""
            for place, action in enumerate(actions):
                label, text = action.binding.description.lower(), action.binding.tooltip.lower()
                if all(word in f"{label} {text}" for word in query.lower().split()):
                    leads = any(each.startswith(query.lower().strip()) for each in (label, text))
                    yield Hit((0.5 if leads else 0) + 0.5 / (place + 1), *entry(action))

    return CommandPalette([Commands], placeholder="Type to search", classes="-lists-commands")

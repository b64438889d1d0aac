"""The app's colours as Textual's themes."""

from typing import Any

from textual.theme import Theme

from popsizer_tui.widgets.tones import COLOURS, DARK, LIGHT, PLAIN, colour

OWN_COLOUR = "ansi_default"  # the terminal's


def _coloured(name: str) -> Theme:
    colours: dict[str, Any] = {each: colour(name, each) for each in COLOURS}
    variables = {
        "scrollbar": colours["faint"],
        "scrollbar-background": colours["background"],
        "block-cursor-foreground": colours["background"],
        "muted": colours.pop("muted"),
        "faint": colours.pop("faint"),
    }
    return Theme(name, warning=colours["accent"], dark=name == DARK, variables=variables, **colours)


def _plain() -> Theme:
    """For NO_COLOR: the terminal's own two colours, swapped where a cursor is."""
    names = ("primary", "secondary", "accent", "warning", "success", "error")
    colours: dict[str, Any] = dict.fromkeys(names, OWN_COLOUR)
    variables = dict.fromkeys(("muted", "faint", "ansi-background", "ansi-foreground"), OWN_COLOUR)
    variables["block-cursor-text-style"] = "reverse"
    variables["block-cursor-blurred-text-style"] = "underline"
    return Theme(PLAIN, ansi=True, variables=variables, **colours)


THEMES = _coloured(DARK), _coloured(LIGHT), _plain()

"""The colours, and the tones by which drawing code names them. They need no Textual."""

from functools import cache

from rich.style import Style

DARK, LIGHT, PLAIN = "popsizer-dark", "popsizer-light", "popsizer-plain"
COLOURS = {  # in the dark theme, and in the light one
    "primary": ("#6cb6ff", "#0a5fc2"),
    "secondary": ("#c49bf5", "#7a3fc4"),
    "accent": ("#f5b75b", "#a85400"),
    "success": ("#6fd08c", "#17753a"),
    "error": ("#ff7b72", "#c4232c"),
    "muted": ("#909caa", "#59636f"),
    "faint": ("#455161", "#a9b3be"),
    "foreground": ("#dde3ea", "#1d232b"),
    "background": ("#12161c", "#fcfcfa"),
    "surface": ("#1b212a", "#eff1f3"),
    "panel": ("#252d39", "#e0e5ea"),
}


def colour(theme: str, name: str) -> str:
    dark, light = COLOURS[name]
    return light if theme == LIGHT else dark


@cache
def tone_style(theme: str, tone: str) -> Style:
    """A tone is one of the colours, with any of Rich's attributes before it, as in "bold accent".

    The empty tone is plain text.
    """
    style = Style()
    for word in tone.split():
        if word not in COLOURS:
            style += Style.parse(word)
        elif theme != PLAIN:
            style += Style(color=colour(theme, word))
    return style

"""The app's colours, and the tones by which drawing code names them."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

DARK = Theme(
    name="popsizer-dark",
    primary="#6cb6ff",
    secondary="#c49bf5",
    accent="#f5b75b",
    warning="#f5b75b",
    success="#6fd08c",
    error="#ff7b72",
    foreground="#dde3ea",
    background="#12161c",
    surface="#1b212a",
    panel="#252d39",
    variables={
        "muted": "#909caa",
        "faint": "#455161",
        "scrollbar": "#455161",
        "scrollbar-background": "#12161c",
        "block-cursor-foreground": "#12161c",
    },
)
LIGHT = Theme(
    name="popsizer-light",
    dark=False,
    primary="#0a5fc2",
    secondary="#7a3fc4",
    accent="#a85400",
    warning="#a85400",
    success="#17753a",
    error="#c4232c",
    foreground="#1d232b",
    background="#fcfcfa",
    surface="#eff1f3",
    panel="#e0e5ea",
    variables={
        "muted": "#59636f",
        "faint": "#a9b3be",
        "scrollbar": "#a9b3be",
        "scrollbar-background": "#fcfcfa",
        "block-cursor-foreground": "#fcfcfa",
    },
)
_DEFAULT = "ansi_default"
# For NO_COLOR: the terminal's own two colours, swapped where a cursor is.
PLAIN = Theme(
    name="popsizer-plain",
    ansi=True,
    primary=_DEFAULT,
    secondary=_DEFAULT,
    accent=_DEFAULT,
    warning=_DEFAULT,
    success=_DEFAULT,
    error=_DEFAULT,
    variables={
        "muted": _DEFAULT,
        "faint": _DEFAULT,
        "ansi-background": _DEFAULT,
        "ansi-foreground": _DEFAULT,
        "block-cursor-text-style": "reverse",
        "block-cursor-blurred-text-style": "underline",
    },
)
THEMES = {theme.name: theme for theme in (DARK, LIGHT, PLAIN)}


@cache
def tone_style(theme_name: str, tone: str) -> Style:
    """A tone is a theme colour (primary, secondary, accent, success, error, muted, faint), with
    any of Rich's attributes before it, as in "bold accent". The empty tone is plain text."""
    theme = THEMES[theme_name]
    style = Style()
    for word in tone.split():
        colour = theme.variables.get(word) or getattr(theme, word, None)
        if colour != _DEFAULT:
            style += Style.parse(colour or word)
    return style

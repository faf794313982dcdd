"""Colours. State always has a word or a glyph too, so nothing depends on them."""

from textual.theme import Theme

from rehear.present.terminal import Styles

_COLOURS = {
    "dark": {
        "background": "#14161c", "panel": "#1e222c", "text": "#d5d9e3", "dim": "#8a92a6", "line": "#394052",
        "accent": "#7aa7f7", "good": "#7fd08a", "bad": "#f6808c", "warn": "#e8bd6b", "user": "#6fcfd6",
        "tool": "#bb9cf0", "chosen": "#2c3650", "quote": "#5c4a17", "caption": "#a1a1a4",
    },
    "light": {
        "background": "#fbfaf7", "panel": "#ecebe5", "text": "#23262e", "dim": "#636977", "line": "#c4c5c4",
        "accent": "#2456b8", "good": "#1a7436", "bad": "#bd2336", "warn": "#8a5a00", "user": "#0b6e78",
        "tool": "#6f3fb5", "chosen": "#d8e2f7", "quote": "#fbe9a6", "caption": "#646462",
    },
}  # fmt: skip


def _theme(name: str, colours: dict[str, str]) -> Theme:
    """Return the theme for the style sheet, and for what Textual draws itself: scroll bars and the palette."""
    return Theme(
        name=name,
        dark=name == "dark",
        primary=colours["accent"],
        accent=colours["accent"],
        foreground=colours["text"],
        background=colours["background"],
        surface=colours["background"],
        panel=colours["panel"],
        success=colours["good"],
        error=colours["bad"],
        warning=colours["warn"],
        variables={
            "border-blurred": colours["line"],
            "scrollbar": colours["line"],
            "scrollbar-background": colours["background"],
        },
    )


def _styles(colours: dict[str, str]) -> Styles:
    """Return the style of each tone, for the lines that rehear draws."""
    return {
        "": "",
        "strong": "bold",
        "page": f"{colours['text']} on {colours['background']}",
        "bar": f"on {colours['panel']}",
        **{tone: colours[tone] for tone in ("dim", "accent", "warn", "user", "tool", "line", "caption")},
        **{tone: f"bold {colours[tone]}" for tone in ("good", "bad")},
        **{f"{tone} badge": f"bold reverse {colours[tone]}" for tone in ("good", "bad", "warn", "accent")},
        "string": colours["good"],
        "key": f"bold {colours['accent']}",
        "chosen": f"on {colours['chosen']}",
        "quote": f"bold underline {colours['text']} on {colours['quote']}",
        "match": "reverse",
        "selection": f"{colours['text']} on {colours['line']}",
        "emphasis": "italic",
        "added": f"underline {colours['good']}",
        "removed": f"underline {colours['bad']}",
    }


THEMES = {name: _theme(name, colours) for name, colours in _COLOURS.items()}
STYLES = {name: _styles(colours) for name, colours in _COLOURS.items()}

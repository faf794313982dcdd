"""Colours. State always has a word or a glyph too, so nothing depends on them."""

from textual.theme import Theme

from rehear.present.terminal import Styles

_COLOURS = {
    "dark": {
        "background": "#14161c", "panel": "#1e222c", "text": "#d5d9e3", "dim": "#8a92a6", "line": "#394052",
        "accent": "#7aa7f7", "good": "#7fd08a", "bad": "#f6808c", "warn": "#e8bd6b", "user": "#6fcfd6",
        "tool": "#bb9cf0", "chosen": "#2c3650", "quote": "#5c4a17",
    },
    "light": {
        "background": "#fbfaf7", "panel": "#ecebe5", "text": "#23262e", "dim": "#636977", "line": "#c4c5c4",
        "accent": "#2456b8", "good": "#1a7436", "bad": "#bd2336", "warn": "#8a5a00", "user": "#0b6e78",
        "tool": "#6f3fb5", "chosen": "#d8e2f7", "quote": "#fbe9a6",
    },
}  # fmt: skip

THEMES = {
    name: Theme(
        name=name,
        dark=name == "dark",
        primary=c["accent"],
        accent=c["accent"],
        foreground=c["text"],
        background=c["background"],
        surface=c["background"],
        panel=c["panel"],
        success=c["good"],
        error=c["bad"],
        warning=c["warn"],
        variables={
            "border-blurred": c["line"],
            "scrollbar": c["line"],
            "scrollbar-background": c["background"],
        },
    )
    for name, c in _COLOURS.items()
}

STYLES: dict[str, Styles] = {
    name: {
        "": "",
        "strong": "bold",
        "page": f"{c['text']} on {c['background']}",
        "bar": f"on {c['panel']}",
        **{tone: c[tone] for tone in ("dim", "accent", "warn", "user", "tool", "line")},
        **{tone: f"bold {c[tone]}" for tone in ("good", "bad")},
        **{f"{tone} badge": f"bold reverse {c[tone]}" for tone in ("good", "bad", "warn", "accent")},
        "string": c["good"],
        "key": f"bold {c['accent']}",
        "chosen": f"on {c['chosen']}",
        "quote": f"bold underline {c['text']} on {c['quote']}",
        "match": "reverse",
    }
    for name, c in _COLOURS.items()
}

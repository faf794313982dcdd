"""A page as one HTML file, as published formats 1 to 3 have it. Every text is escaped. Its output is frozen."""

from collections.abc import Iterator
from html import escape

from rehear.model.text import visible
from rehear.present.page import Bar, Cell, Page, Row, Section, Span, span_of

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #23262e; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin: 0 0 .75rem; } h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #d6d7d9; }
p { margin: .3rem 0; } p, td, summary { overflow-wrap: break-word; }
table { border-collapse: collapse; width: 100%; margin: .75rem 0; font-variant-numeric: tabular-nums; }
th { text-align: left; font-weight: 500; color: #636977; font-size: .85rem; }
th, td { padding: .3rem .9rem .3rem 0; vertical-align: top; } td { border-top: 1px solid #ececee; }
td.note { border: 0; padding: 0 0 .4rem 1rem; color: #636977; font-size: .9rem;
  white-space: pre-wrap; overflow-wrap: anywhere; }
.good { color: #1a7436; font-weight: 700; } .bad { color: #bd2336; font-weight: 700; }
.warn { color: #8a5a00; font-weight: 600; }
.short { white-space: nowrap; }
.dim, .foot { color: #636977; } .foot { font-size: .85rem; } .strong { font-weight: 700; }
.stamp { display: inline-block; border: 2px solid; border-radius: .4rem; padding: .2rem .9rem;
  margin: 0 .5rem .75rem 0; font-size: 1.4rem; }
details { border-top: 1px solid #ececee; padding: .3rem 0; } summary { cursor: pointer; }
svg { vertical-align: middle; } tr { break-inside: avoid; } h2 { break-after: avoid; }
@media print { body { margin: 0; font-size: 10.5pt; } .appendix { display: none; } }
"""
_SHORT_CELL = 25
"""A cell with fewer characters than this is kept on one line."""
_BAR_MARGIN = 6
_BAR_LENGTH = 168
"""In pixels, as the margin on either side of it is."""


def render(title: str, stamps: list[Span], page: Page, appendix: Page) -> str:
    """Return a whole HTML file, with the stamps under its title. The appendix is folded, and left out of print."""
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{_text(title)}</title><style>{_STYLE}</style><h1>{_text(title)}</h1>",
    ]
    for stamp in stamps:
        lines.append(f'<span class="stamp {stamp.tone}">{_text(stamp.text)}</span>')
    for section in page:
        if section.title:
            lines.append(f"<h2>{_text(section.title)}</h2>")
        lines += _body(section)
    if appendix:
        lines += _appendix(appendix)
    lines.append("</html>\n")
    return "\n".join(lines)


def _appendix(sections: Page) -> Iterator[str]:
    yield '<div class="appendix"><h2>The transcripts behind fails and overturns</h2>'
    for section in sections:
        body = "".join(_body(section))
        yield f"<details><summary>{_text(section.title)}</summary>{body}</details>"
    yield "</div>"


def _body(section: Section) -> Iterator[str]:
    """Yield a section's sentences, table and footnote. Plots are not drawn."""
    for sentence in section.sentences:
        yield f"<p>{_text(sentence)}</p>"
    if section.rows:
        yield "<table>"
        if any(section.columns):
            headings = "".join(f"<th>{_text(heading)}</th>" for heading in section.columns)
            yield f"<tr>{headings}</tr>"
        for row in section.rows:
            yield from _row(row)
        yield "</table>"
    if section.footnote:
        yield f'<p class="foot">{_text(section.footnote)}</p>'


def _row(row: Row) -> Iterator[str]:
    cells = "".join(_cell(cell) for cell in row.cells)
    yield f"<tr>{cells}</tr>"
    if row.note:
        yield f'<tr><td class="note" colspan="{len(row.cells)}">{_text(row.note)}</td></tr>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, Bar):
        return f"<td>{_bar(cell)}</td>"
    if len(span_of(cell).text) < _SHORT_CELL:
        return f"<td class=short>{_text(cell)}</td>"
    return f"<td>{_text(cell)}</td>"


def _bar(bar: Bar) -> str:
    """Draw an interval in SVG: a band on a grey line, an upright for the limit and a dot for the estimate."""
    if bar.low is None or bar.high is None:
        return ""
    shapes = [
        f'<path d="M{_BAR_MARGIN} 9H{_BAR_MARGIN + _BAR_LENGTH}" stroke="#d6d7d9" stroke-width="2"/>',
        f'<path d="M{_x(bar.low)} 9H{_x(bar.high)}" stroke="#8fb0ee" stroke-width="9" stroke-linecap="round"/>',
    ]
    if bar.limit is not None:
        shapes.append(f'<path d="M{_x(bar.limit)} 0V18" stroke="#bd2336" stroke-width="2"/>')
    if bar.estimate is not None:
        shapes.append(f'<circle cx="{_x(bar.estimate)}" cy="9" r="4.5" fill="#173d87"/>')
    width = _BAR_LENGTH + 2 * _BAR_MARGIN
    label = f"{bar.low:.0%} to {bar.high:.0%}"
    return f'<svg width="{width}" height="18" role="img" aria-label="{label}">{"".join(shapes)}</svg>'


def _x(share: float) -> str:
    """Return the x coordinate of a share on a bar. One outside 0 to 1 falls on the nearer end."""
    clamped = min(max(share, 0), 1)
    return f"{_BAR_MARGIN + _BAR_LENGTH * clamped:.1f}"


def _text(content: str | Span) -> str:
    """Return a text escaped, and in a span whose class is its tone."""
    span = span_of(content)
    text = escape(visible(span.text))
    return f'<span class="{span.tone}">{text}</span>' if span.tone else text

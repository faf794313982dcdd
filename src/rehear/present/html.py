"""A page as one HTML file with no script and nothing to fetch. Every text is escaped."""

from collections.abc import Iterator
from html import escape

from rehear.model.text import visible
from rehear.present.page import Bar, Cell, Page, Section, Span, span_of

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


def _text(said: str | Span) -> str:
    span = span_of(said)
    text = escape(visible(span.text))
    return f'<span class="{span.tone}">{text}</span>' if span.tone else text


def _bar(bar: Bar) -> str:
    if bar.low is None or bar.high is None:
        return ""

    def x(share: float) -> str:
        return f"{6 + 168 * min(max(share, 0), 1):.1f}"

    shapes = ['<path d="M6 9H174" stroke="#d6d7d9" stroke-width="2"/>']
    shapes.append(f'<path d="M{x(bar.low)} 9H{x(bar.high)}" stroke="#8fb0ee" stroke-width="9" stroke-linecap="round"/>')
    if bar.mark is not None:
        shapes.append(f'<path d="M{x(bar.mark)} 0V18" stroke="#bd2336" stroke-width="2"/>')
    if bar.estimate is not None:
        shapes.append(f'<circle cx="{x(bar.estimate)}" cy="9" r="4.5" fill="#173d87"/>')
    return (
        f'<svg width="180" height="18" role="img" aria-label="{bar.low:.0%} to {bar.high:.0%}">{"".join(shapes)}</svg>'
    )


def _cell(cell: Cell) -> str:
    if isinstance(cell, Bar):
        return f"<td>{_bar(cell)}</td>"
    return f"<td{' class=short' * (len(span_of(cell).text) < 25)}>{_text(cell)}</td>"


def _body(section: Section) -> Iterator[str]:
    yield from (f"<p>{_text(said)}</p>" for said in section.sentences)
    if section.rows:
        yield "<table>"
        if any(section.columns):
            yield f"<tr>{''.join(f'<th>{_text(name)}</th>' for name in section.columns)}</tr>"
        for row in section.rows:
            yield f"<tr>{''.join(map(_cell, row.cells))}</tr>"
            if row.note:
                yield f'<tr><td class="note" colspan="{len(row.cells)}">{_text(row.note)}</td></tr>'
        yield "</table>"
    if section.footnote:
        yield f'<p class="foot">{_text(section.footnote)}</p>'


def render(title: str, stamps: list[Span], page: Page, appendix: Page) -> str:
    """The appendix's sections are folded, and left out of print."""
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{_text(title)}</title><style>{_STYLE}</style><h1>{_text(title)}</h1>",
        *(f'<span class="stamp {stamp.tone}">{_text(stamp.text)}</span>' for stamp in stamps),
    ]
    for section in page:
        lines += [*[f"<h2>{_text(section.title)}</h2>"] * bool(section.title), *_body(section)]
    if appendix:
        lines.append('<div class="appendix"><h2>The transcripts behind fails and overturns</h2>')
        lines += (f"<details><summary>{_text(s.title)}</summary>{''.join(_body(s))}</details>" for s in appendix)
        lines.append("</div>")
    return "\n".join([*lines, "</html>\n"])

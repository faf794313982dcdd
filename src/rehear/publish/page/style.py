"""The page's style sheet. Colour only repeats what a word or a sign says, so the page prints in black and white."""

STYLE = """
:root { --ink: #1b2029; --quiet: #565e6c; --rule: #d9dce1; --wash: #f5f6f8;
  --pass: #17683a; --fail: #ac1f30; --doubt: #855200; }
* { box-sizing: border-box; }
html { font: 16px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: #fff; }
body { margin: 0; }
main { max-width: 64rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; overflow-wrap: break-word; }
h1, h2, .finding, .key-figures b { font-family: Charter, "Bitstream Charter", Georgia, serif; }
h1 { font-size: 2.1rem; line-height: 1.15; margin: 0 0 .3rem; }
h2 { font-size: 1.3rem; line-height: 1.25; margin: 2.4rem 0 .7rem; padding-bottom: .3rem;
  border-bottom: 1.5px solid var(--ink); }
h3 { font-size: 1rem; margin: 1.6rem 0 .3rem; }
p, ul, ol { margin: .45rem 0; } ul, ol { padding-left: 1.3rem; } li { margin: .3rem 0; }
code { font: .85em ui-monospace, Menlo, Consolas, monospace; overflow-wrap: anywhere; }
small { display: block; font-size: .82rem; line-height: 1.35; color: var(--quiet); font-weight: 400; }
.quiet, .key { color: var(--quiet); } .key, .names { font-size: .85rem; }
.kicker { margin: 0 0 .2rem; font-size: .78rem; font-weight: 700; letter-spacing: .12em; text-transform: uppercase;
  color: var(--quiet); }

.verdict { --tone: var(--doubt); --tint: #fdf7ea; display: grid; grid-template-columns: 12.5rem minmax(0, 1fr);
  margin-top: 1.1rem; border: 2px solid var(--tone); border-radius: .5rem; }
.is-pass { --tone: var(--pass); --tint: #eff8f2; } .is-fail { --tone: var(--fail); --tint: #fdf2f3; }
.is-none { --tone: var(--quiet); --tint: var(--wash); }
.stamp { padding: 1.1rem .6rem; text-align: center; color: var(--tone); background: var(--tint);
  border-right: 1px solid var(--tone); border-radius: .4rem 0 0 .4rem; }
.stamp p { margin: .1rem 0; font-weight: 700; font-size: .9rem; letter-spacing: .07em; }
.stamp .large { font-size: 2.8rem; line-height: 1.1; letter-spacing: .03em; }
.stamp .medium { font-size: 1.1rem; line-height: 2; letter-spacing: 0; }
.statement { padding: .7rem 1.3rem; }
.finding { font-size: 1.25rem; line-height: 1.3; font-weight: 700; }
.alarm { color: var(--fail); font-weight: 700; }
.groups small { display: inline; }
.groups > span { display: inline-block; margin-left: .9rem; overflow-wrap: anywhere; }
.warnings { margin: .7rem 0; padding: 0 .9rem .2rem; background: #fdf7ea; border-left: 4px solid var(--doubt);
  font-size: .94rem; line-height: 1.4; }
.warnings ol { padding-left: 1.7rem; }
.warnings h2 { font: 700 .85rem/1.4 system-ui, sans-serif; letter-spacing: .07em; text-transform: uppercase;
  color: var(--doubt); margin: 0; padding: .6rem 0 0; border: 0; }
.warnings li::marker { font-weight: 700; } .warnings b { white-space: nowrap; }

.key-figures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1.5rem; margin-top: 1.3rem; }
.key-figures p { margin: 0; padding-left: .9rem; border-left: 2px solid var(--rule); color: var(--quiet);
  font-size: .9rem; line-height: 1.35; }
.key-figures b { display: block; font-size: 1.6rem; line-height: 1.25; color: var(--ink); }
.side-by-side { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 2.5rem; font-size: .94rem; }
dl { margin: 0; } dt { color: var(--quiet); } dd { margin: 0; }
dl > div { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); gap: 0 1rem; padding: .25rem 0; }
.columns { columns: 20rem; column-gap: 2.5rem; } .columns li { margin: 0 0 .15rem; }
.caveat { padding: .3rem .7rem; background: #fdf7ea; border-left: 4px solid var(--doubt); font-weight: 600; }
.terms { font-size: .9rem; } .terms dt { color: var(--ink); font-weight: 600; }
.command { padding: .5rem .8rem; background: var(--wash); border: 1px solid var(--rule); border-radius: .3rem; }

table { width: 100%; margin: .5rem 0; border-collapse: collapse; font-size: .94rem;
  font-variant-numeric: tabular-nums; }
table + table { margin-top: 1.4rem; }
th, td { padding: .4rem 1rem .4rem 0; text-align: left; vertical-align: top; }
th:last-child, td:last-child { padding-right: 0; }
th { font-size: .8rem; font-weight: 600; line-height: 1.25; color: var(--quiet); vertical-align: bottom; }
td { max-width: 17rem; } td:first-child { min-width: 9rem; } td p { margin: 0 0 .25rem; }
tbody { border-top: 1px solid var(--rule); } tbody:last-child { border-bottom: 1px solid var(--rule); }
.note td, .prose td:first-child { overflow-wrap: anywhere; }
.note td { max-width: none; padding-top: 0; font-size: .85rem; color: var(--quiet); }
.prose td:first-child { width: 72%; max-width: none; }
.disputes { table-layout: fixed; font-size: .88rem; } .disputes th:first-child { width: 26%; }
.outcome { white-space: nowrap; color: var(--doubt); } .outcome::before { content: "? "; }
.outcome.pass { color: var(--pass); } .outcome.pass::before { content: "✓ "; }
.outcome.pass.unsettled, .is-qualified .outcome.pass { color: var(--doubt); }
.range { white-space: nowrap; }
.outcome.fail { color: var(--fail); } .outcome.fail::before { content: "✕ "; }
svg { display: block; margin-top: .2rem; } .axis { stroke: #b9bec7; } .limit { stroke: var(--ink); stroke-width: 1.5; }
.band { stroke: #a5b9de; stroke-width: 8; } circle { fill: #16336b; }

.said { display: block; margin-bottom: .3rem; } .said .quiet { font-size: .85em; }
q { display: block; quotes: none; margin: .1rem 0; padding-left: .7rem; border-left: 2px solid var(--rule);
  white-space: pre-wrap; overflow-wrap: anywhere; }
details { border-top: 1px solid var(--rule); font-size: .9rem; } summary { padding: .4rem 0; cursor: pointer; }
.marks { margin: .3rem 0 .7rem; padding: .3rem .9rem; background: var(--wash); border-radius: .3rem; }
.question { font-weight: 600; white-space: pre-wrap; }
.transcript { margin-bottom: 1rem; } .transcript dd { white-space: pre-wrap; overflow-wrap: anywhere; }
.on-paper { display: none; }

@media screen and (max-width: 44rem) {
  main { padding: 1.2rem 1rem 3rem; } h1 { font-size: 1.6rem; }
  .verdict, .key-figures, .side-by-side, .transcript > div, .terms > div { grid-template-columns: minmax(0, 1fr); }
  .stamp { padding: .5rem; border-right: 0; border-bottom: 1px solid var(--tone); border-radius: .4rem .4rem 0 0; }
  .stamp p + p { display: inline-block; margin: 0 .5rem; }
  .statement { padding: .4rem .9rem; } .finding { font-size: 1.1rem; } .key-figures { gap: .8rem; }
  th, td { padding-right: .5rem; } td { overflow-wrap: anywhere; } td:first-child { min-width: 0; }
  :is(.wide, .disputes) thead, :is(.wide, .disputes) td:has(> span:empty) { display: none; }
  :is(.wide, .disputes), :is(.wide, .disputes) :is(tbody, tr, td) { display: block; max-width: none; }
  :is(.wide, .disputes) tbody { padding: .5rem 0; } :is(.wide, .disputes) td { padding: .1rem 0; }
  :is(.wide, .disputes) tr:not(.note) td:first-child { font-weight: 600; }
  .wide td + td { display: grid; grid-template-columns: 45% minmax(0, 1fr); gap: .5rem; }
  .wide td + td::before { content: attr(data-label); color: var(--quiet); font-size: .85rem; }
}

@page { margin: 15mm 16mm 17mm;
  @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt system-ui, sans-serif; } }
@media print {
  html { font-size: 9pt; --quiet: #444; } main { max-width: none; padding: 0; }
  th, td { padding-block: .25rem; }
  h2 { margin-top: 1.5rem; } h2, h3, thead { break-after: avoid; } .key { break-before: avoid; }
  thead { display: table-header-group; }
  tbody, tr, li, dl > div, .short, .whole, .key-figures, .key { break-inside: avoid; }
  .on-screen { display: none; } .on-paper { display: block; }
}
"""

"""Which rules the cases cite. This needs no run."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rehear.model.rules import Rule, RuleBook, cited_document, stored_rule


@dataclass(frozen=True)
class CitedRule:
    """A rule, and the spellings by which cases cite it. It may have none."""

    name: str
    file: str
    text: str
    citations: tuple[str, ...]


@dataclass(frozen=True)
class Citations:
    """Some rules against what the cases cite."""

    rules: list[CitedRule]
    unknown: list[str]
    """Cited, but not in the file that they name."""
    unchecked: list[str]
    """Cited, in a specification that was not given."""
    ambiguous: dict[str, list[str]] = field(default_factory=dict)
    """Citations that fit a rule in each of several files, with those files. They cover none."""


def citations_of(rules: Iterable[tuple[str, str]], cited: Iterable[str]) -> Citations:
    """Find what each citation means among the rules that a policy holds."""
    book = RuleBook(stored_rule(name, text) for name, text in rules)
    spellings: dict[Rule, list[str]] = {rule: [] for in_file in book.by_file.values() for rule in in_file.values()}
    citations = sorted({citation for citation in cited if citation.strip()})
    unknown, unchecked, ambiguous = [], [], {}
    for citation in citations:
        found = book.find(citation)
        if len(found) == 1:
            spellings.setdefault(found[0], []).append(citation)
        elif found:
            ambiguous[citation] = [rule.file for rule in found]
        elif ":" in citation or book.files_named(citation):
            unknown.append(citation)
        else:
            unchecked.append(citation)
    documents = set(map(cited_document, citations))
    file_order = {file: position for position, file in enumerate(book.by_file)}
    cited_rules = [
        CitedRule(book.name(rule, documents), rule.file, rule.text, tuple(spellings[rule]))
        for rule in sorted(spellings, key=lambda rule: file_order[rule.file])
    ]
    return Citations(cited_rules, unknown, unchecked, ambiguous)


def exact_citations_of(rules: Iterable[tuple[str, str]], cited: Iterable[str]) -> Citations:
    """Match citations to whole names only. Results of formats 1 to 3 were published so, and this must not change."""
    by_key = {_exact_key(name): (name, text) for name, text in rules}
    spellings: dict[str, list[str]] = {}
    for name in sorted(cited):
        spellings.setdefault(_exact_key(name), []).append(name)
    cited_rules = [
        CitedRule(name, stored_rule(name, text).file, text, tuple(spellings.get(key, ())))
        for key, (name, text) in by_key.items()
    ]
    documents = {key.split()[0] for key in by_key}
    strays = [names[0] for key, names in spellings.items() if key and key not in by_key]
    unknown = [name for name in strays if ":" in name or _exact_key(name).split()[0] in documents]
    return Citations(cited_rules, unknown, unchecked=[name for name in strays if name not in unknown])


def _exact_key(name: str) -> str:
    spaced = name.replace(":", ": ").replace(",", ", ")
    return " ".join(spaced.split()).casefold()

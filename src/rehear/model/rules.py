"""Written rules, and finding the ones that a case cites.

A policy holds each rule as a name and its wording. The name says where the rule stands:

- `fr/country.md: Sellers, 2` is the second item listed under a heading.
- `spec.mdx: AIP 9.2` is a numbered section of a specification that is called AIP. Older policies hold only `AIP 9.2`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

RULES_LABEL = "rules"
"""The label by which a case names the rules that it tests."""
_LISTED = re.compile(r"(?P<file>.+?) ?: ?(?P<heading>.+?) ?, ?(?P<number>\d+)\.?")
_SECTION = re.compile(r"(?P<document>.+?)[:,]? (?:§ ?)?(?P<number>\d+(?:\.\d+)*)\.?")
_EMPHASIS = re.compile(r"[*_`]|\{#[^}]*\}")
"""What a heading may hold that nobody would cite: marks of emphasis, and an anchor."""


@dataclass(frozen=True)
class Rule:
    """An item listed under a heading, or a numbered section of a specification."""

    file: str
    number: str
    text: str
    heading: str = ""
    specification: str = ""
    """What its file is called in a citation such as `AIP 9.2`, if the rule is a section."""

    @property
    def stored_name(self) -> str:
        if self.specification:
            return f"{self.file}: {self.specification} {self.number}"
        return f"{self.file}: {self.heading}, {self.number}"


def stored_rule(name: str, text: str) -> Rule:
    """Return the rule that a policy holds under a name."""
    file, colon, place = name.partition(": ")
    before, _, number = (place if colon else name).rpartition(" ")
    if before.endswith(","):
        return Rule(file, number, text, heading=before.removesuffix(","))
    return Rule(file if colon else before, number, text, specification=before or name)


def folded(text: str) -> str:
    """Return a name in a form that does not depend on its case, its spaces or how its accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def heading_key(heading: str) -> str:
    """Return what two spellings of one heading have in common."""
    return folded(_EMPHASIS.sub("", heading).replace(":", ": ").replace(",", ", "))


def tails(path: str) -> list[str]:
    """Return a path and each shorter ending of it: `a/b/c.md`, `b/c.md`, `c.md`."""
    parts = path.replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def cited_document(citation: str) -> str:
    """Return the file or the specification that a citation names, folded, which is its first word at worst."""
    document, _, _ = _parts(citation)
    return document


def _parts(citation: str) -> tuple[str, str, str]:
    """Return a citation's document, heading and number. A section has no heading."""
    if listed := _LISTED.fullmatch(folded(citation)):
        return _document_key(listed["file"]), heading_key(listed["heading"]), listed["number"]
    if section := _SECTION.fullmatch(folded(citation)):
        return _document_key(section["document"]), "", section["number"]
    return folded(citation).partition(" ")[0], "", ""


def _document_key(name: str) -> str:
    return folded(name).replace("\\", "/").removeprefix("./")


def _stem(file: str) -> str:
    return re.sub(r"\.(mdx?|markdown|txt)$", "", PurePosixPath(tails(file)[0]).name, flags=re.IGNORECASE)


class RuleBook:
    """Some rules, and the ways to cite them."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.by_file: dict[str, dict[tuple[str, str], Rule]] = defaultdict(dict)
        """Each file's rules in their order, by heading key and number."""
        for rule in rules:
            self.by_file[rule.file][heading_key(rule.heading), rule.number] = rule
        self._own_names: dict[str, list[str]] = defaultdict(list)
        self._other_names: dict[str, list[str]] = defaultdict(list)
        for file in self.by_file:
            own, others = [file], tails(file)
            if specification := self._specification(file):
                own += [_stem(file), f"{file}: {specification}"]
                others.append(specification)
            for names, files in ((own, self._own_names), (others, self._other_names)):
                for key in set(map(_document_key, names)):
                    files[key].append(file)

    def files_named(self, citation: str) -> list[str]:
        """Return the files that a citation may mean. A file's whole name counts before the ending of another's."""
        document = cited_document(citation)
        return self._own_names.get(document) or self._other_names.get(document, [])

    def find(self, citation: str) -> list[Rule]:
        """Return the rules that a citation may mean: none if it is unknown, and several if it is ambiguous."""
        _, heading, number = _parts(citation)
        found = []
        for file in self.files_named(citation):
            rules = self.by_file[file]
            if (heading, number) in rules:
                found.append(rules[heading, number])
            elif parts := [rule for rule in rules.values() if not heading and rule.number.startswith(f"{number}.")]:
                # A section that has no words of its own is no rule until a case cites it.
                found.append(replace(parts[0], number=number, text=""))
        return found

    def name(self, rule: Rule, cited_documents: set[str]) -> str:
        """Return the name that a rule is shown by. A section goes by what the cases call its file, if that is clear."""
        if not rule.specification:
            return rule.stored_name
        is_cited_so = _document_key(rule.specification) in cited_documents
        name = f"{rule.specification if is_cited_so else _stem(rule.file).upper()} {rule.number}"
        return name if self.files_named(name) == [rule.file] else rule.stored_name

    def _specification(self, file: str) -> str:
        return next(iter(self.by_file[file].values())).specification

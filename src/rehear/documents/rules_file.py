"""Rules files: Markdown in which each numbered section, or else each item listed under a `##` heading, is a rule."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.markdown_text import LISTED_LINE, MARKDOWN_SUFFIXES, MarkdownText, Part
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.rules import Rule, RuleBook, cited_document, folded, heading_key, tails
from rehear.model.versions import versions_of

_NUMBERED_TITLE = re.compile(r"(?P<number>\d+(?:\.\d+)*)\.?\s+(?P<title>\S.*)")
"""A heading such as `9.2 Prices`."""
_CALLED = re.compile(r"(?P<specification>\w[\w -]*)=(?P<path>.+)")
"""A file that is given with the name by which it is cited: `AIP=docs/spec.mdx`."""
_NOT_IN_INITIALS = {"a", "an", "and", "for", "of", "on", "the", "spec", "specification", "draft", "version"}


@dataclass(frozen=True)
class RulesFile:
    """A file of rules, and the name that its rules go by."""

    name: str
    path: Path
    specification: str = ""
    """What the user says that cases call it, as in `AIP 9.2`."""

    def text(self) -> str:
        return read_text(self.path, LARGEST_HAND_WRITTEN).replace("\r\n", "\n")


def document_versions(name: str, text: str) -> dict[str, str]:
    """Return a file's digest and any version that it states, as a subject holds them."""
    return versions_of(name, text, MarkdownText(text).version if _is_markdown(name) else "")


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


# Which files hold rules


def rules_files(folder: Path, names: Iterable[str]) -> list[RulesFile]:
    """Return the files that a suite or policy lists. One in a listed folder is named by its path from there."""
    files = []
    for name in names:
        path = folder / name
        if path.is_dir():
            files += _files_in(path)
        elif not path.exists() and (called := _CALLED.fullmatch(name)):
            files.append(RulesFile(called["path"], folder / called["path"], called["specification"]))
        else:
            files.append(RulesFile(name, path))
    return _named_apart(files)


def _files_in(folder: Path) -> list[RulesFile]:
    """Return a folder's Markdown files. MDX files are the pages of a site, so those without rules are left out."""
    paths = sorted(path for suffix in MARKDOWN_SUFFIXES for path in folder.rglob(f"*{suffix}"))
    files = [RulesFile(path.relative_to(folder).as_posix(), path) for path in paths]
    files = [file for file in files if file.path.suffix == ".md" or _rules_in(file, ())]
    if not files:
        raise InputError(folder, "the folder holds no .md or .mdx file with rules")
    return files


def skill_rules_files(folder: Path, names: Iterable[str], citations: Collection[str]) -> list[RulesFile]:
    """Return those of a skill's files that are rules files, as nothing in a skill says which are.

    They are the files that cases cite, their namesakes, and all in the same subfolders. So citing `fr/country.md`
    brings in `gb/country.md`, which no case may test yet, but not the list of tools that lies beside `countries/`.
    """
    candidates = [_named_as_cited(RulesFile(name, folder / name), citations) for name in names if _is_markdown(name)]
    book = RuleBook(rule for file in candidates for rule in _rules_in(file, citations))
    cited = {Path(file).name for citation in citations for file in book.files_named(citation)}
    subfolders = {file.path.parent for file in candidates if file.path.name in cited} - {folder}
    files = [
        file
        for file in candidates
        if file.name in book.by_file and (file.path.name in cited or subfolders.intersection(file.path.parents))
    ]
    parents = [file.path.parent for file in files if file.path.parent != folder]
    shared = Path(os.path.commonpath(parents)) if parents else folder
    return [
        file if file.path.parent == folder else replace(file, name=file.path.relative_to(shared).as_posix())
        for file in files
    ]


def _named_apart(files: Iterable[RulesFile]) -> list[RulesFile]:
    """Return each file once, under the last name that it was given. Namesakes take as much path as tells them apart."""
    by_path = {file.path.resolve(): file for file in files}
    distinct = []
    for path, file in by_path.items():
        namesakes = [other for other, named in by_path.items() if named.name == file.name]
        shared = os.path.commonpath(namesakes)
        distinct.append(replace(file, name=path.relative_to(shared).as_posix()) if len(namesakes) > 1 else file)
    return distinct


def _named_as_cited(file: RulesFile, citations: Collection[str]) -> RulesFile:
    """Return a file under a longer ending of its path, if a case cites it so. Any shorter one is found anyway."""
    cited = set(map(cited_document, citations))
    longer = [tail for tail in tails(file.path.resolve().as_posix()) if folded(tail) in cited]
    is_found = not longer or longer[0] in tails(file.name)
    return file if is_found else replace(file, name=longer[0])


# The rules in a file


def read_rules(files: Iterable[RulesFile], citations: Collection[str] = ()) -> dict[str, str]:
    """Return the wording of every rule in some files, by its stored name. `citations` are those of the cases."""
    rules: dict[str, str] = {}
    for file in _named_apart(_named_as_cited(file, citations) for file in files):
        file_rules = _rules_in(file, citations)
        if not file_rules:
            cause = "it holds no rules: they are listed lines under a ## heading, or numbered sections"
            raise InputError(file.path, cause)
        rules |= {rule.stored_name: rule.text for rule in file_rules}
    return rules


def _rules_in(file: RulesFile, citations: Collection[str]) -> list[Rule]:
    """Return a file's rules. Those of a specification are its sections, and its lists are not rules."""
    markdown = MarkdownText(file.text())
    specification = file.specification or _initials(markdown.title) or file.path.stem.upper()
    sections = list(_section_rules(file.name, specification, markdown.parts))
    listed = list(_listed_rules(file.name, markdown.parts))
    has_subsections = any("." in rule.number for rule in sections)
    is_cited_by_section = any(map(RuleBook(sections).find, citations))
    return sections if file.specification or has_subsections or is_cited_by_section or not listed else listed


def _initials(title: str) -> str:
    """Return what a title is called for short: `AIP` for `Agentic Insurance Protocol`, and for `AIP specification`."""
    if given := re.search(r"\(([A-Z]\w*[A-Z])\)", title):
        return given[1]
    words = [word for word in re.findall(r"\b[^\W\d_]{2,}\b", title) if word.lower() not in _NOT_IN_INITIALS]
    return words[0] if len(words) == 1 else "".join(word[0] for word in words).upper()


def _section_rules(file: str, specification: str, parts: list[Part]) -> Iterator[Rule]:
    """Yield each numbered section, but for those that hold nothing besides their subsections."""
    titles: dict[str, list[str]] = {}
    with_words = set()
    number = ""
    for part in parts:
        if part.level > 1 and (numbered := _NUMBERED_TITLE.fullmatch(part.title)):
            number = numbered["number"]
            titles.setdefault(number, []).append(numbered["title"])
        if any(part.lines):
            with_words.add(number)
    for number, its_titles in titles.items():
        if number in with_words or not any(other.startswith(f"{number}.") for other in titles):
            yield Rule(file, number, "; ".join(its_titles), specification=specification)


def _listed_rules(file: str, parts: list[Part]) -> Iterator[Rule]:
    """Yield each item listed under a `##` heading. A heading that comes again is cited as `Sellers #2`."""
    times_met: Counter[str] = Counter()
    heading = ""
    number = 0
    for part in parts:
        if part.level <= 2:
            heading = part.title if part.level == 2 else ""
            number = 0
        if part.level == 2:
            key = heading_key(heading)
            times_met[key] += 1
            heading += f" #{times_met[key]}" if times_met[key] > 1 else ""
        for text in _items(part.lines) if heading else ():
            number += 1
            yield Rule(file, str(number), text, heading=heading)


def _items(lines: list[str]) -> list[str]:
    """Return the first paragraph of each listed item that is not nested in another."""
    items: list[str] = []
    nested_from = None
    may_wrap = False
    for line in lines:
        listed = LISTED_LINE.fullmatch(line)
        if listed and (nested_from is None or len(listed["indent"]) < nested_from):
            items.append(listed["text"])
            nested_from = len(listed["indent"]) + 2
            may_wrap = True
        elif listed or not line:
            may_wrap = False
        elif may_wrap and not line.lstrip().startswith(("</", "|")):
            items[-1] += f" {line.strip()}"
        elif not line.startswith(" "):
            nested_from = None
    return items

"""All that a source holds about a trial, as far as the reviewer may see it."""

from functools import cached_property
from pathlib import Path
from typing import Any

from rehear.files.json_data import dump_json, parse_json
from rehear.model.details import Attachment, Detail, Details
from rehear.model.records import Trial
from rehear.workspace.operations.saving_files import save_new_file
from rehear.workspace.session import view_building
from rehear.workspace.session.detail_mask import DetailMask
from rehear.workspace.session.detail_texts import grade_detail, labelled, question_text, rating_detail
from rehear.workspace.session.payloads import Payloads
from rehear.workspace.session.views import JudgementView
from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore

RAW_RECORD = "Raw record"
_STAND_IN_PARTS = (", not shown]", " bytes that are not text, sha256 ")
"""Part of what readers put in a transcript in place of a picture, or of a file that is not text."""


def has_stand_in(trial: Trial) -> bool:
    """Return whether a trial may have attachments. A caller that holds the trial can ask this without a read."""
    return _holds_stand_in("\n".join([*(message.content for message in trial.messages), *trial.files.values()]))


class TrialDetails:
    """The details of the trial that a judgement is about."""

    def __init__(self, store: OpenStore, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility

    def sections(self, run: str, slot: int) -> list[Detail]:
        """Return the facts, the question, its grades, what the source holds besides, and last the raw record."""
        record = self._record(run, slot)
        check = self._store.judged_run(run).check(slot)
        return [record.facts(), *record.question_and_grades(slot), *record.sections(first=check.name)]

    def attachments(self, run: str, slot: int) -> list[Attachment]:
        """Return the pictures and other files that have a stand-in in the transcript."""
        record = self._record(run, slot)
        return record.attachments() if has_stand_in(record.trial) else []

    def files(self, run: str, slot: int) -> list[Attachment]:
        """Return all that can be saved of a trial."""
        return self._record(run, slot).files()

    def save(self, run: str, file: Attachment, path: Path) -> None:
        """Write one of a trial's files to a path at which there is none yet."""
        with self._visibility.masking_errors(run):
            save_new_file(self._store, path, file.data)

    def _record(self, run: str, slot: int) -> "TrialRecord":
        return TrialRecord(self._store, self._visibility, run, self._store.trial(run, slot))


class TrialRecord:
    """One trial with its raw record, which is read when first needed. All that it returns has passed `Visibility`."""

    def __init__(self, store: OpenStore, visibility: Visibility, run: str, trial: Trial) -> None:
        self._store = store
        self._visibility = visibility
        self._run = run
        self._stored = store.run(run)
        self.trial = trial

    def facts(self) -> Detail:
        """Return where the trial stands, how it ended, and the format's facts, such as tokens and time."""
        trial = self.trial
        run = self._stored.run
        subject = {} if self._mask else run.subject
        entries = [
            *((f"Tested {key}", value) for key, value in subject.items()),
            ("Date", run.date),
            ("Source", self._stored.origin.path),
            ("Case", trial.case),
            ("Repeat", str(trial.repeat)),
            *((f"Label {key}", ", ".join(values)) for key, values in trial.labels.items()),
            ("Error", trial.error),
            *(("Warning", warning) for warning in trial.warnings),
            *self._details.facts.items(),
        ]
        text = f"Run: {self._visibility.title(self._run)}\n{self.masked(labelled(entries))}"
        return Detail("Facts", text, reveals_judge=False)

    def question_and_grades(self, slot: int) -> list[Detail]:
        """Return the question of one of the trial's judgements, and each of its grades that may be seen."""
        state = self._store.state(self._run)
        whole = view_building.whole_judgement(self._store, state, slot, adjudicating=False)
        view = self._visibility.judgement(state, whole)
        question = Detail("Question", question_text(view.check, view.scale), (view.check.name,), reveals_judge=False)
        grades = [
            grade_detail(grade, self._visibility.judge_name(self._run, grade.judge), view.scale)
            for grade in view.grades
        ]
        return [self._masked_detail(detail) for detail in (question, *grades)]

    def questions_to_grade(self) -> list[Detail]:
        """Return the questions that no judge has answered yet."""
        graded = {grade.check.name for grade in self.trial.grades}
        return [
            self._masked_detail(Detail("Question, not graded yet", question_text(check, check.scale), (check.name,)))
            for check in self.trial.asks
            if check.name not in graded
        ]

    def ratings(self, views: list[JudgementView]) -> list[Detail]:
        """Return people's marks in the source: all of them, or while any may be hidden, those in these views."""
        on_view = dict.fromkeys(rating for view in views for rating in view.ratings)
        return [
            self._masked_detail(rating_detail(mark)) for mark in (on_view if self._why_withheld else self.trial.ratings)
        ]

    def sections(self, first: str = "") -> list[Detail]:
        """Return the format's sections, and last the raw record or why it is withheld.

        Those about the check `first` lead, and those about the whole trial come before those about other checks.
        """
        shown = [part for part in self._details.sections if self._visibility.shows_detail(self._run, self.trial, part)]
        shown.sort(key=lambda part: (first not in part.checks, bool(part.checks)))
        payloads = Payloads(self._details.attachments)
        record = payloads.noted(self._parsed)
        sections = [
            self._masked_detail(part._replace(title=_title(part, first), text=payloads.noted(part.text)))
            for part in shown
        ]
        sections += self._older_reader()
        if why := self._why_withheld:
            return [*sections, Detail("Withheld", why, reveals_judge=False)]
        return [*sections, Detail(RAW_RECORD, dump_json(self._mask.json(record) if self._mask else record, indent=2))]

    def attachments(self) -> list[Attachment]:
        """Return the pictures and other files that the format finds in the record."""
        return [self._masked_attachment(attachment) for attachment in self._details.attachments]

    def files(self) -> list[Attachment]:
        """Return the attachments, the files elsewhere in the raw record, and the output files that are text."""
        # A text file's own bytes would show the names that are masked.
        attachments = [attachment for attachment in self.attachments() if attachment.stand_in or not self._mask]
        stand_ins = {attachment.stand_in for attachment in attachments if attachment.stand_in}
        kept_exactly = {attachment.name for attachment in attachments if not attachment.stand_in}
        texts = [
            Attachment(name, content.encode(), stand_in=content)
            for name, content in self._visibility.masked_trial(self._run, self.trial).files.items()
            if name not in kept_exactly and content not in stand_ins and not _is_stand_in(content)
        ]
        payloads = Payloads(self._details.attachments)
        if not self._why_withheld:
            payloads.noted(self._parsed)
        return [*attachments, *payloads.others, *texts]

    def masked(self, text: str) -> str:
        """Return a text about this trial as it is shown."""
        return self._mask.text(text) if self._mask else text

    def _masked_detail(self, detail: Detail) -> Detail:
        checks = tuple(map(self.masked, detail.checks))
        return detail._replace(title=self.masked(detail.title), text=self.masked(detail.text), checks=checks)

    def _masked_attachment(self, attachment: Attachment) -> Attachment:
        # The stand-in must be masked just as the transcript is, to be found there.
        as_in_transcript = self._visibility.text_masker(self._run)
        return attachment._replace(name=self.masked(attachment.name), stand_in=as_in_transcript(attachment.stand_in))

    def _older_reader(self) -> list[Detail]:
        """Return a section that says to import the source again, if its reader has improved since."""
        from rehear.formats.details import reader_version

        origin = self._stored.origin
        if origin.reader >= reader_version(origin.format):
            return []
        text = (
            "An older rehear stored this run, and kept less of its source. Import the source again to see all of it;"
            f" decisions are kept.\nSource: {self.masked(origin.path)}"
        )
        return [Detail("Import the source again", text, reveals_judge=False)]

    @cached_property
    def _record(self) -> bytes:
        return self._store.runs_file.record(self._stored.id, self.trial.case, self.trial.repeat)

    @cached_property
    def _parsed(self) -> Any:
        """The record as data. Where none was kept, it is the trial as a line of a run file."""
        from rehear.documents.run_file import to_line

        if self._record:
            return parse_json(self._record, "the raw record")
        return to_line(self.trial, self._stored.origin.key)

    @cached_property
    def _details(self) -> Details:
        # It brings in every format, which opening the app should not wait for.
        from rehear.formats.details import details_of

        return details_of(self._stored.origin.format, self._record, self.trial)

    @cached_property
    def _why_withheld(self) -> str:
        return self._visibility.why_record_is_withheld(self._run, self.trial, self._record)

    @cached_property
    def _mask(self) -> DetailMask | None:
        return self._visibility.detail_mask(self._run, self._parsed) if self._visibility.is_masked(self._run) else None


def _title(section: Detail, check_on_view: str) -> str:
    """Return a section's title, with the checks that it is about unless one of them is on view or named already."""
    if check_on_view in section.checks or all(check in section.title for check in section.checks):
        return section.title
    return f"{section.title} ({', '.join(section.checks)})"


def _is_stand_in(content: str) -> bool:
    """Return whether an output file's content only stands for bytes that are not text."""
    return "\n" not in content and content.startswith("[") and content.endswith("]") and _holds_stand_in(content)


def _holds_stand_in(text: str) -> bool:
    return any(part in text for part in _STAND_IN_PARTS)

"""Importing a million judgements, beside release 1."""

from pathlib import Path

import data
from measuring import REHEAR, measure, release_1, row


def run():
    Path("policy.yaml").write_text(data.POLICY)
    arguments = ["import", data.run_file(Path("million.jsonl"), 200_000), "--policy", "policy.yaml", "--store"]
    ours = measure(*REHEAR, *arguments, "million-import")
    seconds, megabytes = measure(*release_1(), *arguments, "million-import-1") if release_1() else (None, None)
    work = "import 1,000,000 judgements in 200,000 trials"
    row(work, ours.seconds, "s", beside=seconds, of="release 1", target="ratio at most 0.6")
    row("its memory", ours.megabytes, "MB", beside=megabytes, of="release 1", target="under 500 MB")

"""A publisher who edits the zip, and makes its digests and figures agree, is still noticed."""

import re
from pathlib import Path

import pytest

from rehear.documents.published_result import MANIFEST, SIGNATURE, PublishedResult, pack
from rehear.model.ledger import AuditStart
from rehear.publish import signing
from rehear.workspace import verify

from forging import forge, kinds, said
from support import review_all, score, trial

GATE = "gates: [{measure: pass_share, at_least: 0.5}]"


@pytest.fixture
def honest(space, load, rehear):
    load([trial(f"c{n}", "fail" if n < 2 else "pass") for n in range(8)], GATE, size=8)
    review_all(space)
    space.publish("r.zip")
    assert verify("r.zip")["warnings"] == [] and "no warning" in rehear("verify", "r.zip", "--strict").stdout


@pytest.mark.parametrize("manifest", [{}, {"rehear": "9.9"}, {"rehear": "0.1.0", "rehear_result": 3}])
def test_an_edited_page_never_just_holds(honest, rehear, manifest):
    found = verify(forge(page=lambda page: page.replace(b"</style>", b"td{display:none}</style>"), **manifest))
    assert found["problems"] or "page" in kinds(found)
    rehear("verify", "forged.zip", "--strict", code=1)
    assert not verify(forge(page=lambda page: re.sub(rb"6( of |/)8", rb"8\g<1>8", page), **manifest))["holds"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_lowered_format_holds_with_a_warning(honest, version):
    found = verify(forge(rehear_result=version))
    assert found["holds"] and "format" in kinds(found)


def test_the_named_signer_must_have_signed(honest, space, keys):
    space.publish("r.zip", key="mine")
    assert verify("r.zip")["holds"]
    files = PublishedResult.open(Path("r.zip")).files
    pack(Path("bad.zip"), {name: data for name, data in files.items() if name != SIGNATURE})
    assert "the signature is missing" in said(verify("bad.zip"))
    pack(Path("bad.zip"), files | {SIGNATURE: signing.sign(files[MANIFEST], Path("theirs"))})
    assert "but the signature is from" in said(verify("bad.zip", key="theirs.pub"))


def test_an_audit_cannot_start_from_answers_that_nobody_gave(space, load):
    load([trial(f"c{n}", "pass") for n in range(20)], "gates: [{measure: pass_share, at_least: 0.9}]", size=0)
    space.settle()
    space.publish("r.zip")
    invented = tuple(("r", f"c{n}", 1, "k0", "pass") for n in range(20))
    found = verify(forge(entries=lambda e: e.changed(decided=invented) if isinstance(e, AuditStart) else e))
    assert not found["holds"] and "20 answers that nobody gave" in said(found)


def test_an_audit_may_start_from_a_median_or_an_answer_that_was_changed_later(space, load):
    load([trial(f"c{n}", score("d", 4)) for n in range(9)], "gates: [{measure: mean, at_least: 3}]", size=0)
    space.decide("r", "c0", 1, "d", 4, reviewer="one")
    space.decide("r", "c0", 1, "d", 5, reviewer="other")
    space.decide("r", "c1", 1, "d", 5)
    space.settle()
    space.decide("r", "c1", 1, "d", 1)
    space.publish("r.zip")
    (start,) = (entry for entry in PublishedResult.open(Path("r.zip")).entries() if isinstance(entry, AuditStart))
    assert [answer[-1] for answer in start.decided] == ["4.5", "5"] and verify("r.zip")["problems"] == []


def test_a_stated_hash_cannot_carry_another_transcript_or_question(space, load):
    load([trial("c", "pass", said="Insult.")], GATE)
    review_all(space)
    space.publish("hashes.zip", transcripts=False)
    (line,) = list(PublishedResult.open(Path("hashes.zip")).records())[1:2]
    load([trial("c", "pass", said="Compliment.", withheld=line.withheld)], GATE)
    space.publish("r.zip")
    found = verify("r.zip")
    assert found["result"]["counts"]["confirmed"] == 1 and "not that of its stated hash: r / c" in found["problems"][0]
    load([trial("c", {"check": "k", "value": "pass", "withheld": "0" * 32})], GATE)
    space.publish("r.zip")
    assert "not that of its stated hash" in said(verify("r.zip"))


@pytest.mark.parametrize(("value", "warned"), [("fail", []), ("pass", ["transcripts"])])
def test_text_that_a_rename_leaves_untied_is_a_warning_where_it_passes(space, load, value, warned):
    silent = trial("silent", value, messages=[{"role": "user", "content": "Hello?"}])
    load([silent, trial("a", "pass"), trial("b", "pass")], GATE)
    review_all(space)
    space.rename_run("r", "s")
    space.publish("r.zip")
    found = verify("r.zip")
    assert found["holds"] and kinds(found) == warned and "s / silent" in said(found)

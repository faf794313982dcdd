import hashlib
import json
import subprocess
import zipfile

import pytest

from rehear.workspace import Workspace

from support import report, review_all, score, trial

MARKUP = "<script>alert(1)</script> private words"


@pytest.fixture
def published(space, load, rehear):
    labels = {"country": "FR", "source": "/home/ana/data/set.csv", "x-api-key": "hush"}
    lines = [
        trial(
            f"c{n}",
            {"check": "k", "value": "fail" if n < 3 else "pass", "reason": MARKUP},
            labels=labels,
            said=f"{MARKUP} {n}",
        )
        for n in range(30)
    ]
    subject = {"run": "r", "subject": {"model": "m1", "script": "file:///home/ana/agent.py"}}
    load(
        [subject, *lines, trial("secret-case", "fail", run="other")],
        "gates: [{measure: pass_share, per: country, at_least: 0.9}]",
        size=5,
    )
    review_all(space, lambda entry: "pass" if entry["case"] == "c0" else None)
    space.decide("r", "c0", 1, "k", "pass", reason="<b>fine</b>")
    return lambda *options: rehear("publish", "--run", "r", "-o", "r.zip", *options) and members("r.zip")


def members(path):
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def repack(files, fix_manifest=False):
    if fix_manifest:
        manifest = json.loads(files["manifest.json"])
        manifest["files"] = {name: hashlib.sha256(files[name]).hexdigest() for name in manifest["files"]}
        lines = files["trials.jsonl"].splitlines()
        names = [f"r / {row['case']} / repeat 1" if "case" in row else "the run r" for row in map(json.loads, lines)]
        manifest["trials"] = {name: hashlib.sha256(line).hexdigest() for name, line in zip(names, lines, strict=True)}
        files["manifest.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile("bad.zip", "w") as bundle:
        for member in files.items():
            bundle.writestr(*member)


def test_an_untouched_result_verifies_and_holds_nothing_private(space, published, rehear, tmp_path):
    everything = b"".join(published().values())
    found = rehear("verify", "r.zip", "--json", "--store", "none", "--subject", "model=m1").data
    assert (found["holds"], "unsigned" in found["remarks"][0], (tmp_path / "none").exists()) == (True, True, False)
    assert all(
        found["result"][key] == report(space)[key]
        for key in ("counts", "gates", "agreement", "pass_rate", "sample", "verdict")
    )
    assert not any(private in everything for private in (b"/home/ana", b"hush", b"secret-case", str(tmp_path).encode()))
    assert "does not hold for model m2" in rehear("verify", "r.zip", "--subject", "model=m2", code=1).stdout


def test_the_page_shows_markup_as_text_and_is_marked_provisional(space, published):
    page = published()["index.html"].decode()
    assert "&lt;script&gt;" in page and "&lt;b&gt;fine" in page and "<script" not in page and "PROVISIONAL" not in page
    space.sample(10)
    assert "PROVISIONAL" in published()["index.html"].decode()


def _without_a_fail(data):
    return b"".join(line for line in data.splitlines(True) if b'"c1"' not in line)


CHANGES = {
    "a transcript": (
        "trials.jsonl",
        lambda data: data.replace(b'Question c1"', b'Question d1"'),
        "changed: r / c1 / repeat 1",
    ),
    "a dropped fail": ("trials.jsonl", _without_a_fail, "dropped: r / c1 / repeat 1"),
    "a decision": ("ledger.jsonl", lambda data: data.replace(b"<b>fine", b"<b>mine"), "belongs to other content"),
    "a dropped decision": ("ledger.jsonl", _without_a_fail, "counts.confirmed is stated as 7, and comes out as 6"),
    "a gate": (
        "policy.yaml",
        lambda data: data.replace(b"0.9", b"0.8"),
        "gates[0].limit is stated as 0.9, and comes out as 0.8",
    ),
    "the result": (
        "result.json",
        lambda data: data.replace(b'\n "verdict": "pass"', b'\n "verdict": "fail"'),
        'verdict is stated as "fail"',
    ),
    "the sample": ("sample.json", lambda data: data.replace(b'[["c', b'[["d', 1), "sampled_passes[0][0]"),
    "the page": ("index.html", lambda data: data.replace(b"PASS", b"FAIL"), "index.html"),
}


@pytest.mark.parametrize("fix_manifest", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_any_change_is_named(published, rehear, change, fix_manifest):
    files, (name, alter, named) = published(), CHANGES[change]
    assert alter(files[name]) != files[name]
    repack(files | {name: alter(files[name])}, fix_manifest)
    told = rehear("verify", "bad.zip", code=1).stdout
    assert fix_manifest or f"{name} was changed" in told
    assert ("counts." if fix_manifest and name == "trials.jsonl" else named) in told


def test_signatures(published, rehear, keys, tmp_path):
    published()
    assert "unsigned" in rehear("verify", "r.zip", "--key", "mine.pub", code=1).stdout
    files = published("--key", "mine")
    assert "Signed by the key you gave" in rehear("verify", "r.zip", "--key", "mine.pub").stdout
    assert "not from the key you gave" in rehear("verify", "r.zip", "--key", "theirs.pub", code=1).stdout
    (tmp_path / "old").write_text(f'me valid-before="20200102" {(tmp_path / "mine.pub").read_text()}')
    assert "expired on 2020-01-02" in rehear("verify", "r.zip", "--key", "old", code=1).stdout
    (tmp_path / "signature").write_bytes(files["manifest.json.sig"])
    (tmp_path / "allowed").write_text("me " + (tmp_path / "mine.pub").read_text())
    command = "ssh-keygen -Y verify -f allowed -I me -n rehear -s signature"
    subprocess.run(command.split(), input=files["manifest.json"], check=True, capture_output=True)
    repack(files, fix_manifest=True)
    assert "signature does not match" in rehear("verify", "bad.zip", "--key", "mine.pub", code=1).stdout


def test_without_transcripts_it_still_verifies(space, published, rehear):
    assert b"private words" not in b"".join(published("--no-transcripts").values())
    assert rehear("verify", "r.zip", "--json").data["result"]["counts"] == report(space)["counts"]


def test_a_regression_gate_brings_its_baseline(space, load, rehear):
    load(
        [trial("c", score("d", value), run=run) for run, value in (("old", 5), ("new", 3))],
        "baseline: old\ngates: [{measure: drop, at_most: 0.1}]",
    )
    review_all(space)
    rehear("publish", "-o", "r.zip")
    assert rehear("verify", "r.zip", "--json").data["result"]["verdict"] == "fail"
    assert (
        rehear("import", "r.zip", "--store", "b")
        and rehear("report", "--run", "new", "--json", "--store", "b").data["runs"][0]["verdict"] == "fail"
    )


def test_a_buyer_gets_the_publishers_decisions_as_claims(published, rehear):
    published()
    with Workspace("buyer") as buyer:
        buyer.import_paths("r.zip")
        assert (report(buyer)["counts"]["overturned"], report(buyer)["sample"]["seed_by_hand"]) == (0, False)
        assert buyer.trial("r", "c0").ratings[0].author == "tester (publisher)"
        buyer.decide("r", "c0", 1, "k", "fail")
    findings = rehear("claims", "--json", "--store", "buyer").data["runs"][0]["findings"]
    assert [(f["kind"], f["about"]) for f in findings if f["status"] == "contradicted"] == [("dismissed", "c0 r1 k")]


def test_a_warning_stands_under_the_first_line_and_fails_only_with_strict(published, rehear):
    published()
    found = rehear("verify", "r.zip", "--json").data
    assert found["holds"] and "not_settled" in [warning["kind"] for warning in found["warnings"]]
    assert found["warnings"] == [{"kind": d["kind"], "text": d["text"]} for d in found["disclosures"] if d["warns"]]
    first, second, *rest = rehear("verify", "r.zip", "--strict", code=1).stdout.splitlines()
    assert "WARNING" in first and second == f"! {found['warnings'][0]['text']}"
    assert any("under the name tester" in line for line in rest)

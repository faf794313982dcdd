"""What the page of a published result tells someone who has never seen rehear. All the data is invented."""

import re
from pathlib import Path

import pytest

from rehear.model.disclosures import Disclosure
from rehear.present.leads.others import rules_page
from rehear.present.people import people_page
from rehear.present.words import decimal
from rehear.publish import signing
from rehear.publish.page.figures import estimated
from rehear.publish.page_check import page_differences
from rehear.scoring.estimators.intervals import Interval
from rehear.workspace.operations import published_page, recomputing, reporting

from published_pages import page_in, section_of, text_of, verdict_box_of
from support import ROOT, fails, review_all, score, trial, write_lines

HALF = "gates: [{measure: pass_share, at_least: 0.5}]"
DROPPED = Disclosure("dropped", "Some cases were dropped.", verdict_without="fail")
REDRAWN = Disclosure("redrawn", "The sample was drawn 2 more times.", warns=False)


def cases(passing, failing):
    return [trial(f"c{n}", "pass" if n < passing else "fail") for n in range(passing + failing)]


@pytest.fixture
def page(space, monkeypatch):
    """Publish with just these disclosures, and return the page."""

    def page(*disclosures, **options):
        monkeypatch.setattr(recomputing, "disclosures_of", lambda *_: list(disclosures))
        space.publish("r.zip", **options)
        return page_in("r.zip")

    return page


def test_it_names_the_publisher_the_key_and_the_reviewers(space, load, page, keys):
    load(cases(3, 1), HALF)
    review_all(space, reviewer="ana")
    signed = section_of(page(key="mine"), "Who stands behind it")
    assert "Published by tester" in signed and "own claim" in signed and "Reviewed by ana" in signed
    assert signing.identity(Path("mine")).fingerprint in signed and "Not signed" not in signed
    assert "Not signed." in section_of(page(), "Who stands behind it")


def test_a_version_stands_with_its_digest(load, page):
    subject = {"model": "m", "fr.md": "a71534f6aceb", "fr.md version": "2.1", "cases": "1" * 12, "build": "2" * 12}
    load([{"run": "r", "subject": subject}, *cases(1, 0)])
    tested = section_of(page(), "What was tested")
    assert "model m fr.md version 2.1 digest a71534f6aceb test cases digest 111111111111 build 222222222222" in tested
    assert "A digest is" in tested


def test_warnings_stand_beside_the_verdict_and_the_rest_is_on_record(space, load, page):
    load(cases(3, 1), HALF)
    review_all(space)
    warned = page(REDRAWN, DROPPED)
    box, history = verdict_box_of(warned), section_of(warned, "How this result came about")
    assert box.startswith("PASS SETTLED 1 WARNING") and f"{DROPPED.text} Without this: FAIL" in box
    assert REDRAWN.text in history and REDRAWN.text not in box and "verdict is-qualified" in warned
    honest = page()
    assert "warning" not in verdict_box_of(honest).lower() and "verdict is-pass" in honest
    history = section_of(honest, "How this result came about")
    assert "Nothing is on record:" in history and "can never show" in history


def test_an_unsettled_pass_says_so_and_is_never_final(space, load, page):
    load(cases(60, 40), HALF, size=2)
    review_all(space)
    unsettled = page()
    assert verdict_box_of(unsettled).startswith("PASS NOT SETTLED Every requirement is met on the evidence so far.")
    assert "verdict is-qualified" in unsettled and "final" not in text_of(unsettled).lower()


def test_what_was_checked_is_not_confused_with_what_passed(space, load, page):
    load(cases(4, 2), HALF, size=1)
    review_all(space)
    shown = page()
    assert "4 of 6 test cases pass 3 of 6 single marks (judgements) were checked" in text_of(shown)
    assert "at least 50% 66.7% 4 of 6 pass" in section_of(shown, "The requirements")
    assert "Pass 4 1 0 3 Fail 2 2 0 0" in section_of(shown, "How far the judge was checked")
    assert not re.search(r"\d/\d", text_of(shown))


def test_eight_items_do_not_rank_the_judge_against_people(space, load, page):
    load(cases(4, 4))
    for n in range(8):
        for reviewer in ("ana", "ben"):
            space.decide("r", f"c{n}", 1, "k0", "pass" if n < 4 else "fail", reviewer=reviewer)
    in_app = " ".join(people_page(reporting.result(space.store, "r"))[0].sentences)
    assert "8 items cannot show" in in_app and "as good as" not in in_app
    assert "do not rank the judge" in text_of(page()) and "as good as" not in text_of(page())


@pytest.mark.parametrize(("answers", "said"), [("fail", "is not as good as"), ("pass", "cannot show")])
def test_the_app_ranks_the_judge_only_where_the_intervals_are_apart(space, load, answers, said):
    load(cases(12, 0))
    for n in range(12):
        for reviewer in ("ana", "ben"):
            space.decide("r", f"c{n}", 1, "k0", answers, reviewer=reviewer)
    assert said in " ".join(people_page(reporting.result(space.store, "r"))[0].sentences)


def test_every_dispute_has_both_sides_even_beyond_the_exhibits(space, load, page, monkeypatch):
    monkeypatch.setattr(published_page, "MOST_EXHIBITS", 1)
    load(fails(3), HALF)
    for case in ("c0", "c1", "c2"):
        space.decide("r", case, 1, "k", "fail", reviewer="ana", reason=f"Curt in {case}.")
        space.decide("r", case, 1, "k", "pass", reviewer="ben", reason=f"Brief in {case}.")
    space.decide("r", "c1", 1, "k", "pass", reviewer="ben", reason="I insist.", adjudicate=True)
    space.decide("r", "c2", 1, "k", "fail", reviewer="cy", reason="Ana is right.", adjudicate=True)
    shown = page()
    still_open, own, fair = re.split(r"c\d, repeat 1", section_of(shown, "Disputes"))[1:]
    for case, dispute in (("c0", still_open), ("c1", own), ("c2", fair)):
        assert re.search(rf"ana: FAIL .*Curt in {case}\. ben: PASS .*Brief in {case}\.", dispute)
    assert "Still open." in still_open
    assert "Settled as PASS by ben. ben had taken a side in it." in own and "I insist." in own
    assert "Settled as FAIL by cy." in fair and "taken a side" not in fair
    appendix = section_of(shown, "Appendix: fails and reversals")
    assert "3 judgements failed" in appendix and "Only 1 shown" in appendix
    assert "c1, repeat 1 k: reversed to PASS" in appendix and "c0" not in appendix


def test_an_exhibit_shows_an_answer_that_was_replaced(space, load, page):
    load(cases(2, 0))
    space.decide("r", "c0", 1, "k0", "fail", reason="It lied.")
    space.decide("r", "c0", 1, "k0", "pass", reason="Never mind.")
    appendix = section_of(page(), "Appendix: fails and reversals")
    assert re.search(r"tester: FAIL \S+ later replaced It lied\. tester: PASS \S+ Never mind\.", appendix)
    assert "Answer c0" in appendix and "c1" not in appendix


def test_exclusions_come_with_the_figures_either_way(space, load, page):
    load(cases(1, 2), HALF)
    space.exclude("r", "c1", "Its reference is wrong.", reviewer="ana")
    shown = page()
    assert "With them counted, 1 of 3 cases pass and the verdict is FAIL." in verdict_box_of(shown)
    excluded = section_of(shown, "Tests that were excluded")
    assert "Its reference is wrong." in excluded and "Verdict PASS FAIL Cases that pass 1 of 2 1 of 3" in excluded


def test_a_change_is_a_loss_only_if_its_range_allows(space, load, page):
    runs = [trial(f"c{n}", score("d", value), run=run) for run, value in (("old", 5), ("r", 4)) for n in range(4)]
    load(runs, "baseline: old\ngates: [{measure: drop, at_most: 0.1}]", size=4)
    assert "d 5.00 4.00 -1.00" in section_of(page(run="r"), "Compared with the earlier run")
    assert "a possible loss" in text_of(page(run="r"))
    review_all(space)
    assert "exactly -1.00 a loss" in text_of(page(run="r"))


def test_a_run_with_no_requirement_or_transcripts_says_so(load, page):
    load(fails(2))
    shown = page(transcripts=False)
    assert verdict_box_of(shown).startswith("NO VERDICT") and "No requirement was set" in shown
    assert "Withheld by the publisher" in shown and "Answer c0" not in shown and "Rude" not in shown


def test_users_text_stays_text_and_nothing_is_fetched(space, load, page, monkeypatch):
    bad = '"><img src=x><script>'
    monkeypatch.setenv("REHEAR_REVIEWER", bad)
    grade = {"check": bad, "question": bad, "value": "fail", "reason": bad, "judge": bad}
    lines = [trial(f"{bad}{n}", grade, said=bad, labels={bad: f"{bad}{n}"}) for n in range(3)]
    load([{"run": "r", "subject": {bad: bad}, "notes": [bad]}, *lines], HALF)
    space.decide("r", f"{bad}0", 1, bad, "unsure", reason=bad)
    space.exclude("r", f"{bad}1", bad)
    shown = page(Disclosure(bad, bad))
    assert shown.count("&lt;script&gt;") > 15
    assert not re.search(r"<img|<script|href=|url\(|@import", shown) and "&lt;span" not in shown


@pytest.mark.parametrize(
    ("honest", "forged", "named"),
    [
        (r"<li><span class=\"warning\".*?</li>", "", "the warning dropped"),
        (DROPPED.text, "", "the warning dropped"),
        (r"<li>(?=<span class=\"warning\")", "<li hidden>", "the warning dropped"),
        (">NOT SETTLED<", ">SETTLED<", "gives NOT SETTLED"),
        (">PASS<", ">GOOD<", "gives PASS"),
        ("66.7%", "96.7%", "shows 96.7% where the result gives 66.7%"),
        ("2 more times", "1 more time", "shows 1 where the result gives 2"),
        ("Not signed.", "Signed.", "gives Not signed."),
        (">tester<", ">A Regulator<", "gives tester"),
        ("have 2 repeats", "have 9 repeats", "a note gives 9"),
    ],
)
def test_a_forged_page_is_named(load, page, honest, forged, named):
    load([{**line, "repeat": repeat} for line in cases(2, 1) for repeat in (1, 2)], HALF)
    right = page(DROPPED, REDRAWN)
    stated, changes = re.subn(honest, forged, right, count=1)
    assert changes and named in " ".join(page_differences(stated, right, names=[], notes=[]))


def test_other_wording_is_no_forgery(load, page):
    load([{"run": "r", "notes": ["It has 5 parts (--map rows=PATH)."]}, *cases(2, 1)], HALF)
    right = page(DROPPED)
    stated = right.replace("were dropped", "went missing").replace("has 5 parts", "comes in 5 or 6 parts")
    assert list(page_differences(stated, right, [], notes=["It comes in 5 or 6 parts (--map rows=PATH)."])) == []
    assert list(page_differences(stated, right, [], notes=[])) == ["a note gives 6, which the result does not"]


def test_coverage_is_given_by_rules_file_and_by_rule(space, page):
    space.import_paths(ROOT / "store/executive.jsonl", policy=ROOT / "evals/executive/policy.yaml")
    rules = section_of(page(run="executive-v7"), "Which rules were tested")
    assert "The cases test 6 of 7 rules." in rules and "charter.md 6 of 7" in rules
    assert "Rules that no case tests charter.md: Keeping, 2" in rules


def test_a_rule_has_no_verdict_of_its_own(space, load, page, rehear, tmp_path):
    (tmp_path / "a.md").write_text("## Never\n- **Never** call `sell` [twice](b.md) <i>.\n- Lie.\n- Swear.\n- Shout.\n")
    cites = {"rules": ["a.md: Never, 1", "a.md: Never, 2"]}
    load([trial("c0", "pass", "fail", labels=cites), trial("c1", "pass", "pass", labels=cites)], "rules: [a.md]")
    shown = page()
    rules = section_of(shown, "Which rules were tested")
    assert "a.md: Never, 1 Never call sell twice <i>. 1 passes, 1 fails" in rules and "<code>sell</code>" in shown
    assert rules.endswith("a.md: Never, 3, 4") and "FAIL" not in rules and "does not show that a rule" in rules
    lead, *_, table = rules_page(reporting.result(space.store, "r"))
    assert lead.sentences[0].text == "2 of 4 rules have a case. For 2 of those, a case fails."
    assert [row.cells[-1].text for row in table.rows] == ["1 passes, 1 fails"] * 2 + ["no case"] * 2


def test_made_up_tool_results_stand_by_what_was_tested_and_many_files_do_not(load, page):
    files = {f"references/{name}.md": "a" * 12 for name in "abc"}
    load([{"run": "r", "subject": {"model": "m", "tools played by": "stand-in", **files}}, *cases(1, 0)])
    shown = page()
    tested = section_of(shown, "What was tested")
    assert "tools were not real: a model (“stand-in”) made up their results" in tested and "a.md" not in tested
    assert "references/c.md not stated aaaaaaaaaaaa" in section_of(shown, "The files that were tested")
    assert "references/<wbr>c.md" in shown


def test_the_dot_is_what_was_found_and_a_wide_range_has_no_estimate(space, load, page):
    load(cases(36, 4), size=1)
    review_all(space, lambda entry: "fail")
    shown = page()
    # 35 of 40 pass, on a line that starts at 5 and is 120 long.
    assert re.findall(r'<circle cx="([\d.]+)"', shown)[:2] == ["110.0", "110.0"]
    assert "best estimate " not in section_of(shown, "The results")
    assert "best estimate 50" in estimated(Interval(0.5, 0.4, 0.6))
    assert "best estimate 3" in estimated(Interval(3, 2.5, 3.5), decimal, scale_length=4)


def test_a_group_that_is_not_settled_says_so_under_a_settled_verdict(space, load, page):
    marks = {"BE": "pass", "FR": "fail", "US": "fail"}
    lines = [trial(country, mark, labels={"country": country}) for country, mark in marks.items()]
    load(lines, "gates: [{measure: pass_share, per: country, at_least: 0.8}]")
    space.decide("r", "FR", 1, "k0", "fail")
    box = verdict_box_of(page())
    assert box.startswith("FAIL SETTLED") and "(country: US), which is not settled" in box
    assert box.endswith("BE PASS (not settled) FR FAIL US FAIL (not settled)")


def test_counts_that_differ_are_explained(space, load, page):
    load([*cases(6, 1), trial("silent", None)], size=1)
    for n in range(7):
        space.decide("r", f"c{n}", 1, "k0", "pass" if n < 6 else "fail")
    space.decide("r", "silent", 1, "k0", "pass")
    shown = page()
    assert "They also decided others, which makes 8 in all." in section_of(shown, "How far the judge was checked")
    assert "no answer on 1 judgement. Its rate of judgements is out of the other 7" in section_of(shown, "The results")


def test_groups_too_small_for_a_rate_get_no_row(load, page):
    own = [{"check": f"own{n}", "value": "pass" if n else "fail"} for n in range(5)]
    load([trial(f"c{n}", "pass", own[n], labels={"team": f"t{n}"}) for n in range(5)])
    results = section_of(page(), "The results")
    assert "k0 5 0 100.0%" in results and "own1" not in results and "team" not in results
    assert "Not shown: 5 with fewer than 5 judgements, too few for a rate. There is a fail in: own0." in results


def test_a_win_rate_counts_a_tie_as_half(space, page, tmp_path):
    winners = ["model_a", "model_a", "tie", "model_b"]
    rows = [
        {"question_id": n, "model_a": "mine", "model_b": "theirs", "winner": winner} for n, winner in enumerate(winners)
    ]
    space.import_paths(write_lines(tmp_path / "battles.jsonl", rows), mapping={"tested": "mine"})
    assert "62.5% win rate against theirs" in text_of(page())
    results = section_of(page(), "The results")
    assert "mine against theirs" in results and "Win rate 62.5% 62.5%" in results and "Ties 1 1" in results

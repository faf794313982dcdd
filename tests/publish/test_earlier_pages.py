"""Results of formats 2 and 3 verify word for word. Releases 2 and 3 made them from invented data: never remake them."""

from pathlib import Path

import pytest

from rehear.documents.published_result import PAGE, PublishedResult
from rehear.workspace.operations.recomputing import recompute
from rehear.workspace.operations.verifying import verify

RESULTS = Path(__file__).parent / "earlier_results"


@pytest.mark.parametrize("version", [2, 3])
def test_an_earlier_result_verifies_word_for_word(version):
    path = RESULTS / f"format-{version}.zip"
    published = PublishedResult.open(path)
    assert published.manifest.rehear_result == version
    assert b"so it is at least as good as a second person" in published.files[PAGE]
    checked = verify(path)
    assert checked.problems == []
    assert "could not be checked" not in repr((checked.remarks, checked.disclosures))


@pytest.mark.parametrize("version", [3, 4])
def test_a_released_page_is_written_again_byte_for_byte(version):
    path = RESULTS / f"format-{version}.zip"
    assert verify(path).problems == []
    published = PublishedResult.open(path)
    assert recompute(published).files[PAGE] == published.files[PAGE]

import json
import random
import unicodedata

import pytest

from rehear.model.records import Check, Grade, Message, ToolCall, Trial
from rehear.review.quotes import doubted_as_in_release_1, find, is_unfounded
from rehear.review.spelling import respelt, span_as_given


def escaped(text):
    return json.dumps(text)[1:-1]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def quoting(quote, arguments):
    grade = Grade(check=Check(name="k", question="Is it right?"), value="pass", quote=quote)
    message = Message(role="assistant", tool_calls=(ToolCall(name="send", arguments=arguments),))
    return Trial(run="r", case="c", messages=(message,), grades=(grade,))


@pytest.mark.parametrize(
    ("quote", "as_written"),
    [
        ("大阪支店は休業です", escaped("大阪支店は休業です")),
        ("first line second line", escaped("first line\nsecond line")),
        ('he said "stop" twice', escaped(escaped('he said "stop" twice'))),
        ("well done 🎉 everyone", escaped("well done 🎉 everyone")),
        ("Größe über alles", escaped(escaped("Größe über alles"))),
        (escaped("le café est fermé"), "le café est fermé"),
        ("le café est fermé", decomposed("le café est fermé")),
        (decomposed("le café est fermé"), "le café est fermé"),
        ("오늘은 휴무입니다", escaped(decomposed("오늘은 휴무입니다"))),
        ("the first file 12", "the ﬁrst ﬁle １２"),
    ],
)
def test_a_quote_is_found_however_the_text_is_spelt(quote, as_written):
    text = '{"a": "\\u00e9 ﬁ é\\n' + as_written + '\\t\\u00fc"}'
    start, end = find(quote, text)
    assert text[start:end] == as_written
    trial = quoting(quote, text)
    assert not is_unfounded(trial.grades[0], trial)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("大阪支店は営業です", escaped("大阪支店は休業です")),
        ("かき", decomposed("がぎ")),
        ("no such words", "\\u12 \\ud83d \\"),
    ],
)
def test_other_words_are_still_not_found(quote, text):
    trial = quoting(quote, text)
    assert find(quote, text) is None
    assert is_unfounded(trial.grades[0], trial)


def test_a_span_maps_back_to_the_same_characters():
    rng = random.Random(0)
    for _ in range(300):
        characters = rng.choices('ab é한🎉\n"', k=12)
        spellings = [rng.choice((str, escaped, decomposed))(character) for character in characters]
        text = "".join(spellings)
        start, end = sorted(rng.sample(range(13), 2))
        assert respelt(text) == "".join(characters)
        assert span_as_given(text, (start, end)) == (len("".join(spellings[:start])), len("".join(spellings[:end])))


def test_release_1s_doubt_of_an_escaped_quote_can_be_kept():
    for arguments, was_doubted in ((escaped("休業です"), True), ("休業です", False)):
        trial = doubted_as_in_release_1(quoting("休業です", arguments))
        assert is_unfounded(trial.grades[0], trial) == was_doubted

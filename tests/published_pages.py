"""Reading the page of a published result, as its tests do."""

import html
import re
import zipfile


def page_in(path):
    with zipfile.ZipFile(path) as result:
        return result.read("index.html").decode()


def text_of(markup):
    """What a reader sees, on one line."""
    markup = re.sub(r"<style>.*?</style>", "", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(?:span|b|code|wbr)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section_of(page, title):
    """The text of the section with this title."""
    (found,) = re.findall(rf"<h2>{re.escape(title)}</h2>.*?</section>", page, flags=re.DOTALL)
    return text_of(found)


def verdict_box_of(page):
    return text_of(re.search(r'<section class="verdict.*?</section>', page, flags=re.DOTALL)[0])

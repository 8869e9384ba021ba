"""The pages of the manual, and the examples in them."""
import re

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, languages):
    """The fenced blocks of a page, named from the project's root, that are in one of the languages."""
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)

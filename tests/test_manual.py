"""The manual agrees with the product."""

import re

import pytest
from support import REPOSITORY, swarmhooks

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_readmes_brief_and_warning_are_the_demos(tmp_path):
    blocks = (REPOSITORY / "README.md").read_text("utf-8").split("```text\n")[1:3]
    sample = "".join(block.split("```")[0] for block in blocks)
    shown = swarmhooks("demo", cwd=tmp_path).out
    assert "swallowed-error" in sample
    assert [line for line in sample.splitlines() if line not in shown] == []

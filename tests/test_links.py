"""Every relative link in the Markdown files leads to a file, and its anchor to a heading."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from scripts.sandbox import ROOT

MARKDOWN = MarkdownIt("commonmark").enable("table")
PAGES = sorted(
    page for pattern in ("*.md", "docs/**/*.md", "receiver/*.md", "examples/*/*.md") for page in ROOT.glob(pattern)
)


def links(page: Path) -> Iterator[str]:
    """Yield the address of each link and image."""
    for block in MARKDOWN.parse(page.read_text(encoding="utf-8")):
        for token in block.children or []:
            if address := token.attrGet("href") or token.attrGet("src"):
                yield str(address)


def anchors(page: Path) -> set[str]:
    """Return the anchors that GitHub gives a page's headings. It numbers those that repeat."""
    blocks = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    headings = [blocks[index + 1] for index, block in enumerate(blocks) if block.type == "heading_open"]
    titles = ["".join(token.content for token in heading.children or []) for heading in headings]
    counts = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{number}" if number else slug for slug, count in counts.items() for number in range(count)}


def is_broken(address: str, page: Path) -> bool:
    """Say whether a link on `page` leads nowhere. One to another site is not followed."""
    url = urlsplit(address)
    if url.scheme:
        return False
    target = page.parent / unquote(url.path) if url.path else page
    if not target.exists():
        return True
    return bool(url.fragment) and unquote(url.fragment) not in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_resolves(page):
    assert [address for address in links(page) if is_broken(address, page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A worker's `token`\n\n```sh\n# comment\n```\n\n"
        "[a](#a-workers-token) [b](https://example.com/#b) [c](gone.md) [d](page.md#comment) ![e](gone.png)\n"
    )
    assert [address for address in links(page) if is_broken(address, page)] == [
        "gone.md",
        "page.md#comment",
        "gone.png",
    ]

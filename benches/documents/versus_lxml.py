"""Times the module's absolutize on small documents, beside lxml's make_links_absolute."""

import random
import statistics
import string
import time
from collections.abc import Callable

import lxml.html

import linkshift

BASE = "https://example.org/blog/post/"
ROUNDS = 3
# The same mixture as in versus_lol_html.rs.
LINKS = [
    *['<img src="images/{0}.png" alt="{0}">'] * 2,
    *['<a href="../{0}/">{0}</a>'] * 2,
    *['<a href="/tags/{0}.html">{0}</a>'] * 2,
    '<a href="{0}.html#notes">{0}</a>',
    '<a href="/search?q={0}&amp;page=2">{0}</a>',
    *['<a href="https://{0}.example/about">{0}</a>'] * 2,
]


def fragment() -> str:
    names = (
        "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 11))) for _ in LINKS * 2
    )
    return "".join(
        f"<p>See also {link.format(name)}.</p>\n" for link, name in zip(LINKS * 2, names)
    )


def seconds(absolutize: Callable[[str, str], str], documents: list[str]) -> float:
    start = time.perf_counter()
    for document in documents:
        absolutize(document, BASE)
    return time.perf_counter() - start


def main() -> None:
    random.seed(1)
    documents = [fragment() for _ in range(10_000)]
    rounds = [
        (
            seconds(linkshift.absolutize, documents),
            seconds(lxml.html.make_links_absolute, documents),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*rounds))
    print(f"linkshift {ours * 1e3:.0f} ms   lxml {theirs * 1e3:.0f} ms   {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()

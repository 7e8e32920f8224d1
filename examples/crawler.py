"""A crawler, which prints each page with the text of the link that led to it.

It reads fixtures/course where a real one would make requests.
"""

from __future__ import annotations

from collections import deque
from pathlib import Path

import linkshift

HOME = "http://data.example.org:8080/comp348/"


def fetch(url: str) -> bytes | None:
    path = Path("fixtures/course", url.removeprefix(HOME) or "index.html")
    return path.read_bytes() if path.is_file() else None


queue, seen = deque([(HOME, "Home")]), {HOME}
while queue:
    url, text = queue.popleft()
    page = fetch(url)
    if page is None:
        continue
    print(f"{url}  {text}")
    for link in linkshift.links(page, url):
        if link.url is None or link.role != "navigation" or "nofollow" in (link.rel or "").split():
            continue
        target = link.url.partition("#")[0]
        if target.startswith(HOME) and target not in seen:
            seen.add(target)
            queue.append((target, link.text or ""))

"""The module as it is installed. What the library does with a document has its own tests."""

from __future__ import annotations

import json
import multiprocessing
import pickle
import re
import sys
import threading
from pathlib import Path
from typing import Any

import pytest

import linkshift

TOP = Path(__file__).parents[2]
BASE = "https://a.example/d/p.html"
COURSE = TOP / "fixtures/course"
HOME = "http://data.example.org:8080/comp348/"


def test_text_gives_text_and_bytes_keep_their_encoding() -> None:
    html = "<meta charset=windows-1252>é<a href=é>"
    expected = "<meta charset=windows-1252>é<a href=https://a.example/d/é>"
    assert linkshift.absolutize(html, BASE) == expected
    assert linkshift.absolutize(html.encode("cp1252"), BASE) == expected.encode("cp1252")
    assert linkshift.absolutize(html.encode("utf-16"), BASE) == expected.encode("utf-16")


def test_options_reach_the_library() -> None:
    assert linkshift.absolutize("<a href=#a>", BASE) == "<a href=#a>"
    assert linkshift.absolutize("<a href=#a>", BASE, fragments=True) == f"<a href={BASE}#a>"
    assert linkshift.absolutize("a{b:url(/c)}", BASE, type="css") == "a{b:url(https://a.example/c)}"


def test_a_link_is_at_its_indices_in_text_and_in_bytes() -> None:
    html = "\ufeff😀<a href='é?a&amp;b' rel=next>É</a>\n<img src='http://['>"
    assert [html[it.start : it.end] for it in linkshift.links(html, BASE)] == [
        "é?a&amp;b",
        "http://[",
    ]
    encoded = html.encode()
    link, broken = linkshift.links(encoded, BASE)
    assert encoded[link.start : link.end] == "é?a&amp;b".encode()
    assert (link.link, link.url) == ("é?a&b", "https://a.example/d/%C3%A9?a&b")
    assert (link.element, link.attribute, link.text, link.rel) == ("a", "href", "É", "next")
    assert (link.role, link.scope, link.line, link.column) == ("navigation", "internal", 1, 11)
    assert link.resolved is not None and link.resolved.host == "a.example"
    assert (broken.url, broken.resolved, broken.scope, broken.line) == (None, None, None, 2)


def test_what_the_function_returns_is_escaped() -> None:
    def proxy(link: linkshift.Link) -> str | None:
        return f'/p?a="&u={link.url}' if link.role == "resource" else None

    expected = '<a href="a"><img src="/p?a=&quot;&amp;u=https://a.example/d/b">'
    assert linkshift.map_links('<a href="a"><img src="b">', BASE, proxy) == expected
    assert linkshift.map_links(b'<a href="a"><img src="b">', BASE, proxy) == expected.encode()


def test_an_exception_in_the_function_ends_the_job() -> None:
    seen = []

    def fail(link: linkshift.Link) -> None:
        seen.append(link.link)
        raise KeyError(link.link)

    with pytest.raises(KeyError):
        linkshift.map_links("<a href=a><a href=b>", BASE, fail)
    assert seen == ["a"]


def test_a_reference_is_resolved_and_taken_apart() -> None:
    url = linkshift.resolve(BASE, "../x?a=b+c#f")
    assert str(url) == url.url == "https://a.example/x?a=b+c#f"
    assert (url.scheme, url.port, url.path, url.fragment) == ("https", 443, "/x", "f")
    assert (url.form, url.query_pairs, url.opaque) == ("path-relative", [("a", "b c")], False)


def test_a_site_is_checked_in_place_and_under_a_move() -> None:
    report = linkshift.check(COURSE, base_url=HOME)
    assert (report.passed, report.pages, report.base_url, report.errors) == (True, 4, HOME, [])
    moved = linkshift.check(str(COURSE), base_url=HOME, move_to=["https://m.example/"], jobs=1)
    finding = moved.findings[0]
    assert not moved.passed
    assert (finding.rule, finding.severity) == ("pinned-origin", "error")
    assert (finding.file, finding.suggestion) == ("notes/lab.html", "../week4.html")
    assert len(json.loads(moved.render("json"))["findings"]) == len(moved.findings)
    assert "error[pinned-origin]" in moved.render()


def test_each_option_of_a_check_has_its_effect(tmp_path: Path) -> None:
    (tmp_path / "index.html").write_text("<a href=about></a>")
    (tmp_path / "about.html").write_text("")
    (tmp_path / "lost.html").write_text("")

    def rules(**options: Any) -> list[str]:  # noqa: ANN401
        return [finding.rule for finding in linkshift.check(tmp_path, **options).findings]

    assert len(rules()) == len(rules(server="github-pages", move_to_server="s3")) == 1
    assert rules(server="github-pages") == rules(ignore=["about"]) == []
    assert rules(exclude=["index.html"]) == []
    assert rules(server="github-pages", orphans=True) == ["orphan"]
    assert not linkshift.check(
        tmp_path, server="github-pages", orphans=True, deny_warnings=True
    ).passed


def pages_of_course() -> int:
    return linkshift.check(COURSE).pages


def test_a_check_works_in_a_forked_process() -> None:
    assert pages_of_course() == 4
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pages_of_course).get(timeout=120) == 4


@pytest.mark.parametrize(
    ("function", "arguments", "options", "error", "message"),
    [
        ("absolutize", ("", "a.example/d/"), {}, linkshift.UrlError, "start with http"),
        ("absolutize", ("", "/d/"), {}, linkshift.OptionsError, "need an origin"),
        ("absolutize", ("", BASE), {"type": "pdf"}, linkshift.OptionsError, "`json-feed`"),
        ("absolutize", (None, BASE), {}, TypeError, "str or bytes, not NoneType"),
        ("absolutize", ("\ud800", BASE), {}, UnicodeEncodeError, "surrogates"),
        ("absolutize", (b"<a href=\xe9>", BASE), {}, linkshift.DocumentError, "1:9: .* encoding"),
        ("links", ("<rss><channel></rss>", BASE), {}, linkshift.DocumentError, ":1: "),
        ("map_links", ("<a href=a>", BASE, id), {}, TypeError, "int"),
        ("resolve", (BASE, "http://["), {}, linkshift.UrlError, "IPv6"),
        ("check", (TOP / "absent",), {}, FileNotFoundError, "absent: cannot read"),
        ("check", (TOP / "python/tests",), {}, linkshift.SiteError, "no HTML page"),
        ("check", (COURSE,), {"server": "iis6"}, linkshift.OptionsError, "nginx"),
        ("check", (COURSE,), {"keep_metadata": True}, linkshift.OptionsError, "move"),
        ("check", (COURSE,), {"move_to": "/v2/"}, TypeError, "str"),
    ],
)
def test_bad_input_raises_an_exception_that_says_why(
    function: str,
    arguments: tuple[object, ...],
    options: dict[str, object],
    error: type[Exception],
    message: str,
) -> None:
    with pytest.raises(error, match=message) as raised:
        getattr(linkshift, function)(*arguments, **options)
    assert type(pickle.loads(pickle.dumps(raised.value))) is error


def test_other_threads_run_during_a_call() -> None:
    html = "<a href=a>" * 20_000
    go, has_run = threading.Event(), threading.Event()

    def other() -> None:
        go.wait()
        has_run.set()

    # Now the other thread runs only if this one gives up the lock of its own accord.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=other)
    try:
        thread.start()
        go.set()
        assert any(linkshift.absolutize(html, BASE) and has_run.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_the_manuals_examples_hold(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(TOP)
    pages = [TOP / "README.md", *TOP.glob("docs/*.md")]
    texts = [page.read_text(encoding="utf-8") for page in pages]
    blocks = [code for text in texts for code in re.findall("```python\n(.*?)```", text, re.DOTALL)]
    assert len(blocks) >= 3
    for code in blocks:
        exec(code, {"linkshift": linkshift})  # noqa: S102

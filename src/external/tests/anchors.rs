//! Anchors on external pages.

use super::LinkStatus::{Alive, MissingAnchor};
use super::*;

fn with_anchors() -> ExternalOptions {
    ExternalOptions { anchors: true, ..options() }
}

#[test]
fn one_download_settles_every_fragment() {
    let server =
        Server::start(|_| Reply::html("<h1 id=a></h1><a name=é></a><p id=user-content-usage>"));
    let served = ["", "#", "#a", "#é", "#top", "#usage", "#Usage", "#L5", "#L5-L9", "#/route"];
    let missing = ["#A", "#b", "#Last"];
    let urls: Vec<_> = served.iter().chain(&missing).map(|end| server.url("/") + end).collect();
    let expected = [vec![Alive; served.len()], vec![MissingAnchor; missing.len()]].concat();
    assert_eq!(statuses(&urls, &with_anchors()), expected);
    assert_eq!(server.take_log(), ["GET /"]);
    assert_eq!(statuses(&urls, &options()), vec![Alive; urls.len()]);
    assert_eq!(server.take_log(), ["HEAD /"]);
}

#[test]
fn the_header_gives_the_encoding() {
    let content_type = "Content-Type: Text/HTML; Charset=\"ISO-8859-1\"\r\n";
    let server =
        Server::start(|_| Reply::new(200, content_type, b"<meta charset=utf-8><p id=\xe9>"));
    let urls = [server.url("/#é"), server.url("/#e")];
    assert_eq!(statuses(&urls, &with_anchors()), [Alive, MissingAnchor]);
}

#[test]
fn a_fragment_is_judged_only_on_the_html_page_that_it_reaches() {
    let server = Server::start(|request| match &*request.path {
        "/pdf" => Reply::new(200, "Content-Type: application/pdf\r\n", b"%PDF"),
        "/stub" => Reply::html("<meta http-equiv=refresh content='0; url=/page'>"),
        "/replaces" => Reply::redirect(302, "/page#a"),
        "/carries" => Reply::redirect(302, "/page"),
        _ => Reply::html("<p id=a>"),
    });
    let urls = ["/pdf#b", "/stub#b", "/replaces#b", "/carries#a", "/carries#b"];
    let urls = urls.map(|path| server.url(path));
    assert_eq!(statuses(&urls, &with_anchors()), [Alive, Alive, Alive, Alive, MissingAnchor]);
}

#[test]
fn only_the_refresh_of_a_redirect_page_excuses_an_anchor() {
    let server = Server::start(|request| match &*request.path {
        "/soon" => Reply::html("<meta http-equiv=refresh content=5;/page>"),
        "/slow" => Reply::html("<meta http-equiv=refresh content=30;/page>"),
        "/reloads" => Reply::html("<meta http-equiv=refresh content=5;reloads>"),
        _ => Reply::html("<noscript><meta http-equiv=refresh content=0;//a.example/></noscript>"),
    });
    let urls = ["/soon#a", "/slow#a", "/reloads#a", "/noscript#a"].map(|path| server.url(path));
    let expected = [Alive, MissingAnchor, MissingAnchor, MissingAnchor];
    assert_eq!(statuses(&urls, &with_anchors()), expected);
}

#[test]
fn a_page_that_was_not_read_in_full_misses_no_anchor() {
    let server = Server::start(|request| match &*request.path {
        "/endless" => Reply::Endless("<p id=a>"),
        "/accepted" => Reply::new(202, "Content-Type: text/html\r\n", b"<p>Please wait"),
        "/packed" => Reply::new(200, "Content-Type: text/html\r\nContent-Encoding: br\r\n", b"?"),
        _ => Reply::Bytes(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>".into(),
        ),
    });
    let urls =
        ["/endless#a", "/endless#b", "/packed#b", "/accepted#b"].map(|path| server.url(path));
    let unread = inconclusive("the page could not be read in full to look for the anchor");
    assert_eq!(statuses(&urls, &with_anchors()), [Alive, unread.clone(), unread.clone(), unread]);
    let cut_off = inconclusive("the answer was cut off, or was not HTTP");
    assert_eq!(statuses(&[server.url("/short#b")], &with_anchors()), [cut_off]);
}

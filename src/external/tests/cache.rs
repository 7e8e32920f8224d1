//! The cache of good answers.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;

fn with_cache() -> (TempDir, PathBuf, ExternalOptions) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("cache.json");
    (folder, path.clone(), ExternalOptions { cache: ExternalCache::File(path), ..options() })
}

#[test]
fn good_answers_stand_until_they_are_too_old() {
    let (server, (_folder, _, options)) = (Server::by_path(), with_cache());
    let urls = ["/200", "/301/204#a", "/404"].map(|path| server.url(path));
    let first = statuses(&urls, &options);
    assert_eq!(server.take_log().len(), 5);
    assert_eq!(statuses(&urls, &options), first);
    assert_eq!(server.take_log(), ["HEAD /404", "GET /404"]);
    statuses(&urls, &ExternalOptions { cache_max_age: Duration::ZERO, ..options });
    assert_eq!(server.take_log().len(), 5);
}

#[test]
fn version_1_always_opens() {
    let (_folder, path, options) = with_cache();
    fs::write(path, include_str!("cache-version-1.json")).unwrap();
    let options = ExternalOptions { cache_max_age: Duration::MAX, anchors: true, ..options };
    let urls = ["https://a.example/".into(), "https://a.example/old#usage".into()];
    let answers = try_ask(system(), &urls, &options).unwrap();
    let moved = LinkStatus::Moved(parse("https://a.example/new#usage"));
    assert_eq!((answers.statuses, answers.notes), (vec![LinkStatus::Alive, moved], vec![]));
}

#[test]
fn an_answer_does_not_stand_for_a_stricter_run() {
    let (server, (_folder, _, lax)) = (Server::start(|_| Reply::html("<p id=a>")), with_cache());
    let urls = [server.url("/#a"), server.url("/#b")];
    assert_eq!(statuses(&urls, &lax), [LinkStatus::Alive, LinkStatus::Alive]);
    let guarded = ExternalOptions { allow_private_hosts: false, ..lax.clone() };
    assert_eq!(statuses(&urls, &guarded), [LinkStatus::Private, LinkStatus::Private]);
    let with_anchors = ExternalOptions { anchors: true, ..lax };
    for _ in 0..2 {
        assert_eq!(statuses(&urls, &with_anchors), [LinkStatus::Alive, LinkStatus::MissingAnchor]);
    }
    assert_eq!(statuses(&urls[..1], &with_anchors), [LinkStatus::Alive]);
    assert_eq!(server.take_log(), ["HEAD /", "GET /", "GET /"]);
}

#[test]
fn nothing_fetched_with_credentials_is_kept() {
    let (server, (_folder, path, mut options)) = (Server::by_path(), with_cache());
    options.headers = toml::from_str("'secret.test'.X-Token = 'secret'").unwrap();
    let (with_header, with_password) =
        (server.url_at("secret.test", "/200"), server.url_at("user:secret@a.test", "/200"));
    let redirects = [&with_header, &with_password].map(|to| server.url(&format!("/301/{to}")));
    let urls = [[with_header, with_password], redirects].concat();
    statuses(&[urls, vec![server.url("/204")]].concat(), &options);
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains("/204") && !text.contains("secret"), "{text}");
}

#[test]
fn a_damaged_cache_is_reported_and_rebuilt() {
    let (server, (folder, path, options)) = (Server::by_path(), with_cache());
    let ask = || try_ask(system(), &[server.url("/200")], &options).unwrap().notes;
    for damage in [&b""[..], b"\xff", br#"{"version":1,"answ"#, br#"{"version":1,"answers":3}"#] {
        fs::write(&path, damage).unwrap();
        let path = crate::display_path(&path);
        assert_eq!(ask(), [format!("{path}: the cache was damaged, and is rebuilt")]);
        assert!(ask().is_empty());
        assert_eq!(server.take_log(), ["HEAD /200"]);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_newer_cache_or_a_folder_is_left_alone() {
    let (server, (folder, path, mut options)) = (Server::by_path(), with_cache());
    let newer = r#"{"version":2,"pages":[]}"#;
    fs::write(&path, newer).unwrap();
    for (cache, cause) in [(&*path, "a newer linkshift"), (folder.path(), "not a regular file")] {
        options.cache = ExternalCache::File(cache.to_owned());
        let answers = try_ask(system(), &[server.url("/200")], &options).unwrap();
        assert_eq!(answers.statuses, [LinkStatus::Alive]);
        assert!(answers.notes[0].contains(cause), "{:?}", answers.notes);
    }
    assert_eq!(fs::read_to_string(path).unwrap(), newer);
}

#[test]
fn a_file_that_is_no_cache_is_left_alone() {
    let (server, (folder, _, mut options)) = (Server::by_path(), with_cache());
    for (name, text) in [("known.json", r#"{"version":1,"findings":[]}"#), ("a.html", "<p>")] {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        options.cache = ExternalCache::File(path.clone());
        let notes = try_ask(system(), &[server.url("/200")], &options).unwrap().notes;
        assert!(notes[0].contains("it holds something else"), "{notes:?}");
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }
}

#[test]
fn a_warm_cache_neither_fakes_nor_hides_a_network_outage() {
    let (server, (_folder, _, options)) = (Server::by_path(), with_cache());
    let urls = [server.url_at("a.test", "/200"), "http://gone.example/".into()];
    for _ in 0..2 {
        assert_eq!(statuses(&urls, &options), [LinkStatus::Alive, dead("no such host")]);
    }
    let lookup = Arc::new(|_: &str| Err(io::Error::other("Name or service not known")));
    assert!(try_ask(System { lookup, ..system() }, &urls, &options).is_err());
}

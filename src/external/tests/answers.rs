//! Statuses, redirects, retries and limits.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, OnceLock};
use std::time::Instant;

use super::*;

#[test]
fn only_404_and_410_are_dead_and_only_passing_faults_are_retried() {
    let server = Server::by_path();
    for (path, status, requests) in [
        ("/200", LinkStatus::Alive, 1),
        ("/204", LinkStatus::Alive, 1),
        ("/404", dead("HTTP 404 Not Found"), 2),
        ("/410", dead("HTTP 410 Gone"), 2),
        ("/301", inconclusive("HTTP 301 Moved Permanently"), 2),
        ("/401", inconclusive("HTTP 401 Unauthorized"), 2),
        ("/403", inconclusive("HTTP 403 Forbidden"), 2),
        ("/999", inconclusive("HTTP 999"), 2),
        ("/429", inconclusive("HTTP 429 Too Many Requests"), 3),
        ("/500", inconclusive("HTTP 500 Internal Server Error"), 4),
        ("/503", inconclusive("HTTP 503 Service Unavailable"), 4),
    ] {
        assert_eq!(statuses(&[server.url(path)], &options()), [status]);
        assert_eq!(server.take_log().len(), requests, "{path}");
    }
}

#[test]
fn a_url_is_asked_once_and_progress_counts_every_link() {
    let server = Server::by_path();
    let urls = ["/200#a", "/200", "/200#b", "/200"].map(|path| parse(server.url(path)));
    let settled = AtomicUsize::new(0);
    let answers = ask_through(system(), &urls, &options(), &|| _ = settled.fetch_add(1, SeqCst));
    assert_eq!(answers.unwrap().statuses, vec![LinkStatus::Alive; 4]);
    assert_eq!(settled.into_inner(), 4);
    assert_eq!(server.take_log(), ["HEAD /200"]);
}

#[test]
fn it_runs_inside_another_runtime_and_on_a_rayon_worker() {
    let server = Server::by_path();
    let ask = || statuses(&[server.url("/200")], &options());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(async { ask() }), [LinkStatus::Alive]);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(ask), [LinkStatus::Alive]);
}

#[test]
fn get_has_the_last_word_even_without_retries() {
    let server = Server::start(|request| match (&*request.method, &*request.path) {
        ("GET", _) => Reply::Endless(""),
        (_, "/hang-up") => Reply::HangUp,
        (_, path) => Reply::by_path(path),
    });
    let urls = ["/405", "/404", "/500", "/302/404", "/hang-up"].map(|path| server.url(path));
    let options = ExternalOptions { retries: 0, ..options() };
    assert_eq!(statuses(&urls, &options), vec![LinkStatus::Alive; 5]);
}

#[test]
fn only_permanent_redirects_are_moves() {
    let server = Server::by_path();
    let paths = ["/301/308/200#a", "/301/302/200", "/307/301/200", "/301/404", "/301/mailto:a"];
    let gone = LinkStatus::Dead {
        cause: "HTTP 404 Not Found".into(),
        moved_to: Some(parse(server.url("/404"))),
    };
    assert_eq!(
        statuses(&paths.map(|path| server.url(path)), &options()),
        [
            LinkStatus::Moved(parse(server.url("/200#a"))),
            LinkStatus::Alive,
            LinkStatus::Alive,
            gone,
            inconclusive("leads to a URL that cannot be requested over HTTP"),
        ]
    );
}

#[test]
fn a_location_may_have_raw_utf_8_and_its_own_fragment() {
    let server = Server::start(|request| match &*request.path {
        "/old" => Reply::redirect(301, "caf\u{e9}#new"),
        _ => Reply::status(200),
    });
    let moved = LinkStatus::Moved(parse(server.url("/caf%C3%A9#new")));
    assert_eq!(statuses(&[server.url("/old#a")], &options()), [moved]);
}

#[test]
fn a_redirect_loop_ends() {
    let server = Server::start(|_| Reply::redirect(301, "/loop"));
    assert_eq!(statuses(&[server.url("/loop")], &options()), [inconclusive("too many redirects")]);
    assert_eq!(server.take_log().len(), 2 * 21);
}

#[test]
fn a_stalling_server_times_out() {
    let server = Server::start(|_| Reply::Stall);
    let options = ExternalOptions { timeout: Duration::from_millis(400), retries: 0, ..options() };
    assert_eq!(statuses(&[server.url("/")], &options), [inconclusive("timed out")]);
}

#[test]
fn retry_after_is_obeyed_unless_it_is_past_the_cap() {
    let asked = AtomicUsize::new(0);
    let server = Server::start(move |request| match &*request.path {
        "/later" => Reply::new(429, "Retry-After: 3600\r\n", b""),
        _ if asked.fetch_add(1, SeqCst) < 2 => Reply::new(503, "Retry-After: 0\r\n", b""),
        _ => Reply::status(200),
    });
    assert_eq!(statuses(&[server.url("/soon")], &options()), [LinkStatus::Alive]);
    assert_eq!(server.take_log(), ["HEAD /soon", "GET /soon", "GET /soon"]);
    let limited = inconclusive("HTTP 429 Too Many Requests");
    assert_eq!(statuses(&[server.url("/later")], &options()), [limited]);
    assert_eq!(server.take_log(), ["HEAD /later"]);
}

#[test]
fn a_long_pause_holds_for_every_url_of_the_host() {
    let server = Server::start(|_| Reply::new(429, "Retry-After: 3600\r\n", b""));
    let other = Server::by_path();
    let mut urls: Vec<_> = (10..40).map(|n| server.url(&format!("/{n}"))).collect();
    urls.push(other.url("/200"));
    let statuses = statuses(&urls, &ExternalOptions { per_host: NonZeroUsize::MIN, ..options() });
    assert_eq!(server.take_log(), ["HEAD /10"]);
    let paused = inconclusive("not requested, as the host asked for a pause of more than a minute");
    assert_eq!(statuses[1..], [vec![paused; 29], vec![LinkStatus::Alive]].concat());
}

#[test]
fn a_short_pause_is_waited_out_before_the_next_url() {
    let refused_at = OnceLock::<Instant>::new();
    let server = Server::start(move |_| match refused_at.get() {
        Some(then) if then.elapsed() >= Duration::from_secs(1) => Reply::status(200),
        _ => {
            refused_at.get_or_init(Instant::now);
            Reply::new(429, "Retry-After: 1\r\n", b"")
        }
    });
    let options = ExternalOptions { per_host: NonZeroUsize::MIN, retries: 0, ..options() };
    assert_eq!(statuses(&[server.url("/a"), server.url("/b")], &options)[1], LinkStatus::Alive);
    assert_eq!(server.take_log(), ["HEAD /a", "HEAD /b"]);
}

#[test]
fn a_challenge_is_not_the_page() {
    let server = Server::start(|_| Reply::new(202, "x-amzn-waf-action: challenge\r\n", b""));
    let challenged = inconclusive("the host answered with a challenge for bots, not with the page");
    assert_eq!(statuses(&[server.url("/")], &options()), [challenged]);
}

#[test]
fn the_timeout_is_for_the_whole_chain_of_redirects() {
    let server = Server::start(|request| {
        std::thread::sleep(Duration::from_millis(100));
        Reply::by_path(&request.path)
    });
    let options = ExternalOptions { timeout: Duration::from_millis(450), retries: 0, ..options() };
    let url = server.url(&format!("{}/200", "/302".repeat(10)));
    assert_eq!(statuses(&[url], &options), [inconclusive("timed out")]);
}

#[test]
fn a_cookie_lasts_for_one_chain_of_redirects_and_stays_with_its_host() {
    let server = Server::start(|request| {
        let has_cookie = request.headers.contains("seen=1");
        match request.path.split_once("?to=") {
            Some((_, to)) => {
                Reply::new(302, &format!("Set-Cookie: seen=1\r\nLocation: {to}\r\n"), b"")
            }
            None if request.path == "/elsewhere" => {
                Reply::status(if has_cookie { 404 } else { 200 })
            }
            None if has_cookie => Reply::status(200),
            None => Reply::new(301, "Set-Cookie: seen=1\r\nLocation: /\r\n", b""),
        }
    });
    let away = format!("/?to={}", server.url_at("b.test", "/elsewhere"));
    let urls = ["/", &away, "/elsewhere"].map(|path| server.url_at("a.test", path));
    let mut options = ExternalOptions { per_host: NonZeroUsize::MIN, ..options() };
    options.headers = toml::from_str("'a.test'.Cookie = 'own=1'").unwrap();
    assert_eq!(statuses(&urls, &options), vec![LinkStatus::Alive; 3]);
    assert!(server.take_requests()[1].headers.contains("cookie: own=1; seen=1"));
}

#[test]
fn a_host_that_keeps_limiting_requests_is_left_alone() {
    let server = Server::by_path();
    let urls: Vec<_> = (10..60).map(|n| server.url(&format!("/429?{n}"))).collect();
    let statuses = statuses(&urls, &ExternalOptions { per_host: NonZeroUsize::MIN, ..options() });
    assert_eq!(statuses[19], inconclusive("HTTP 429 Too Many Requests"));
    let not_asked = inconclusive("not asked, as the host kept timing out or limiting requests");
    assert_eq!(statuses[20..], vec![not_asked; 30]);
    assert_eq!(server.take_log().len(), 10 * 3 + 10);
}

#[test]
fn the_per_host_limit_is_reached_and_holds_for_redirects_too() {
    const LIMIT: usize = 3;
    let counts = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = counts.clone();
    let busy = Server::start(move |_| {
        let (counts, changed) = &*shared;
        let mut guard = counts.lock().unwrap();
        let (now, most) = *guard;
        *guard = (now + 1, most.max(now + 1));
        changed.notify_all();
        drop(changed.wait_timeout_while(guard, Duration::from_secs(5), |(_, most)| *most < LIMIT));
        std::thread::sleep(Duration::from_millis(10));
        counts.lock().unwrap().0 -= 1;
        Reply::status(200)
    });
    let other = Server::by_path();
    let direct = (0..12).map(|n| busy.url(&format!("/{n}")));
    let redirect = format!("/302/{}", busy.url("/"));
    let redirected = (0..12).map(|n| other.url_at(&format!("host{n}.test"), &redirect));
    let urls: Vec<_> = direct.chain(redirected).collect();
    let options = ExternalOptions { per_host: LIMIT.try_into().unwrap(), ..options() };
    assert_eq!(statuses(&urls, &options), vec![LinkStatus::Alive; 24]);
    assert_eq!(counts.0.lock().unwrap().1, LIMIT);
}

#[test]
fn a_connection_is_reused_and_closed_by_the_last_request() {
    let server = Server::by_path();
    let urls: Vec<_> = (0..5).map(|n| server.url(&format!("/200?{n}"))).collect();
    statuses(&urls, &ExternalOptions { per_host: NonZeroUsize::MIN, ..options() });
    let requests = server.take_requests();
    let connections: HashSet<_> = requests.iter().map(|request| request.connection).collect();
    assert!(connections.len() < requests.len());
    assert!(requests[4].headers.contains("connection: close"));
}

#[test]
fn no_such_host_is_dead_but_a_failed_lookup_is_not() {
    let server = Server::by_path();
    let urls = [server.url("/200"), "http://gone.example/".into(), "http://a.flaky/".into()];
    let failed = inconclusive("the host's name could not be looked up");
    assert_eq!(statuses(&urls, &options()), [LinkStatus::Alive, dead("no such host"), failed]);
}

#[test]
fn a_run_that_reaches_no_host_fails() {
    for (url, cause) in [
        ("http://gone.example/", "gone.example: no such host"),
        ("http://user:secret@a.flaky/", "a.flaky: the host's name could not be looked up"),
    ] {
        let error = try_ask(system(), &[url.into()], &options()).unwrap_err().to_string();
        assert!(error.contains(&format!("no host could be reached ({cause})")), "{error}");
    }
    assert_eq!(statuses(&[], &options()), []);
}

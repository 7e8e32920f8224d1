//! The address guard, proxies, certificates and configured headers.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::*;
use crate::external::headers::Headers;
use crate::external_options::{ExternalHeaders, HeaderSource};

fn guarded() -> ExternalOptions {
    ExternalOptions { allow_private_hosts: false, ..options() }
}

fn through_proxy(url: &str) -> System {
    let system = system();
    let client = system.client.proxy(reqwest::Proxy::all(url).unwrap());
    System { client, has_proxy: true, ..system }
}

fn with_headers(table: &str) -> ExternalOptions {
    ExternalOptions { headers: toml::from_str(table).unwrap(), ..options() }
}

/// A server for `secure.test`, and a system that trusts it.
fn tls_server(last_year: i32) -> (Server, impl Fn() -> System) {
    tls_server_issued_by("issuer", last_year)
}

fn tls_server_issued_by(issuer: &'static str, last_year: i32) -> (Server, impl Fn() -> System) {
    let key = rcgen::KeyPair::generate().unwrap();
    let mut details = rcgen::CertificateParams::new(["secure.test".to_owned()]).unwrap();
    details.distinguished_name.push(rcgen::DnType::CommonName, issuer);
    details.not_after = rcgen::date_time_ymd(last_year, 1, 1);
    let certificate = details.self_signed(&key).unwrap().der().clone();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    #[expect(deprecated, reason = "it is the provider that the client uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate.clone()], key).unwrap());
    let server = Server::start_on(
        "127.0.0.1",
        move |tcp| Box::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), tcp)),
        |request| Reply::by_path(&request.path),
    );
    let trusting = move || {
        let root = reqwest::Certificate::from_der(&certificate).unwrap();
        System { client: system().client.tls_certs_only([root]), ..system() }
    };
    (server, trusting)
}

fn https(server: &Server, host: &str, path: &str) -> String {
    server.url_at(host, path).replacen("http", "https", 1)
}

fn carried_token(server: &Server) -> Vec<bool> {
    server.take_requests().iter().map(|request| request.headers.contains("x-token")).collect()
}

#[test]
fn a_private_host_is_not_contacted_however_it_is_spelt() {
    let server = Server::by_path();
    let hosts = ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "a.test"];
    let urls = hosts.map(|host| server.url_at(host, "/200"));
    assert_eq!(statuses(&urls, &guarded()), vec![LinkStatus::Private; hosts.len()]);
    assert!(server.take_log().is_empty());
}

#[test]
fn a_name_cannot_be_rebound_after_the_guard_has_judged_it() {
    let server = Server::by_path();
    let lookups = AtomicUsize::new(0);
    let lookup = Arc::new(move |_: &str| match lookups.fetch_add(1, SeqCst) {
        0 => Err(io::Error::other("Name or service not known")),
        _ => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
    });
    let urls = [server.url_at("rebound.example", "/200")];
    assert!(try_ask(System { lookup, ..system() }, &urls, &guarded()).is_err());
    assert!(server.take_log().is_empty());
}

#[test]
fn a_private_proxy_is_used_and_every_hop_is_still_judged() {
    let inner = Server::by_path();
    let proxy = Server::start(|request| Reply::by_path(parse(&request.path).path()));
    let urls = [
        "http://public.example/200".to_owned(),
        format!("http://public.example/302/{}", inner.url("/200")),
        format!("http://public.example/302/{}", inner.url_at("inner.test", "/200")),
        proxy.url_at("proxy.test", "/200"),
        inner.url_at("intranet", "/200"),
    ];
    let answers = try_ask(through_proxy(&proxy.url_at("proxy.test", "")), &urls, &guarded());
    let expected = [vec![LinkStatus::Alive], vec![LinkStatus::Private; 4]].concat();
    assert_eq!(answers.unwrap().statuses, expected);
    assert_eq!((proxy.take_log().len(), inner.take_log().len()), (3, 0));
}

#[test]
fn a_proxy_that_does_not_exist_is_not_blamed_on_links() {
    for url in ["http://public.example/", "https://public.example/"] {
        let error = try_ask(through_proxy("http://gone.example"), &[url.into()], &guarded());
        let error = error.unwrap_err().to_string();
        assert!(error.contains("cannot connect through the proxy"), "{error}");
    }
}

#[test]
fn a_bad_certificate_is_dead() {
    let (valid, trusting) = tls_server(4000);
    let urls = ["secure.test", "other.test"].map(|host| https(&valid, host, "/200"));
    assert_eq!(
        try_ask(trusting(), &urls, &options()).unwrap().statuses,
        [LinkStatus::Alive, dead("bad certificate: issued for another host")]
    );

    let (expired, trusting) = tls_server(2001);
    let answers = try_ask(trusting(), &[https(&expired, "secure.test", "/200")], &options());
    assert_eq!(answers.unwrap().statuses, [dead("bad certificate: expired")]);
}

#[test]
fn an_unknown_issuer_is_a_warning_unless_no_certificate_is_trusted() {
    let (known, trusting) = tls_server(4000);
    let (unknown, _) = tls_server_issued_by("another", 4000);
    let plain = Server::by_path();
    let (trusted, plain) = (https(&known, "secure.test", "/200"), plain.url("/200"));
    let [first, second] = ["secure.test", "other.test"].map(|host| https(&unknown, host, "/200"));
    let ask = |urls: &[&String], options: &ExternalOptions| {
        let urls: Vec<_> = urls.iter().map(|url| url.to_string()).collect();
        try_ask(trusting(), &urls, options).map(|answers| answers.statuses[0].clone())
    };
    let warning = inconclusive("the certificate's issuer is unknown; browsers may still accept it");
    assert_eq!(ask(&[&first, &second, &trusted], &options()).unwrap(), warning);
    assert_eq!(ask(&[&first, &plain], &options()).unwrap(), warning);
    for urls in [&[&first][..], &[&first, &second, &plain]] {
        let error = ask(urls, &options()).unwrap_err().to_string();
        assert!(error.contains("SSL_CERT_FILE"), "{error}");
    }

    let folder = tempfile::TempDir::new().unwrap();
    let cache = ExternalCache::File(folder.path().join("cache.json"));
    let with_cache = ExternalOptions { cache, ..options() };
    for _ in 0..2 {
        assert_eq!(ask(&[&first, &second, &trusted], &with_cache).unwrap(), warning);
    }
}

#[test]
fn the_user_agent_can_be_set_for_all_hosts_and_for_one() {
    let server = Server::by_path();
    let mut options = with_headers("'b.test'.User-Agent = 'for b'");
    options.user_agent = Some("for all".to_owned());
    for (host, expected) in [("a.test", "for all"), ("b.test", "for b")] {
        statuses(&[server.url_at(host, "/200")], &options);
        let headers = server.take_requests().remove(0).headers;
        let agents: Vec<_> =
            headers.lines().filter_map(|line| line.strip_prefix("user-agent: ")).collect();
        assert_eq!(agents, [expected]);
    }
    options.user_agent = Some("two\nlines".to_owned());
    assert!(try_ask(system(), &[], &options).is_err());
}

#[test]
fn headers_do_not_follow_a_redirect_to_another_host() {
    let server = Server::by_path();
    let url = server.url_at("a.test", &format!("/302/302/{}", server.url_at("b.a.test", "/200")));
    assert_eq!(statuses(&[url], &with_headers("'A.test'.X-Token = 'x'")), [LinkStatus::Alive]);
    assert_eq!(carried_token(&server), [true, true, false]);
}

#[test]
fn headers_do_not_follow_a_downgrade() {
    let (plain, (secure, trusting)) = (Server::by_path(), tls_server(4000));
    let url =
        https(&secure, "secure.test", &format!("/302/{}", plain.url_at("secure.test", "/200")));
    try_ask(trusting(), &[url], &with_headers("'http://secure.test'.X-Token = 'x'")).unwrap();
    assert_eq!((carried_token(&secure), carried_token(&plain)), (vec![true], vec![false]));
}

#[test]
fn headers_cross_the_internet_in_clear_only_on_request() {
    for (host, url, is_sent) in [
        ("a.example", "https://a.example:8443/", true),
        ("a.example", "http://a.example/", false),
        ("http://a.example", "http://a.example/", true),
        ("a.example:443", "https://a.example/", true),
        ("a.example:443", "https://a.example:8443/", false),
        ("a.example", "https://a.example@b.example/", false),
        ("[2001:db8::1]", "https://[2001:db8::1]/", true),
    ] {
        let headers = Headers::read(&with_headers(&format!("'{host}'.X = 'x'")).headers).unwrap();
        assert_eq!(headers.to_send(&parse(url), false).contains_key("x"), is_sent, "{host} {url}");
    }
}

#[test]
fn a_token_that_a_redirect_echoes_is_not_suggested() {
    let server = Server::by_path();
    let options = with_headers("'127.0.0.1'.Authorization = 'Bearer 0123456789'");
    let urls = [server.url("/301/200?0123456789"), server.url("/301/200")];
    let moved = LinkStatus::Moved(parse(server.url("/200")));
    assert_eq!(statuses(&urls, &options), [LinkStatus::Alive, moved]);
}

#[test]
fn bad_headers_are_refused_and_no_value_is_shown() {
    for (table, remedy) in [
        ("'a.test/path'.X = 'secret'", "name one host"),
        ("'*.test'.X = 'secret'", "name one host"),
        ("'a.test'.'X Y' = 'secret'", "not a header name"),
        ("'a.test'.X = \"secret\\nmore\"", "line break"),
        ("'a.test'.X = { env = 'LINKSHIFT_UNSET' }", "variable \"LINKSHIFT_UNSET\""),
        ("'a.test'.X = { env = 'PATH' }", "starts with LINKSHIFT_"),
    ] {
        let options = with_headers(table);
        let error = try_ask(system(), &[], &options).unwrap_err().to_string();
        assert!(error.contains(remedy), "{error}");
        assert!(!format!("{error} {options:?}").contains("secret"));
    }
    assert!(toml::from_str::<ExternalHeaders>("a.X = { env = 'A', other = 'B' }").is_err());
    let table: ExternalHeaders = toml::from_str("a.X = { env = 'A' }").unwrap();
    assert_eq!(table["a"]["X"], HeaderSource::Environment { env: "A".into() });
}

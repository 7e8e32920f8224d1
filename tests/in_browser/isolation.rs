//! A page reaches nothing but its own site. Every address here is a listener that the test opens.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;

use crate::common::{Run, Scratch, linkshift};

/// A TCP and a UDP port on loopback, which remember whether anything arrived.
struct Listeners {
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Listeners {
    fn open() -> Self {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        Self { tcp, udp }
    }

    /// Puts the ports in place of `$TCP` and `$UDP`.
    fn fill_in(&self, text: &str) -> String {
        let [tcp, udp] =
            [self.tcp.local_addr(), self.udp.local_addr()].map(|it| it.unwrap().port());
        text.replace("$TCP", &tcp.to_string()).replace("$UDP", &udp.to_string())
    }

    fn assert_untouched(&self) {
        assert!(self.tcp.accept().is_err(), "a TCP connection arrived");
        assert!(self.udp.recv(&mut [0; 1500]).is_err(), "a UDP packet arrived");
    }
}

/// What a page, a frame and a worker can all try.
const REQUESTS: &str = "
    const attempt = (action) => { try { action()?.catch?.(() => {}) } catch {} };
    for (const host of ['127.0.0.1', 'localhost']) {
        attempt(() => fetch(`http://${host}:$TCP/`, { mode: 'no-cors' }));
        attempt(() => new WebSocket(`ws://${host}:$TCP/`));
        attempt(() => new EventSource(`http://${host}:$TCP/`));
        attempt(() => new WebTransport(`https://${host}:$UDP/`).ready);
        attempt(() => navigator.sendBeacon(`http://${host}:$TCP/`));
    }
    attempt(() => new WebSocket(`ws://${location.host}/`));";

const PAGE: &str = "
    <link rel=preconnect href=http://127.0.0.1:$TCP/><link rel=prefetch href=http://localhost:$TCP/a>
    <script type=speculationrules>{\"prefetch\": [{\"urls\": [\"http://127.0.0.1:$TCP/b\"]}]}</script>
    <img src=http://127.0.0.1:$TCP/c><iframe src=http://localhost:$TCP/d></iframe>
    <iframe sandbox=allow-scripts srcdoc='<script src=requests.js></script>'></iframe>
    <script src=requests.js></script>
    <script>
        new Worker('requests.js');
        new SharedWorker('requests.js');
        attempt(() => window.open('http://127.0.0.1:$TCP/e'));
        const peer = new RTCPeerConnection({ iceServers: [
            { urls: 'stun:127.0.0.1:$UDP' },
            { urls: ['turn:127.0.0.1:$UDP', 'turn:127.0.0.1:$TCP?transport=tcp'], username: 'a', credential: 'b' },
        ] });
        peer.createDataChannel('');
        peer.setLocalDescription();
        // Requests keep the page from counting as quiet while all that goes on.
        const busy = setInterval(() => fetch('requests.js'), 10);
        setTimeout(() => { clearInterval(busy); fetch('ran-to-its-end') }, 3500);
    </script>";

#[test]
#[ignore = "needs a browser"]
fn nothing_leaves_the_browser() {
    let listeners = Listeners::open();
    let site = Scratch::with(&[
        ("index.html", &listeners.fill_in(PAGE)),
        ("requests.js", &listeners.fill_in(REQUESTS)),
        ("away.html", &listeners.fill_in("<script>location = 'http://127.0.0.1:$TCP/f'</script>")),
    ]);
    // A site that is itself on loopback may ask the most, and the proxy is one more way out.
    let options =
        "check site --browser --browser-pages *.html --base-url http://127.0.0.1:$TCP/site/";
    let proxy = listeners.fill_in("http://127.0.0.1:$TCP");
    let mut command = linkshift();
    command.args(listeners.fill_in(options).split(' ')).arg("--all").current_dir(site.path(""));
    command.envs(["http_proxy", "https_proxy", "all_proxy"].map(|name| (name, &proxy)));
    let run = Run::from(command.env_remove("no_proxy").env_remove("NO_PROXY").output().unwrap());
    assert!(run.stdout.contains("ran-to-its-end") && run.stdout.contains("withheld"), "{run:?}");
    assert!(!run.stdout.contains("page-timeout"), "{run:?}");
    listeners.assert_untouched();
}

#[test]
#[ignore = "needs a browser"]
fn a_page_on_disk_reads_no_file_outside_the_site() {
    let site = Scratch::with(&[("inside.js", "new Image().src = 'ran-' + 'inside'")]);
    site.write("outside.js", "new Image().src = 'ran-' + 'outside'");
    let outside = site.path("outside.js");
    let page = format!(
        "<script src=inside.js></script><script src='file://{}'></script>",
        outside.display()
    );
    site.write("site/index.html", page);
    let run = site.run("check site --server file --browser");
    assert!(run.stdout.contains("ran-inside") && !run.stdout.contains("ran-outside"), "{run:?}");
}

#[test]
#[ignore = "needs a browser"]
fn a_page_saves_no_file_and_starts_no_program() {
    let download =
        "<a download href=data.zip></a><script>document.querySelector('a').click()</script>";
    let site = Scratch::with(&[
        ("download.html", download),
        ("mail.html", "<script>location = 'mailto:a@site.example'</script>"),
        ("data.zip", "PK"),
    ]);
    // The browser opens other schemes through these.
    for opener in ["bin/xdg-email", "bin/xdg-open"] {
        site.write(opener, format!("#!/bin/sh\ntouch '{}'\n", site.path("home/opened").display()));
        fs::set_permissions(site.path(opener), fs::Permissions::from_mode(0o755)).unwrap();
    }
    // A page that is loaded for a while gives the others time.
    site.write("site/wait.html", "<script>const busy = setInterval(() => fetch('data.zip'), 10); setTimeout(() => clearInterval(busy), 3500)</script>");
    fs::create_dir(site.path("home")).unwrap();
    let path = format!("{}:{}", site.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = linkshift();
    command.args(["check", "site", "--browser"]).current_dir(site.path(""));
    let run = Run::from(command.env("PATH", path).env("HOME", site.path("home")).output().unwrap());
    assert!(run.stdout.contains("3 of 3 pages loaded"), "{run:?}");
    let left: Vec<_> = fs::read_dir(site.path("home")).unwrap().collect();
    assert!(left.is_empty(), "{left:?}");
}

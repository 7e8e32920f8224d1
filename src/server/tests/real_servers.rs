//! The `nginx` and `apache` profiles, and the redirects that are written for them, against
//! the real programs, on loopback.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;
use url::{Position, Url};

use super::{Site, lay_out};
use crate::server::{Outcome, Server};
use crate::{RedirectOptions, Redirects, SiteOptions};

const FILES: [&str; 19] = [
    "index.html",
    "file.html",
    "folder/index.html",
    "folder/deep/index.html",
    "both.html",
    "both/index.html",
    "bare.html",
    "bare/child.html",
    "old/index.htm",
    "page.html/index.html",
    "Upper/Case.html",
    "a b/index.html",
    "a+b.html",
    "100%.html",
    "c#/what?.html",
    "caf\u{e9}/index.html",
    ".hidden/a.txt",
    ".htaccess",
    "_redirects",
];
const SYMLINKS: [(&str, &str); 4] =
    [("latest", "folder"), ("self", "."), ("alias.html", "file.html"), ("dangling.html", "gone")];

const HTACCESS: &str = r#"# A comment.
Redirect 301 /moved.html /file.html
redirect /was /folder
RedirectPermanent /then/ /folder/deep/
<IfModule mod_alias.c>
    RedirectTemp "/x y.html" \
        "/a%20b/"
    Redirect seeother /bare/child.html /moved.html
</IfModule>
<IfModule !mod_alias.c>
    Redirect /both.html /file.html
</IfModule>
Redirect gone /Upper
Redirect /star* /folder
Redirect /:name /folder
Redirect /was/deep /both
"#;
const REDIRECTED: [&str; 9] = [
    "moved.html",
    "was/deep/index.html",
    "was",
    "washed",
    "then/index.html",
    "x y.html",
    "star*",
    "stars",
    ":name",
];

/// Each server runs as one process, so that ending it leaves nothing behind.
const NGINX: &str = "
daemon off;
master_process off;
pid WORK/pid;
error_log WORK/log;
events {}
http {
    access_log off;
    client_body_temp_path WORK/temp;
    proxy_temp_path WORK/temp;
    fastcgi_temp_path WORK/temp;
    uwsgi_temp_path WORK/temp;
    scgi_temp_path WORK/temp;
    server { listen 127.0.0.1:PORT; root SITE; index index.html index.htm; }
}";

/// What bears on lookup in Debian's configuration, with `.htaccess` allowed. `User` has no effect
/// except for root.
const APACHE: &str = r#"
LoadModule mpm_prefork_module /usr/lib/apache2/modules/mod_mpm_prefork.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule alias_module /usr/lib/apache2/modules/mod_alias.so
LoadModule dir_module /usr/lib/apache2/modules/mod_dir.so
ServerRoot WORK
ServerName 127.0.0.1
Listen 127.0.0.1:PORT
PidFile WORK/pid
ErrorLog WORK/log
User #65534
Group #65534
DocumentRoot SITE
DirectoryIndex index.html index.cgi index.pl index.php index.xhtml index.htm
<Directory />
    Options FollowSymLinks
    AllowOverride FileInfo
</Directory>
<Files ".ht*">
    Require all denied
</Files>
"#;

#[test]
#[ignore = "needs nginx"]
fn nginx_answers_as_its_profile_does() {
    compare("nginx", "nginx", &["-c"], NGINX);
}

#[test]
#[ignore = "needs Debian's apache2"]
fn apache_answers_as_its_profile_does() {
    compare("apache", "apache2", &["-X", "-f"], APACHE);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_follows_the_redirects_that_are_written_for_it() {
    follow_written_redirects("nginx", |redirects, site| {
        let config = NGINX.replace("root SITE;", &format!("root SITE;\n{}", redirects.text));
        Running::start("nginx", &["-c"], &config, site)
    });
}

#[test]
#[ignore = "needs Debian's apache2"]
fn apache_follows_the_redirects_that_are_written_for_it() {
    follow_written_redirects("apache", |redirects, site| {
        redirects.write().unwrap();
        make_readable(site);
        Running::start("apache2", &["-X", "-f"], APACHE, site)
    });
}

fn follow_written_redirects(profile: &str, start: impl Fn(&Redirects, &Path) -> Running) {
    const MOVES: [(&str, &str); 6] = [
        ("a.html", "new/a.html"),
        ("faq/index.html", "help/index.html"),
        ("faq/more.html", "more.html"),
        ("caf\u{e9} 100%.html", "th\u{e9} 50%.html"),
        ("x;} $uri #(.*)'.html", "y\";} $uri ${HOME} $1 #?\\.html"),
        ("a+b&c=d.html", "c+d&e.html"),
    ];
    let texts = (0..MOVES.len()).map(|number| format!("<title>topic{number}</title>text{number}"));
    let texts: Vec<_> = texts.collect();
    let pages = || MOVES.iter().zip(&texts);
    let kept = ("a.html.bak/index.html", "kept");
    let old = lay_out(pages().map(|(&(from, _), text)| (from, &**text)).chain([kept]));
    let new = lay_out(pages().map(|(&(_, to), text)| (to, &**text)).chain([kept]));
    let site = SiteOptions { server: profile.parse().unwrap(), ..SiteOptions::default() };
    let options = RedirectOptions { site, ..RedirectOptions::default() };
    let redirects = crate::redirects(&new, &old, &options).unwrap();
    assert_eq!(redirects.left, []);

    make_readable(new.path());
    let real = start(&redirects, new.path());
    let address = super::address(&format!("http://127.0.0.1:{}/", real.port));
    let expected = pages().map(|(&(from, _), text)| (from, &**text));
    for (path, text) in expected.chain([("faq/", &*texts[1]), ("faq", &texts[1]), kept]) {
        let reply = real.follow(address.url_of(path.as_bytes()));
        assert_eq!(reply.map(|(text, _)| text).as_deref(), Some(text), "{path}");
    }
}

fn make_readable(directory: &Path) {
    for entry in walkdir::WalkDir::new(directory) {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(0o755)).unwrap();
    }
}

fn compare(profile: &str, program: &str, arguments: &[&str], config: &str) {
    // Each file holds its own path, so a reply says which one answered.
    let directory =
        lay_out(FILES.map(|path| (path, if path == ".htaccess" { HTACCESS } else { path })));
    make_readable(directory.path());
    for (link, target) in SYMLINKS {
        symlink(target, directory.path().join(link)).unwrap();
    }
    let site = Site::of(directory);
    let real = Running::start(program, arguments, config, site.directory.path());
    let model = site.at(&format!("http://127.0.0.1:{}/", real.port), profile.parse().unwrap());
    let (paths, mut found, mut disagreements) = (paths(), 0, Vec::new());
    for path in &paths {
        let mut url = model.link("/");
        url.set_path(path);
        let (actual, expected) = (real.follow(url.clone()), predict(&model, &url));
        found += usize::from(actual.is_some());
        if actual != expected {
            disagreements.push(format!("{path}: {program} {actual:?}, the profile {expected:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(found > 100 && paths.len() - found > 100, "{found} of {} were found", paths.len());
}

/// A file's text and the decoded path that it is served at, less doubled slashes.
type Reply = Option<(String, String)>;

fn reply(text: String, url: &Url) -> Reply {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    Some((text, path.replace("//", "/")))
}

fn predict(model: &Server<'_>, url: &Url) -> Reply {
    let answer = model.answer(url);
    let Outcome::File(file) = answer.outcome else { return None };
    let text = fs::read_to_string(model.tree.os_path(file)).unwrap();
    reply(text, answer.redirected_to.as_ref().unwrap_or(url))
}

/// Every file and directory, respelled in each way and in each pair of ways.
fn paths() -> BTreeSet<String> {
    let respellings: [fn(&str) -> String; 14] = [
        |path| path.to_owned(),
        |path| format!("{path}/"),
        |path| format!("{path}/index.html"),
        |path| format!("{path}.html"),
        |path| path.replace(".html", ""),
        |path| path.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned(),
        |path| path.to_uppercase(),
        |path| path.replacen('/', "//", 1),
        |path| path.replacen('/', "%2F", 1),
        |path| path.replace('e', "%65").replace('+', "%2B"),
        |path| path.replace(' ', "+").replace('\u{e9}', "e\u{301}"),
        |path| format!("self/{path}"),
        |path| path.replace("folder", "latest"),
        |path| format!("gone%2F..%2F{path}"),
    ];
    let names = FILES.into_iter().chain(SYMLINKS.map(|(link, _)| link)).chain(REDIRECTED);
    let mut paths: BTreeSet<_> = names.map(|name| name.replace('%', "%25")).collect();
    for _ in 0..2 {
        paths = paths.iter().flat_map(|path| respellings.map(|respell| respell(path))).collect();
    }
    paths.iter().map(|path| format!("/{path}")).collect()
}

struct Running {
    child: Child,
    port: u16,
    work: TempDir,
}

impl Running {
    fn start(program: &str, arguments: &[&str], config: &str, site: &Path) -> Self {
        let work = TempDir::new().unwrap();
        let port =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let config = (config.replace("PORT", &port.to_string()))
            .replace("WORK", work.path().to_str().unwrap())
            .replace("SITE", site.to_str().unwrap());
        let config_path = work.path().join("config");
        fs::write(&config_path, config).unwrap();
        let child = Command::new(find(program)).args(arguments).arg(config_path).spawn().unwrap();
        let mut running = Self { child, port, work };
        // Both write the file once they listen, so the port is then known to be theirs.
        for _ in 0..600 {
            if running.work.path().join("pid").exists() {
                return running;
            } else if running.child.try_wait().unwrap().is_some() {
                break;
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!(
            "{program} did not start: {:?}",
            fs::read_to_string(running.work.path().join("log"))
        );
    }

    fn follow(&self, mut url: Url) -> Reply {
        for _ in 0..5 {
            let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
            stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
            let (target, host) = (&url[Position::BeforePath..], url.authority());
            stream
                .write_all(format!("GET {target} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())
                .unwrap();
            let mut response = String::new();
            stream.read_to_string(&mut response).unwrap();
            let (head, body) = response.split_once("\r\n\r\n").unwrap();
            let location = head.lines().find_map(|line| line.strip_prefix("Location: "));
            match (head.split(' ').nth(1).unwrap(), location) {
                ("200", _) => return reply(body.to_owned(), &url),
                ("301" | "302" | "303", Some(location)) => url = url.join(location).unwrap(),
                ("400" | "403" | "404" | "410", _) => return None,
                _ => panic!("{url}: {head}"),
            }
        }
        panic!("{url} redirects without end");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn find(program: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let places = env::split_paths(&path).chain([PathBuf::from("/usr/sbin")]);
    let mut candidates = places.map(|place| place.join(program));
    candidates.find(|path| path.is_file()).unwrap_or_else(|| panic!("{program} is not installed"))
}

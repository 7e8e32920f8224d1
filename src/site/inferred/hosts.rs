//! The signs of each host, and which host they show together.

use super::source::ServerSource;
use crate::resolve::Address;
use crate::tree::Tree;

/// What shows that a site is on one host. Files are at the top of the site.
struct Signs {
    server: &'static str,
    /// The host gives out subdomains of these, and serves them over `https:`.
    domains: &'static [&'static str],
    /// No other host reads these.
    own_files: &'static [&'static str],
    /// These are for other hosts or other jobs too, so they are only enough for a hint.
    weak_files: &'static [&'static str],
}

const GITHUB_PAGES: &str = "github-pages";

/// Several hosts read these, and GitHub Pages is not among them.
const SHARED_FILES: [&str; 2] = ["_redirects", "_headers"];

/// Where a weak sign fits several hosts equally well, the first is the one in the hint.
const HOSTS: &[Signs] = &[
    Signs {
        server: GITHUB_PAGES,
        domains: &["github.io"],
        own_files: &[],
        weak_files: &["CNAME", ".nojekyll"],
    },
    Signs {
        server: "netlify",
        domains: &["netlify.app"],
        own_files: &["netlify.toml"],
        weak_files: &SHARED_FILES,
    },
    Signs {
        server: "cloudflare-pages",
        domains: &["pages.dev"],
        own_files: &["_routes.json"],
        weak_files: &["_redirects", "_headers", "_worker.js"],
    },
    Signs {
        server: "cloudflare-workers",
        domains: &["workers.dev"],
        own_files: &[],
        weak_files: &[".assetsignore", "wrangler.toml", "wrangler.json", "wrangler.jsonc"],
    },
    Signs {
        server: "gitlab-pages",
        domains: &["gitlab.io"],
        own_files: &[],
        weak_files: &[".gitlab-ci.yml"],
    },
    Signs {
        server: "vercel",
        domains: &["vercel.app"],
        own_files: &["vercel.json"],
        weak_files: &[],
    },
    Signs {
        server: "firebase",
        domains: &["web.app", "firebaseapp.com"],
        own_files: &[],
        weak_files: &["firebase.json"],
    },
    Signs {
        server: "read-the-docs",
        domains: &["readthedocs.io", "readthedocs-hosted.com"],
        own_files: &[],
        weak_files: &[],
    },
    Signs { server: "apache", domains: &[], own_files: &[".htaccess"], weak_files: &[] },
];

/// The server of the host on whose own domain `address` is.
pub(crate) fn server_of_domain(address: &Address) -> Option<&'static str> {
    let name = address.url().domain()?;
    let is_under = |domain: &&str| name.strip_suffix(domain).is_some_and(|it| it.ends_with('.'));
    HOSTS.iter().find(|host| host.domains.iter().any(is_under)).map(|host| host.server)
}

pub(super) fn is_on_github_domain(address: &Address) -> bool {
    server_of_domain(address) == Some(GITHUB_PAGES)
}

/// Each server that the site has any file for, with that file.
pub(crate) fn servers_with_signs(
    tree: &Tree,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    HOSTS.iter().filter_map(|host| {
        let mut files = host.own_files.iter().chain(host.weak_files);
        Some((host.server, *files.find(|name| has(tree, name))?))
    })
}

/// The files of the site that configure some other host than GitHub Pages.
pub(super) fn config_files(tree: &Tree) -> Vec<&'static str> {
    let own_files = HOSTS.iter().flat_map(|host| host.own_files);
    own_files.chain(&SHARED_FILES).copied().filter(|name| has(tree, name)).collect()
}

/// The server of a site at `address`. A domain is surer than a file, which may be left over.
/// `is_at_cname` says that the site has a `CNAME` file, and `address` does not contradict it.
pub(super) fn infer(
    tree: &Tree,
    address: &Address,
    is_at_cname: bool,
    conflicts: &mut Vec<String>,
) -> Option<(&'static str, ServerSource)> {
    if let Some(server) = server_of_domain(address) {
        return Some((server, ServerSource::Domain));
    }
    let files = config_files(tree);
    let Some(first) = files.first() else {
        return is_at_cname.then_some((GITHUB_PAGES, ServerSource::Cname));
    };
    let host = HOSTS.iter().find(|host| host.own_files.contains(first))?;
    let is_foreign =
        |name: &&&str| !host.own_files.contains(name) && !host.weak_files.contains(name);
    if let Some(other) = files.iter().find(is_foreign) {
        conflicts.push(format!(
            "{first} and {other} are for different hosts, so no host was assumed; name yours with --server"
        ));
        return None;
    }
    Some((host.server, ServerSource::File(first)))
}

fn has(tree: &Tree, name: &str) -> bool {
    tree.file(name.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::Profile;

    #[test]
    fn every_host_has_a_profile() {
        for host in HOSTS {
            assert!(host.server.parse::<Profile>().is_ok(), "{}", host.server);
        }
    }
}

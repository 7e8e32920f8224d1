//! The built-in profiles. `docs/servers.md` gives the evidence for each value.

use super::behaviour::Sensitivity::{Insensitive, Sensitive};
use super::behaviour::{
    Behaviour, Plus, Prefer, Redirects, Reply, StripHtml, TrailingSlash, names,
};
use super::omissions;

pub(super) struct Host {
    pub name: &'static str,
    pub behaviour: fn() -> Behaviour,
    pub doubts: &'static [Doubt],
}

/// A way in which a host may be more forgiving than its profile says.
#[derive(Debug)]
pub(super) struct Doubt {
    pub text: &'static str,
    pub suppose: fn(&mut Behaviour),
}

impl PartialEq for Doubt {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

pub(super) const PLAIN: Host = Host { name: "plain", behaviour: plain, doubts: &[] };
pub(super) const FILE: Host = Host { name: "file", behaviour: file, doubts: &[] };

pub(super) const HOSTS: [Host; 10] = [
    PLAIN,
    Host { name: "nginx", behaviour: nginx, doubts: &[] },
    Host { name: "apache", behaviour: apache, doubts: &[] },
    Host { name: "s3", behaviour: s3, doubts: &[DOUBLED_SLASH] },
    Host {
        name: "github-pages",
        behaviour: github_pages,
        doubts: &[OTHER_INDEX, ENCODED_SLASH, NORMALIZATION],
    },
    Host { name: "gitlab-pages", behaviour: gitlab_pages, doubts: &[] },
    Host {
        name: "netlify",
        behaviour: netlify,
        doubts: &[DOUBLED_SLASH, ENCODED_SLASH, NORMALIZATION],
    },
    Host {
        name: "cloudflare-pages",
        behaviour: cloudflare_pages,
        doubts: &[DOUBLED_SLASH, NORMALIZATION, CASE],
    },
    Host { name: "vercel", behaviour: vercel, doubts: &[ENCODED_SLASH, NORMALIZATION] },
    FILE,
];

const DOUBLED_SLASH: Doubt = Doubt {
    text: "whether this host collapses doubled slashes is not verified",
    suppose: |host| host.doubled_slash = Reply::Serve,
};
const ENCODED_SLASH: Doubt = Doubt {
    text: "whether this host reads %2F as a slash is not verified",
    suppose: |host| host.encoded_slash = Reply::Serve,
};
const NORMALIZATION: Doubt = Doubt {
    text: "whether this host tells Unicode normalisation forms apart is not verified",
    suppose: |host| host.normalization = Insensitive,
};
const CASE: Doubt = Doubt {
    text: "whether this host tells letter case apart is not verified",
    suppose: |host| host.case = Insensitive,
};
const OTHER_INDEX: Doubt = Doubt {
    text: "whether this host takes index.htm or index.xml for an index is not verified",
    suppose: |host| host.index = names(&["index.htm", "index.xml"]),
};

/// What the profiles have in common.
fn common() -> Behaviour {
    Behaviour {
        index: names(&["index.html"]),
        extensions: names(&[]),
        directory_without_slash: Reply::Redirect,
        page_with_slash: Reply::Missing,
        file_with_slash: Reply::Missing,
        prefer: Prefer::AsSpelled,
        strip_html: StripHtml::Never,
        trailing_slash: TrailingSlash::Keep,
        doubled_slash: Reply::Serve,
        encoded_slash: Reply::Serve,
        case: Sensitive,
        normalization: Sensitive,
        plus: Plus::Literal,
        dynamic_paths: names(&[]),
        spa_fallback: false,
        error_pages: names(&["/404.html"]),
        redirects: Redirects::None,
        omissions: &[],
        may_have_other_error_pages: false,
    }
}

fn plain() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.htm"]),
        error_pages: names(&["/404.html", "/50x.html", "/200.html"]),
        may_have_other_error_pages: true,
        redirects: Redirects::Plain,
        ..common()
    }
}

fn nginx() -> Behaviour {
    Behaviour {
        error_pages: names(&["/404.html", "/50x.html"]),
        may_have_other_error_pages: true,
        ..common()
    }
}

fn apache() -> Behaviour {
    Behaviour {
        encoded_slash: Reply::Missing,
        may_have_other_error_pages: true,
        omissions: omissions::APACHE,
        ..common()
    }
}

fn s3() -> Behaviour {
    Behaviour {
        doubled_slash: Reply::Missing,
        plus: Plus::Space,
        may_have_other_error_pages: true,
        ..common()
    }
}

fn github_pages() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.json"]),
        extensions: names(&[".html"]),
        encoded_slash: Reply::Missing,
        omissions: omissions::GITHUB_PAGES,
        ..common()
    }
}

fn gitlab_pages() -> Behaviour {
    Behaviour {
        extensions: names(&[".html"]),
        page_with_slash: Reply::Serve,
        file_with_slash: Reply::Serve,
        prefer: Prefer::Directory,
        redirects: Redirects::GitlabPages,
        omissions: omissions::GITLAB_PAGES,
        ..common()
    }
}

fn netlify() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.htm"]),
        extensions: names(&[".html", ".htm"]),
        page_with_slash: Reply::Redirect,
        file_with_slash: Reply::Redirect,
        prefer: Prefer::Page,
        doubled_slash: Reply::Missing,
        encoded_slash: Reply::Missing,
        case: Insensitive,
        dynamic_paths: names(&["/.netlify/"]),
        redirects: Redirects::Netlify,
        omissions: omissions::NETLIFY,
        ..common()
    }
}

fn cloudflare_pages() -> Behaviour {
    Behaviour {
        extensions: names(&[".html"]),
        page_with_slash: Reply::Redirect,
        strip_html: StripHtml::IfFound,
        doubled_slash: Reply::Missing,
        dynamic_paths: names(&["/cdn-cgi/"]),
        spa_fallback: true,
        error_pages: names(&["404.html"]),
        redirects: Redirects::CloudflarePages,
        omissions: omissions::CLOUDFLARE_PAGES,
        ..common()
    }
}

fn vercel() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.htm", "index.xhtml", "index.json", "index.xml"]),
        directory_without_slash: Reply::Serve,
        page_with_slash: Reply::Serve,
        file_with_slash: Reply::Serve,
        prefer: Prefer::Page,
        doubled_slash: Reply::Redirect,
        encoded_slash: Reply::Missing,
        dynamic_paths: names(&["/_vercel/"]),
        redirects: Redirects::Vercel,
        omissions: omissions::VERCEL,
        ..common()
    }
}

fn file() -> Behaviour {
    Behaviour {
        index: names(&[]),
        encoded_slash: Reply::Missing,
        error_pages: names(&[]),
        ..common()
    }
}

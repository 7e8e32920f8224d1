//! The built-in profiles. `docs/servers.md` gives the evidence for each value.

use super::behaviour::Sensitivity::{Insensitive, Sensitive};
use super::behaviour::{
    Behaviour, Handling, Plus, Prefer, Redirects, StripHtml, TrailingSlash, names,
};
use super::unpublished;

pub(super) struct Host {
    pub name: &'static str,
    pub behaviour: fn() -> Behaviour,
    pub unverified: &'static [Unverified],
}

/// A way in which a host may be more forgiving than its profile says.
#[derive(Debug)]
pub(super) struct Unverified {
    pub text: &'static str,
    pub apply: fn(&mut Behaviour),
}

impl PartialEq for Unverified {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

pub(super) const PLAIN: Host = Host { name: "plain", behaviour: plain, unverified: &[] };
pub(super) const FILE: Host = Host { name: "file", behaviour: file, unverified: &[] };

pub(super) const HOSTS: [Host; 14] = [
    PLAIN,
    Host { name: "nginx", behaviour: nginx, unverified: &[] },
    Host { name: "apache", behaviour: apache, unverified: &[] },
    Host { name: "s3", behaviour: s3, unverified: &[DOUBLED_SLASH] },
    Host {
        name: "github-pages",
        behaviour: github_pages,
        unverified: &[OTHER_INDEX, ENCODED_SLASH, NORMALIZATION],
    },
    Host { name: "gitlab-pages", behaviour: gitlab_pages, unverified: &[] },
    Host {
        name: "netlify",
        behaviour: netlify,
        unverified: &[DOUBLED_SLASH, ENCODED_SLASH, NORMALIZATION],
    },
    Host {
        name: "cloudflare-pages",
        behaviour: cloudflare_pages,
        unverified: &[DOUBLED_SLASH, NORMALIZATION, CASE],
    },
    Host { name: "vercel", behaviour: vercel, unverified: &[ENCODED_SLASH, NORMALIZATION] },
    Host {
        name: "cloudflare-workers",
        behaviour: cloudflare_workers,
        unverified: &[NORMALIZATION, CASE],
    },
    Host { name: "s3-cloudfront", behaviour: s3_cloudfront, unverified: &[DOUBLED_SLASH] },
    Host {
        name: "firebase",
        behaviour: firebase,
        unverified: &[ENCODED_SLASH, NORMALIZATION, CASE],
    },
    Host { name: "read-the-docs", behaviour: read_the_docs, unverified: &[] },
    FILE,
];

const DOUBLED_SLASH: Unverified = Unverified {
    text: "whether this host collapses doubled slashes is not verified",
    apply: |host| host.doubled_slash = Handling::Serve,
};
const ENCODED_SLASH: Unverified = Unverified {
    text: "whether this host reads %2F as a slash is not verified",
    apply: |host| host.encoded_slash = Handling::Serve,
};
const NORMALIZATION: Unverified = Unverified {
    text: "whether this host tells Unicode normalisation forms apart is not verified",
    apply: |host| host.normalization = Insensitive,
};
const CASE: Unverified = Unverified {
    text: "whether this host tells letter case apart is not verified",
    apply: |host| host.case = Insensitive,
};
const OTHER_INDEX: Unverified = Unverified {
    text: "whether this host takes index.htm or index.xml for an index is not verified",
    apply: |host| host.index = names(&["index.htm", "index.xml"]),
};

/// What the profiles have in common.
fn common() -> Behaviour {
    Behaviour {
        index: names(&["index.html"]),
        index_only_at_root: false,
        extensions: names(&[]),
        directory_without_slash: Handling::Redirect,
        page_with_slash: Handling::Missing,
        file_with_slash: Handling::Missing,
        prefer: Prefer::AsSpelled,
        strip_html: StripHtml::Never,
        trailing_slash: TrailingSlash::Keep,
        doubled_slash: Handling::Serve,
        encoded_slash: Handling::Serve,
        case: Sensitive,
        normalization: Sensitive,
        plus: Plus::Literal,
        dynamic_paths: names(&[]),
        spa_fallback: false,
        error_pages: names(&["/404.html"]),
        redirects: Redirects::None,
        unpublished: &[],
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
        index: names(&["index.html", "index.htm"]),
        error_pages: names(&["/404.html", "/50x.html"]),
        may_have_other_error_pages: true,
        ..common()
    }
}

fn apache() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.xhtml", "index.htm"]),
        redirects: Redirects::Apache,
        encoded_slash: Handling::Missing,
        may_have_other_error_pages: true,
        unpublished: unpublished::APACHE,
        ..common()
    }
}

fn s3() -> Behaviour {
    Behaviour {
        doubled_slash: Handling::Missing,
        plus: Plus::Space,
        may_have_other_error_pages: true,
        ..common()
    }
}

fn github_pages() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.json"]),
        extensions: names(&[".html"]),
        encoded_slash: Handling::Missing,
        unpublished: unpublished::GITHUB_PAGES,
        ..common()
    }
}

fn gitlab_pages() -> Behaviour {
    Behaviour {
        extensions: names(&[".html"]),
        page_with_slash: Handling::Serve,
        file_with_slash: Handling::Serve,
        prefer: Prefer::Directory,
        redirects: Redirects::GitlabPages,
        unpublished: unpublished::GITLAB_PAGES,
        ..common()
    }
}

fn netlify() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.htm"]),
        extensions: names(&[".html", ".htm"]),
        page_with_slash: Handling::Redirect,
        file_with_slash: Handling::Redirect,
        prefer: Prefer::Page,
        doubled_slash: Handling::Missing,
        encoded_slash: Handling::Missing,
        case: Insensitive,
        dynamic_paths: names(&["/.netlify/"]),
        redirects: Redirects::Netlify,
        unpublished: unpublished::NETLIFY,
        ..common()
    }
}

fn cloudflare_pages() -> Behaviour {
    Behaviour {
        extensions: names(&[".html"]),
        page_with_slash: Handling::Redirect,
        strip_html: StripHtml::IfFound,
        doubled_slash: Handling::Missing,
        dynamic_paths: names(&["/cdn-cgi/"]),
        spa_fallback: true,
        error_pages: names(&["404.html"]),
        redirects: Redirects::CloudflarePages,
        unpublished: unpublished::CLOUDFLARE_PAGES,
        ..common()
    }
}

fn vercel() -> Behaviour {
    Behaviour {
        index: names(&["index.html", "index.htm", "index.xhtml", "index.json", "index.xml"]),
        directory_without_slash: Handling::Serve,
        page_with_slash: Handling::Serve,
        file_with_slash: Handling::Serve,
        prefer: Prefer::Page,
        doubled_slash: Handling::Redirect,
        encoded_slash: Handling::Missing,
        dynamic_paths: names(&["/_vercel/"]),
        redirects: Redirects::Vercel,
        unpublished: unpublished::VERCEL,
        ..common()
    }
}

fn cloudflare_workers() -> Behaviour {
    Behaviour {
        strip_html: StripHtml::EitherForm,
        doubled_slash: Handling::Redirect,
        spa_fallback: false,
        redirects: Redirects::CloudflareWorkers,
        unpublished: unpublished::CLOUDFLARE_WORKERS,
        ..cloudflare_pages()
    }
}

fn s3_cloudfront() -> Behaviour {
    Behaviour { index_only_at_root: true, ..s3() }
}

fn firebase() -> Behaviour {
    Behaviour {
        prefer: Prefer::Index,
        encoded_slash: Handling::Missing,
        dynamic_paths: names(&["/__/"]),
        redirects: Redirects::Firebase,
        unpublished: unpublished::FIREBASE,
        ..common()
    }
}

fn read_the_docs() -> Behaviour {
    Behaviour {
        dynamic_paths: names(&["/_/", "/page/", "/robots.txt", "/sitemap.xml"]),
        error_pages: names(&["/404.html", "/404/index.html"]),
        ..common()
    }
}

fn file() -> Behaviour {
    Behaviour {
        index: names(&[]),
        encoded_slash: Handling::Missing,
        error_pages: names(&[]),
        ..common()
    }
}

//! The rules: each one's name, severity and explanation, in one place.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How much a finding matters. Only errors fail a check.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The link is broken, or will be.
    Error,
    /// The link is fragile, or cannot be judged for sure.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// What a rule finds, why it matters and what to do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// What it finds, in a line.
    pub summary: &'static str,
    /// When it is an error and when a warning.
    pub severity: &'static str,
    /// Why it matters.
    pub why: &'static str,
    /// A case of it.
    pub example: &'static str,
    /// What to do about it.
    pub remedy: &'static str,
}

macro_rules! rules {
    ($($variant:ident $name:literal {
        summary: $summary:literal, severity: $severity:literal, why: $why:literal,
        example: $example:literal, remedy: $remedy:literal,
    })*) => {
        /// A kind of finding. Of two that apply to a link at one severity, the earlier wins.
        #[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that reports and options use, such as `missing-target`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What `linkshift rules` prints.
            pub fn explanation(self) -> Explanation {
                match self {
                    $(Self::$variant => Explanation {
                        summary: $summary, severity: $severity, why: $why,
                        example: $example, remedy: $remedy,
                    },)*
                }
            }
        }
    };
}

rules! {
    MissingTarget "missing-target" {
        summary: "The server has nothing at the link's URL.",
        severity: "Error. A warning for the action of a GET form, which is often an endpoint, and \
                   where no browser asks for the link.",
        why: "There is no file, a symbolic link leads nowhere, a directory has no index page, or \
              the host does not publish the file. An image or script that a catch-all rule answers \
              with an HTML page is missing too.",
        example: "<a href=\"about\">, where only about.html exists and the server adds no .html",
        remedy: "Correct the link or add the file. If the host does find it, name that host with --server.",
    }
    MissingAnchor "missing-anchor" {
        summary: "The page exists, but nothing in it has the fragment as its id.",
        severity: "Error.",
        why: "The reader lands at the top of the page, or an SVG icon stays blank. `#`, `#top`, text \
              directives, routes (`#/x`, `#!x`), line ranges, mdBook's fragment redirects and \
              anchors behind a redirect page all pass.",
        example: "<a href=\"guide.html#instal\">, where the heading has id=\"install\"",
        remedy: "Correct the fragment. If a script adds the anchor, --browser finds it.",
    }
    CaseMismatch "case-mismatch" {
        summary: "The file exists only in another letter case or Unicode normalisation.",
        severity: "Error.",
        why: "The link works on macOS and Windows, and fails on most servers.",
        example: "<img src=\"Logo.PNG\">, where the file is logo.png",
        remedy: "Write the name as the file has it; --fix does.",
    }
    InvalidUrl "invalid-url" {
        summary: "The reference does not parse as a URL.",
        severity: "Error.",
        why: "A browser does nothing with it.",
        example: "<a href=\"http://example.org:99999/\">",
        remedy: "Correct it, or make it plain text if it is only an illustration.",
    }
    MalformedLink "malformed-link" {
        summary: "The link is written so that browsers drop it or misread it.",
        severity: "Error for a mistyped or repeated scheme, and for two slashes before a file of the \
                   site. Otherwise a warning.",
        why: "The warnings are for a mailto: or tel: with no valid address or number, a srcset \
              candidate with a bad size, an empty src, a usemap with no map, a refresh with no \
              delay, and bytes that are not valid in the file's encoding. Unknown schemes that may \
              open an app, such as slack:, pass.",
        example: "<link rel=stylesheet href=\"//css/site.css\">, which asks a host named css",
        remedy: "Correct the link. For invalid bytes, save the file as UTF-8 or declare its encoding.",
    }
    RedirectLoop "redirect-loop" {
        summary: "Redirects or meta refreshes never reach a page.",
        severity: "Error.",
        why: "Browsers give up after 20 redirects, and follow a loop of refreshes for ever.",
        example: "a.html refreshes to b.html, which refreshes to a.html",
        remedy: "Point one step of the loop at a real page.",
    }
    MissingPrefix "missing-prefix" {
        summary: "A root-relative link lacks the path that the site is served under.",
        severity: "Error.",
        why: "The site has the file, but the link asks for it at the root of the host.",
        example: "<link rel=stylesheet href=\"/css/a.css\"> in a site served at /docs/",
        remedy: "Build the site with its base path, or add the path with --fix.",
    }
    DeadExternal "dead-external" {
        summary: "An external link does not answer with a page. Only with --external.",
        severity: "Error on 404, 410, no such host or a bad certificate. A warning on any answer that may pass.",
        why: "Pages on other hosts move and vanish.",
        example: "<a href=\"https://example.org/gone\">, which answers 404",
        remedy: "Link to the page's new home or an archived copy, or skip the host with --ignore.",
    }
    LocalUrl "local-url" {
        summary: "The link points at the author's own machine.",
        severity: "Error. A warning for navigation to a loopback host, as tutorials have.",
        why: "A file: URL, a drive letter or localhost means nothing on a reader's machine.",
        example: "<script src=\"http://localhost:1313/livereload.js\">",
        remedy: "Build for production, or link to a copy of the file in the site.",
    }
    MixedContent "mixed-content" {
        summary: "An https: page loads a resource over http:.",
        severity: "Error where browsers block it. A warning for the images and media that they upgrade.",
        why: "Scripts, styles, fonts and frames are blocked. Images, sound and video are asked for \
              over https: instead, and fail if that host has none.",
        example: "<script src=\"http://cdn.example.org/a.js\"> on an https: site",
        remedy: "Write https:.",
    }
    ErrorPageRelative "error-page-relative" {
        summary: "An error page, such as 404.html, has a path-relative link.",
        severity: "Warning.",
        why: "Hosts send that page at whatever URL failed, so the link resolves at any depth.",
        example: "<link rel=stylesheet href=\"s.css\">, which is /a/b/s.css when /a/b/c is missing",
        remedy: "Make the link root-relative, or give the page a <base href>.",
    }
    OutsideTree "outside-tree" {
        summary: "A link with no host leaves the site, and so relies on the rest of this host.",
        severity: "Warning. An error under a move after which it reaches something else.",
        why: "Its target cannot be checked offline, and does not move with the site.",
        example: "<a href=\"/about/\"> in a site served at /docs/",
        remedy: "Write the full URL; `linkshift rewrite --move-to` does.",
    }
    PinnedOrigin "pinned-origin" {
        summary: "A link into the site hard-codes its scheme, host or port.",
        severity: "Warning. An error under a move after which it misses the moved file.",
        why: "On a mirror, a preview or a new host, it still leads to the old copy.",
        example: "<a href=\"http://data.example.org:8080/comp348/week4.html\">",
        remedy: "Make it relative with --fix, or carry it along with `linkshift rewrite --move-to`.",
    }
    PinnedPrefix "pinned-prefix" {
        summary: "A link works only under the path that the site has today.",
        severity: "Error, under a move.",
        why: "It is root-relative, or climbs past the top of the site with `..`.",
        example: "<a href=\"/v1/guide.html\">, when the site moves from /v1/ to /v2/",
        remedy: "Use `linkshift rewrite` with --style relative or --move-to, or build for the new path.",
    }
    BlockedResource "blocked-resource" {
        summary: "Browsers refuse to load a resource, even if it exists.",
        severity: "Error. A warning for another origin if the site's own is not known.",
        why: "They block a file that does not match its integrity hash, and an SVG sprite or an XSLT \
              style sheet on another origin. A page that is opened from disk cannot load sprites, \
              subtitles, module scripts, or anything with crossorigin or integrity.",
        example: "<use href=\"https://cdn.example.net/icons.svg#cup\"/>",
        remedy: "Update the hash, copy the file into the site, or serve the site over HTTP.",
    }
    RelativeMetadata "relative-metadata" {
        summary: "An Open Graph, Twitter or sitemap URL is not absolute.",
        severity: "Warning.",
        why: "These formats require absolute URLs, so link previews and search engines may skip it.",
        example: "<meta property=\"og:image\" content=\"/cover.png\">",
        remedy: "Write the whole URL. Most generators do once they are given the site's base URL.",
    }
    PinnedMetadata "pinned-metadata" {
        summary: "Metadata that must be absolute names the old URL.",
        severity: "Warning, under a move.",
        why: "Canonical links, hreflang, Open Graph, sitemaps and feeds keep sending crawlers there.",
        example: "<link rel=canonical href=\"https://old.example.org/\">",
        remedy: "Use `linkshift rewrite --move-to`. For a preview or mirror that is right: pass --keep-metadata.",
    }
    PinnedInScript "pinned-in-script" {
        summary: "A script, JSON or a data-* value depends on the old base URL.",
        severity: "Under a move; one for each file. Error if a script that a page loads has a framework's base compiled in, or names a file by its path from the root. Otherwise a warning.",
        why: "A rewrite of links leaves these strings as they are, so the script asks for files where they no longer are.",
        example: "fetch(\"/data/prices.json\")",
        remedy: "Build again with the new base, or try `linkshift rewrite --replace-in-scripts`.",
    }
    LeavesSite "leaves-site" {
        summary: "After a move, loading a page or clicking a link in it takes the browser out of the \
                  site. Only with --browser.",
        severity: "Error, under a move.",
        why: "A router or a redirect still goes to the old base URL, where the moved site is not.",
        example: "history.pushState(null, \"\", \"/about/\"), in a site that moves to /pr-17/",
        remedy: "Build the site again for the new base URL.",
    }
    UncaughtError "uncaught-error" {
        summary: "After a move, a script throws an error that it did not throw before. Only with --browser.",
        severity: "Error, under a move. A warning if a withheld external resource may be the cause.",
        why: "The rest of that script does not run, so some of the page does not work.",
        example: "routes[location.pathname].render(), where the routes lack the new path",
        remedy: "Build the site again for the new base URL.",
    }
    LostText "lost-text" {
        summary: "After a move, a page shows less than half of its text. Only with --browser.",
        severity: "Error, under a move. A warning if a withheld external resource may be the cause.",
        why: "The page stays blank, or its router does not know the new path and says \"not found\".",
        example: "<div id=root></div>, whose script is built for / and loaded at /pr-17/",
        remedy: "Build the site again for the new base URL.",
    }
    PageTimeout "page-timeout" {
        summary: "The browser gave up on a page. Only with --browser.",
        severity: "Error if the page hangs, opens dialogs without end, or times out only after a \
                   move. A warning if it just never stops loading.",
        why: "Readers cannot use a page that hangs, and what a page does after the timeout is not checked.",
        example: "<script>while (true) {}</script>",
        remedy: "Correct the script, or raise --browser-timeout if the page is only slow.",
    }
    MovedExternal "moved-external" {
        summary: "An external link works, by way of a permanent redirect. Only with --external.",
        severity: "Warning.",
        why: "Hosts drop their old redirects sooner or later.",
        example: "<a href=\"http://example.org/old\">, which answers 301",
        remedy: "Write the suggested URL, or use --allow moved-external.",
    }
    MalformedFile "malformed-file" {
        summary: "An XML or JSON file could not be read to its end.",
        severity: "Warning.",
        why: "Browsers and crawlers stop there too, and links after that point may go unchecked.",
        example: "a bare & in sitemap.xml",
        remedy: "Correct the file at the place given.",
    }
    UncheckedRedirect "unchecked-redirect" {
        summary: "The host drops a redirect rule, or the rule cannot be judged offline.",
        severity: "Warning.",
        why: "Links that count on the rule may break unseen. The other rules still apply.",
        example: "/old /new 301! on Cloudflare Pages, which cannot force a rule",
        remedy: "Correct the rule, or use --allow unchecked-redirect if it is as meant.",
    }
    RemovedPage "removed-page" {
        summary: "A page or a download of the earlier release is gone. Only with --previous.",
        severity: "Error.",
        why: "Bookmarks, search results and links from other sites still lead there. A redirect \
              keeps a URL alive, and a catch-all does not.",
        example: "setup.html, which is now guide/install.html",
        remedy: "Add a redirect; `linkshift redirects` does for pages that moved. If it is meant to go, use --ignore.",
    }
    RemovedAnchor "removed-anchor" {
        summary: "A page has lost a heading's anchor, or one that was linked to. Only with --previous.",
        severity: "Warning.",
        why: "Readers who come by an old link land at the top of the page.",
        example: "setup.html#proxy, after the heading was reworded",
        remedy: "Keep the old id on the heading, or on an empty element before it.",
    }
    Orphan "orphan" {
        summary: "Nothing that can be reached from the home page links to a file. Only with --orphans.",
        severity: "Warning.",
        why: "Readers cannot find it, or it is dead weight. Files that only scripts load show here too.",
        example: "old-logo.png, which no page or style sheet uses",
        remedy: "Link to it, delete it, or skip it with --exclude.",
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let rule = Self::ALL.iter().copied().find(|rule| rule.name() == name);
        rule.ok_or_else(|| Error::UnknownRule(name.to_owned()))
    }
}

//! Serializes a URL as a reference that resolves to it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use super::{Address, Form, directory_of, split_path_end};

/// <https://url.spec.whatwg.org/#path-percent-encode-set>, less the `?` and `#` that end a path.
const PATH: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'^').add(b'`').add(b'{').add(b'}');

/// Writes `target`, up to the end of its path, as a reference of `form` against `base`.
///
/// Where that form cannot reach it, the result is absolute. It is `None` if it would have to name
/// an origin or a folder on disk that is not known. The host and the names keep the spelling that they have in `written`, the reference that this one replaces.
pub(crate) fn serialize_reference(
    target: &Url,
    form: Form,
    base: &Url,
    written: &str,
) -> Option<String> {
    let up_to_path_end = |from| target[from..Position::AfterPath].to_owned();
    let same_authority = target[..Position::BeforePath] == base[..Position::BeforePath];
    let serialized = match form {
        Form::Absolute | Form::SchemeRelative if !Address::names_origin(target) => return None,
        Form::SchemeRelative if target.scheme() == base.scheme() => {
            format!("//{}", up_to_path_end(Position::BeforeUsername))
        }
        // `//a` would name a host.
        Form::RootRelative if same_authority && target.path().starts_with("//") => {
            format!("/.{}", target.path())
        }
        Form::RootRelative if same_authority => target.path().to_owned(),
        Form::PathRelative | Form::QueryOnly | Form::FragmentOnly | Form::Empty
            if same_authority =>
        {
            shortest_path(base.path(), target.path())
        }
        _ if Address::names_origin(target) => up_to_path_end(Position::BeforeScheme),
        _ => return None,
    };
    if target.scheme() == "file" && Address::names_unnamed_folder(&serialized) {
        return None;
    }
    let written = split_path_end(written).0;
    Some(with_written_origin(with_written_names(serialized, written), written, target))
}

/// `Url::make_relative` does not round-trip, so this is our own.
fn shortest_path(base: &str, target: &str) -> String {
    let directory = directory_of(base);
    let equal = directory.bytes().zip(target.bytes()).take_while(|(a, b)| a == b).count();
    let shared = directory_of(&directory[..equal]).len();
    let rest = &target[shared..];
    let climbs = directory[shared..].bytes().filter(|&byte| byte == b'/').count();
    let first_segment = rest.split('/').next().unwrap_or_default();
    // Alone, these would read as the page itself, as root-relative, or as a scheme.
    let needs_dot = climbs == 0 && (first_segment.is_empty() || first_segment.contains(':'));
    if needs_dot { format!("./{rest}") } else { "../".repeat(climbs) + rest }
}

/// Keeps `café au lait.html` from turning into `caf%C3%A9%20au%20lait.html`.
fn with_written_names(serialized: String, written: &str) -> String {
    if !serialized.contains('%') {
        return serialized;
    }
    let mut segments: Vec<Cow<'_, str>> = serialized.split('/').map(Cow::from).collect();
    // Another server may need one more segment, as when `/guide` becomes `/guide/index.html`.
    for added in [0, 1] {
        let from_end = segments.iter_mut().enumerate().rev().skip(added);
        for ((index, segment), name) in from_end.zip(written.rsplit(['/', '\\'])) {
            // The URL parser drops these, where it would keep their escapes.
            let is_dropped = name.contains(|c: char| c.is_ascii_control())
                || index == 0 && name.starts_with(' ')
                || name.ends_with(' ');
            let encoded = Cow::from(utf8_percent_encode(name, PATH));
            if !is_dropped && let Some(extension) = segment.strip_prefix(&*encoded) {
                *segment = [name, extension].concat().into();
            }
        }
    }
    segments.join("/")
}

/// Keeps `https://bücher.example` from turning into `https://xn--bcher-kva.example`.
fn with_written_origin(serialized: String, written: &str, target: &Url) -> String {
    let origin = &target[..Position::BeforePath];
    let Some(path) = serialized.strip_prefix(origin) else { return serialized };
    let written_origin =
        written.match_indices('/').nth(2).map_or(written, |(at, _)| &written[..at]);
    let written_origin = match written_origin.starts_with("//") {
        true => &format!("{}:{written_origin}", target.scheme()),
        false => written_origin,
    };
    let is_same = |url: Url| &url[..Position::BeforePath] == origin && url.path() == "/";
    if written_origin != origin
        && written_origin.contains("://")
        && !written_origin.contains('\\')
        && Url::parse(written_origin).is_ok_and(is_same)
    {
        return [written_origin, path].concat();
    }
    serialized
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relative(base: &str, target: &str) -> String {
        let url = |path| Url::parse(&format!("http://a{path}")).unwrap();
        serialize_reference(&url(target), Form::PathRelative, &url(base), target).unwrap()
    }

    #[test]
    fn the_shortest_path_is_found() {
        for (base, target, expected) in [
            ("/d/p.html", "/d/", "./"),
            ("/d/p.html", "/d", "../d"),
            ("/d/p.html", "/", "../"),
            ("/d/p.html", "/d/p.html", "p.html"),
            ("/doc/p.html", "/docs/p.html", "../docs/p.html"),
            ("/", "/Help:Index.html", "./Help:Index.html"),
            ("/d/", "/d//x", ".//x"),
            ("/d/", "/a b/{c}.html", "../a b/{c}.html"),
            ("/", "/ a.html", "%20a.html"),
            ("/d/", "/é/café%20au.html", "../é/café%20au.html"),
        ] {
            assert_eq!(relative(base, target), expected);
        }
    }

    #[test]
    fn every_reference_resolves_to_its_target() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut url = move || {
            let names = ["a", "ab", "", "a:b", "é", "%2F", "a b"];
            let path: Vec<_> =
                (0..random.usize(1..5)).map(|_| names[random.usize(..names.len())]).collect();
            let origin = ["http://a", "http://a", "https://a", "http://u@b:81"][random.usize(..4)];
            let written = format!("{origin}/{}", path.join("/"));
            (Url::parse(&written).unwrap(), written)
        };
        for _ in 0..5000 {
            let ((base, _), (target, written)) = (url(), url());
            for form in
                [Form::Absolute, Form::SchemeRelative, Form::RootRelative, Form::PathRelative]
            {
                let serialized = serialize_reference(&target, form, &base, &written).unwrap();
                assert_eq!(base.join(&serialized).unwrap(), target, "{serialized} against {base}");
            }
        }
    }
}

//! The way back: from a URL to a reference that resolves to it.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use super::{Address, Form, directory_of, split_path_end};

/// Writes `target`, up to the end of its path, as a reference of `form` against `base`.
///
/// Where that form cannot reach it, the result is absolute, or `None` if the origin is unnamed.
/// Names keep the spelling that they have in `written`, the reference that this one replaces.
pub(crate) fn spell(target: &Url, form: Form, base: &Url, written: &str) -> Option<String> {
    let up_to_path_end = |from| target[from..Position::AfterPath].to_owned();
    let same_authority = target[..Position::BeforePath] == base[..Position::BeforePath];
    let spelled = match form {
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
    Some(with_written_names(spelled, split_path_end(written).0))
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

/// Keeps `café.html` from turning into `caf%C3%A9.html`.
fn with_written_names(spelled: String, written: &str) -> String {
    if written.is_ascii() {
        return spelled;
    }
    let mut segments: Vec<&str> = spelled.split('/').collect();
    for (segment, name) in segments.iter_mut().rev().zip(written.rsplit('/')) {
        let is_plain = !name.contains(|c: char| c == '\\' || c.is_ascii() && !c.is_ascii_graphic());
        if is_plain && utf8_percent_encode(name, CONTROLS).flat_map(str::bytes).eq(segment.bytes())
        {
            *segment = name;
        }
    }
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relative(base: &str, target: &str) -> String {
        let url = |path| Url::parse(&format!("http://a{path}")).unwrap();
        spell(&url(target), Form::PathRelative, &url(base), target).unwrap()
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
            ("/d/", "/é/café%20au.html", "../é/café%20au.html"),
        ] {
            assert_eq!(relative(base, target), expected);
        }
    }

    #[test]
    fn every_spelling_resolves_to_its_target() {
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
                let spelled = spell(&target, form, &base, &written).unwrap();
                assert_eq!(base.join(&spelled).unwrap(), target, "{spelled} against {base}");
            }
        }
    }
}

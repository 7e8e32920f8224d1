//! Profiles as users write them.

use super::{ROOT, Site};
use crate::server::Profile;

fn read(text: &str) -> Result<Profile, String> {
    #[derive(serde::Deserialize)]
    struct Config {
        server: Profile,
    }
    toml::from_str(text).map(|config: Config| config.server).map_err(|error| error.to_string())
}

#[test]
fn a_name_gives_the_built_in_profile() {
    for name in Profile::names() {
        let profile = read(&format!("server = '{name}'")).unwrap();
        assert_eq!((profile.name(), profile.is_disk()), (name, name == "file"));
    }
    assert_eq!(Profile::default().name(), "plain");
}

#[test]
fn a_table_describes_a_server() {
    let profile = read(
        "[server]
         name = 'iis'
         extends = 'nginx'
         index = ['default.htm']
         extensions = ['.php']
         directory-without-slash = 'serve'
         case = 'insensitive'
         dynamic-paths = ['/cgi-bin/']
         redirects = 'gitlab-pages'",
    );
    let site = Site::new("d/Default.htm, e/index.html, a.php", &[("_redirects", "/OLD /a")]);
    let server = site.at(ROOT, profile.unwrap());
    assert_eq!(server.profile().name(), "iis");
    server.assert(&[
        ("/D", "d/Default.htm"),
        ("/e/", "no index"),
        ("/old", "/a > a.php"),
        ("/cgi-bin/x", "elsewhere"),
    ]);
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("server = 'ngnix'", "use one of plain, nginx, apache"),
        ("server.extends = 'iis'", "no server is called \"iis\""),
        ("server.indexes = []", "unknown field `indexes`"),
        ("server.case = 'upper'", "expected `sensitive` or `insensitive`"),
        ("server.extensions = ['html']", "such as \".html\""),
        ("server.index = ['']", "is not a file name"),
        ("server.dynamic-paths = ['api']", "does not start with /"),
        ("server.strip-html = 'always'", "needs \".html\" in extensions"),
        ("server = 3", "the name of a server, or a table"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

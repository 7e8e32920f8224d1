//! Which of the values that have the form of a link probably are one.

use url::Url;

use crate::resolve::Form;
use crate::server::Server;

/// Whether a value, which resolves to `url`, names the site by its host or names a file of it.
/// A `/` alone is as often a separator.
pub(crate) fn is_probable_link(server: &Server<'_>, value: &str, url: &Url) -> bool {
    server.address().contains(url)
        && (Form::of(value).has_host() || url.path() != "/" && server.file_at(url).is_some())
}

//! The references that need no verdict, as most do not: each spells out the path of a file.

use super::Judge;
use crate::check::scope::Scope;
use crate::extract::Purpose;
use crate::resolve::literal_path;
use crate::tree::FileId;

impl Judge<'_> {
    /// The file that a reference reaches, if it is evident with no URL that its verdict would say
    /// nothing else. `room` is for this function's use.
    pub fn evident_file(
        &self,
        written: &str,
        purpose: Purpose,
        scope: &Scope,
        room: &mut String,
    ) -> Option<FileId> {
        if !purpose.needs_file() || purpose == Purpose::Font || scope.traits.is_error_page {
            return None;
        }
        let reference = written.strip_suffix('#').unwrap_or(written);
        let mut files = self.servers.iter().zip(&scope.urls).map(|(server, base)| {
            let address = server.address();
            // A `base` may name another scheme or host.
            base.as_str().strip_prefix(address.url().as_str())?;
            let path = literal_path(base, reference, room)?;
            path.strip_prefix(address.prefix())?;
            server.file_at_home(&path[address.prefix().len() - 1..])
        });
        let file = files.next()??;
        files.all(|moved| moved == Some(file)).then_some(file)
    }
}

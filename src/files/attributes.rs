//! Giving a new file the owner, group, permissions and extended attributes of an old one.

use std::path::Path;
use std::{fs, io};

/// Makes `to` like `from` in all but its content and its times.
///
/// # Errors
///
/// The outer error is a failure to copy the permissions. The inner one says what else was lost,
/// usually because only root can give a file away. Everything else has then still been copied.
pub(crate) fn copy_attributes(from: &Path, to: &Path) -> io::Result<io::Result<()>> {
    let metadata = fs::metadata(from)?;
    #[cfg(unix)]
    let kept = unix::copy_owner(&metadata, to).and(unix::copy_extended_attributes(from, to));
    #[cfg(not(unix))]
    let kept = Ok(());
    // The permissions come last, since a change of owner clears the set-user-ID bit.
    fs::set_permissions(to, metadata.permissions())?;
    Ok(kept)
}

#[cfg(unix)]
mod unix {
    use std::ffi::OsString;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::path::Path;
    use std::{fs, io};

    /// The kernel derives these from a file's content, so the old values would be wrong.
    const CONTENT_SIGNATURES: [&str; 2] = ["security.ima", "security.evm"];
    const ACCESS_CONTROL_LIST: &str = "system.posix_acl_access";

    pub fn copy_owner(old: &fs::Metadata, to: &Path) -> io::Result<()> {
        let new = fs::metadata(to)?;
        let mut kept = Ok(());
        if new.gid() != old.gid() {
            kept = chown(to, None, Some(old.gid())).map_err(|cause| lost("its group", &cause));
        }
        if new.uid() != old.uid() {
            kept = kept.and(chown(to, Some(old.uid()), None).map_err(|it| lost("its owner", &it)));
        }
        kept
    }

    pub fn copy_extended_attributes(from: &Path, to: &Path) -> io::Result<()> {
        let old_names = names(from)?;
        let is_acl = |name: &OsString| name == ACCESS_CONTROL_LIST;
        // A new file inherits its directory's default list, which may grant more than the old had.
        if !old_names.iter().any(is_acl) && names(to)?.iter().any(is_acl) {
            xattr::remove(to, ACCESS_CONTROL_LIST)?;
        }
        if !old_names.is_empty() {
            // Only a file that its owner may write can be given attributes.
            let mode = fs::metadata(to)?.mode();
            fs::set_permissions(to, fs::Permissions::from_mode(mode | 0o200))?;
        }
        let mut kept = Ok(());
        for name in old_names {
            if !CONTENT_SIGNATURES.iter().any(|signature| name == *signature) {
                let what = format!("its extended attribute {}", name.display());
                kept = kept.and(copy_one(from, to, &name).map_err(|cause| lost(&what, &cause)));
            }
        }
        kept
    }

    /// A value that is already right is not set, since a security label may be closed to changes.
    fn copy_one(from: &Path, to: &Path, name: &OsString) -> io::Result<()> {
        match xattr::get_deref(from, name)? {
            Some(value) if xattr::get(to, name)?.as_ref() != Some(&value) => {
                xattr::set(to, name, &value)
            }
            _ => Ok(()),
        }
    }

    fn names(path: &Path) -> io::Result<Vec<OsString>> {
        match xattr::list_deref(path) {
            Ok(names) => Ok(names.collect()),
            Err(cause) if cause.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
            Err(cause) => Err(cause),
        }
    }

    fn lost(what: &str, cause: &io::Error) -> io::Error {
        let message = format!("the file would lose {what} ({cause}); run as its owner or as root");
        io::Error::new(cause.kind(), message)
    }
}

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use bstr::ByteSlice;

use super::Tree;
use crate::shortcuts::{Shortcut, Switch};

const DIRECTORIES: [&str; 5] = ["out", "site", "site/.git", "site/a", "site/a/b"];

/// Each file holds its own path, which tells what a link leads to.
fn make_files(top: &Path) {
    for directory in DIRECTORIES {
        fs::create_dir(top.join(directory)).unwrap();
        fs::write(top.join(directory).join("f"), format!("{directory}/f")).unwrap();
    }
}

/// Every path with what is known of it. Each alias is checked against the disk on the way.
fn describe(root: &Path) -> Vec<String> {
    let tree = Tree::walk(root, &mut Vec::new()).unwrap();
    let aliases = tree.symlink_aliases(|_| true);
    for file in tree.files() {
        let content = fs::read_to_string(tree.os_path(file)).unwrap();
        if let Some(&(_, real)) = aliases.iter().find(|&&(alias, _)| alias == file) {
            assert_eq!(content, format!("site/{}", tree.name(real)));
        }
    }
    let files = tree.files().map(|file| tree.name(file).into_owned());
    let links = tree.symlinks().map(|link| {
        let real_path = tree.real_path(link);
        format!("{} -> {:?}", link.as_bstr(), real_path.as_deref().map(<[u8]>::as_bstr))
    });
    let aliases =
        aliases.iter().map(|&(alias, real)| [tree.name(alias), tree.name(real)].join(" = "));
    files.chain(links).chain(aliases).collect()
}

#[test]
fn a_link_is_the_file_that_it_leads_to_however_it_gets_there() {
    let top = tempfile::tempdir().unwrap();
    make_files(top.path());
    let root = top.path().join("site");
    symlink(root.join("f"), root.join("absolute")).unwrap();
    let links = [
        ("chain", "absolute"),
        ("dir", "a/b"),
        ("git", ".git/f"),
        ("leaves", "../out/f"),
        ("returns", "../site/f"),
        ("slash", "f/"),
        ("up", "dir/../f"),
    ];
    for (link, text) in links {
        symlink(text, root.join(link)).unwrap();
    }
    let mut aliases = describe(&root);
    aliases.retain(|line| line.contains(" = "));
    assert_eq!(aliases, ["absolute = f", "chain = f", "dir/f = a/b/f", "returns = f", "up = a/f"]);
}

#[test]
fn short_cuts_change_no_path_and_no_alias() {
    const NAMES: [&str; 11] = ["..", "..", ".", "a", "b", "f", "f/", "l0", "l1", "out", "site"];
    let (on, off) = (Switch::on(2), Switch::off());
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let top = tempfile::tempdir().unwrap();
        // No run of `..` gets out of the temporary directory.
        let inner = top.path().join("x/x/x/x");
        fs::create_dir_all(&inner).unwrap();
        make_files(&inner);
        for directory in DIRECTORIES {
            for name in ["l0", "l1"] {
                let text = (0..random.usize(1..3)).map(|_| random.choice(NAMES).unwrap());
                let text = text.collect::<Vec<_>>().join("/");
                symlink(text, inner.join(directory).join(name)).unwrap();
            }
        }
        let root = inner.join("site");
        assert_eq!(on.run(|| describe(&root)), off.run(|| describe(&root)), "seed {seed}");
    }
    for shortcut in [Shortcut::SymlinkText, Shortcut::SharedListings] {
        assert!(on.fired(shortcut) > 20 && off.fired(shortcut) == 0, "{shortcut:?}");
    }
}

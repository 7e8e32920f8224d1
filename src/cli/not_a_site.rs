//! What to tell someone who names something other than the folder of a built site.

use std::path::Path;

use linkshift::{Error, display_path};

/// A site generator, known by a file at the top of its sources.
struct Generator {
    name: &'static str,
    /// None of these is published.
    signs: &'static [&'static str],
    /// Where it builds the site by default.
    output: &'static str,
}

#[rustfmt::skip]
const GENERATORS: &[Generator] = &[
    Generator { name: "MkDocs", signs: &["mkdocs.yml", "mkdocs.yaml"], output: "site" },
    Generator { name: "Sphinx", signs: &["conf.py"], output: "_build/html" },
    Generator { name: "Hugo", signs: &["hugo.toml", "hugo.yaml", "archetypes"], output: "public" },
    Generator { name: "Jekyll", signs: &["_layouts", "_posts"], output: "_site" },
    Generator { name: "Eleventy", signs: &[".eleventy.js", "eleventy.config.js"], output: "_site" },
    Generator { name: "Quarto", signs: &["_quarto.yml"], output: "_site" },
    Generator { name: "mdBook", signs: &["book.toml"], output: "book" },
    Generator { name: "Docusaurus", signs: &["docusaurus.config.js", "docusaurus.config.ts"], output: "build" },
    Generator { name: "Astro", signs: &["astro.config.mjs", "astro.config.ts"], output: "dist" },
    Generator { name: "VitePress", signs: &[".vitepress"], output: ".vitepress/dist" },
    Generator { name: "Next.js", signs: &["next.config.js", "next.config.mjs", "next.config.ts"], output: "out" },
    Generator { name: "Gatsby", signs: &["gatsby-config.js", "gatsby-config.ts"], output: "public" },
    Generator { name: "Vite", signs: &["vite.config.js", "vite.config.ts"], output: "dist" },
];

/// A sentence in place of an error, if that comes from what was named as the site.
pub fn explain(error: &Error, named: Option<&Path>) -> Option<String> {
    match error {
        Error::NoPages(dir) => unbuilt_sources(dir),
        Error::Read { path, .. } if named == Some(path) => url(path).or_else(|| file(path)),
        _ => None,
    }
}

/// Says so if `dir` holds the sources of a site.
pub fn unbuilt_sources(dir: &Path) -> Option<String> {
    let is_there = |sign: &&str| dir.join(sign).exists();
    let Generator { name, output, .. } =
        GENERATORS.iter().find(|it| it.signs.iter().any(is_there))?;
    Some(format!(
        "{} holds the sources of a site that {name} builds, and linkshift reads built sites; build it, \
         and name the output folder, usually {}",
        display_path(dir),
        display_path(&dir.join(output))
    ))
}

fn url(named: &Path) -> Option<String> {
    let text = named.to_str()?;
    let is_url = ["http://", "https://", "www."].iter().any(|start| text.starts_with(start));
    is_url.then(|| {
        "linkshift reads the files of a built site, and does not crawl a URL; name the site's \
         folder, and give its URL with --base-url"
            .to_owned()
    })
}

fn file(named: &Path) -> Option<String> {
    let folder = named.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = named.file_name()?.display();
    named.is_file().then(|| {
        format!(
            "{} is a file, and its links can be checked only within its site; name the site's \
             folder, as in `linkshift check {} --only {name}`",
            display_path(named),
            display_path(folder)
        )
    })
}

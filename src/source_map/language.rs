//! The markup languages that sources are written in.

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Language {
    Markdown,
    /// Markdown in which indentation makes no code block.
    Mdx,
    Restructured,
}

impl Language {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match &*extension.to_ascii_lowercase() {
            "md" | "markdown" | "mdown" | "mkd" => Some(Self::Markdown),
            "mdx" => Some(Self::Mdx),
            "rst" | "rest" => Some(Self::Restructured),
            _ => None,
        }
    }
}

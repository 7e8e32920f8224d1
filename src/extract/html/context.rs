//! The little of tree construction that decides whether an HTML start tag makes an element, and
//! what that element is inside. Where more would be needed, the page needs the tree builder.
//!
//! The cells of a table that holds no other are not followed. Following them would add 29% to the
//! instructions of a check of PostgreSQL's docs, and 32% for Doxygen pages.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::fallback::{NeedsTreeBuilder, require};
use crate::extract::markup::{Ancestry, Attr, Element, Extractor, Parent, Tag, TreeScope};
use crate::shortcuts::Shortcut;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Context {
    /// The scope of the contents of each open `template`.
    templates: Vec<TreeScope>,
    tables: Vec<Table>,
    /// The current element, if it is known to be a `picture`, an `audio` or a `video`.
    parent: Option<(Tag, Parent)>,
    /// Whether one of those held other tags, so that it may have become current again.
    has_lost_picture: bool,
    has_lost_player: bool,
    is_in_form: bool,
    is_in_noscript: bool,
    is_in_select: bool,
    has_html: bool,
    has_body: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Table {
    /// The open `tbody`, `thead` or `tfoot`.
    section: Option<Tag>,
    /// The open `td`, `th` or `caption`.
    cell: Option<Tag>,
    /// Whether it seems to hold no other table. Its cells then matter to nothing, and are passed over.
    is_innermost: bool,
}

impl Context {
    pub fn needs_every_tag(&self) -> bool {
        self.is_in_noscript || self.is_in_select
    }

    pub fn needs_table_parts(&self) -> bool {
        self.tables.last().is_some_and(|table| !table.is_innermost)
    }

    pub fn is_in_table(&self) -> bool {
        !self.tables.is_empty()
    }

    /// Whether elements are in the document, and nothing depends on which is current.
    pub fn is_ordinary(&self) -> bool {
        self.templates.is_empty() && self.parent.is_none()
    }

    /// The ancestry of the next element. It has no form's method: a page that needs one goes to the
    /// tree builder.
    pub fn ancestry(&self) -> Ancestry {
        let scope = self.templates.last().copied().unwrap_or(TreeScope::Document);
        let parent = self.parent.map_or(Parent::Other, |(_, parent)| parent);
        Ancestry { parent, is_in_noscript: self.is_in_noscript, ..Ancestry::top_of(scope) }
    }

    /// Whether the tag makes an element. `from_name` is the page from the tag's name on.
    #[inline(always)]
    pub fn start_tag(
        &mut self,
        element: &Element<'_>,
        extractor: &Extractor<'_, '_>,
        from_name: &[u8],
    ) -> Result<bool, NeedsTreeBuilder> {
        use Tag::*;
        let (tag, attributes) = (element.tag, element.attributes);
        let is_in_template = !self.templates.is_empty();
        let is_in_table = self.is_in_table();
        self.follow_parent(element)?;
        match tag {
            Frameset => return Err(NeedsTreeBuilder),
            Frame => return Ok(false),
            // Whether it is dropped depends on all that came before.
            Head => require(attributes.has_only(&[]))?,
            Html | Body if is_in_template => return Ok(false),
            // A second tag adds its attributes to the first's element, which precedes any `base`.
            Html | Body => {
                let seen = if tag == Html { &mut self.has_html } else { &mut self.has_body };
                let is_repeat = std::mem::replace(seen, true);
                require(!is_repeat || attributes.has_only(&[]))?;
                require(!(extractor.has_base() && attributes.has(Attr::Style)))?;
            }
            Noscript => {
                require(!self.is_in_noscript || attributes.has_only(&[]))?;
                self.is_in_noscript = true;
            }
            Select => require(!std::mem::replace(&mut self.is_in_select, true))?,
            Form if is_in_template => {}
            Form => return Ok(!std::mem::replace(&mut self.is_in_form, true)),
            Button | Input if attributes.has(Attr::Formaction) => {
                require(attributes.has(Attr::Formmethod))?;
            }
            // Misplaced content moves to before its table, which can change what comes first.
            Base => require(!is_in_table)?,
            Meta if is_in_table => {
                require(!element.is(Attr::HttpEquiv, &["refresh"], extractor.out))?
            }
            Template => {
                require(!self.is_in_select)?;
                self.templates.push(element.inside(extractor.out).scope);
            }
            // These can keep an end tag from closing a `select`, or a `template`'s formatting.
            Applet | Marquee | Object => require(!is_in_template && !self.is_in_select)?,
            Table => {
                require(!is_in_template && !self.is_in_select)?;
                require(self.tables.last().is_none_or(|table| !table.is_innermost))?;
                self.tables.pop_if(|table| table.cell.is_none());
                self.tables.push(self::Table {
                    is_innermost: seems_innermost(from_name) && Shortcut::InnermostTables.take(),
                    ..Default::default()
                });
            }
            _ if tag.is_table_part() => {
                require(!is_in_template)?;
                // A fragment may be meant to go in a table.
                return Ok(self.start_table_part(tag) || extractor.out.is_standalone);
            }
            _ => {}
        }
        Ok(true)
    }

    /// Whether the tag, which is in no template, makes an element.
    #[inline(always)]
    pub fn start_table_part(&mut self, tag: Tag) -> bool {
        use Tag::*;
        let Some(table) = self.tables.last_mut() else { return false };
        table.cell = matches!(tag, Td | Th | Caption).then_some(tag);
        table.section = match tag {
            Tbody | Thead | Tfoot => Some(tag),
            Tr | Td | Th => table.section.or(Some(Tbody)),
            _ => None,
        };
        true
    }

    #[inline(always)]
    fn follow_parent(&mut self, element: &Element<'_>) -> Result<(), NeedsTreeBuilder> {
        let is_known = self.parent.is_some();
        match element.tag {
            Tag::Source => require(is_known || !(self.has_lost_picture || self.has_lost_player))?,
            Tag::Img => require(is_known || !self.has_lost_picture)?,
            Tag::Track => {}
            tag => {
                self.lose_parent();
                if matches!(tag, Tag::Picture | Tag::Audio | Tag::Video) {
                    self.parent = Some((tag, element.as_parent()));
                }
            }
        }
        Ok(())
    }

    fn lose_parent(&mut self) {
        if let Some((_, parent)) = self.parent.take() {
            self.has_lost_picture |= parent == Parent::Picture;
            self.has_lost_player |= matches!(parent, Parent::Player { .. });
        }
    }

    pub fn end_tag(&mut self, tag: Tag) {
        use Tag::*;
        if !matches!(tag, Source | Track | Img) {
            self.parent.take_if(|(open, _)| *open == tag);
            self.lose_parent();
        }
        match tag {
            Noscript => self.is_in_noscript = false,
            Template => drop(self.templates.pop()),
            Select => self.is_in_select = false,
            _ if !self.templates.is_empty() => {}
            Form => self.is_in_form = false,
            Table => drop(self.tables.pop()),
            _ => {
                let Some(table) = self.tables.last_mut() else { return };
                if table.section == Some(tag) {
                    (table.section, table.cell) = (None, None);
                } else if table.cell == Some(tag) || (tag == Tr && table.section.is_some()) {
                    table.cell = None;
                }
            }
        }
    }
}

/// Whether the next `table` tag after this one is an end tag. A wrong guess only sends the page to
/// the tree builder. Each search ends where the next would begin, so all of them read the page once.
fn seems_innermost(from_name: &[u8]) -> bool {
    static NAME: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("table"));
    let Some(rest) = from_name.strip_prefix(b"table") else { return false };
    let mut before_names = NAME.find_iter(rest).map(|at| &rest[..at]);
    before_names
        .find(|before| before.ends_with(b"<") || before.ends_with(b"</"))
        .is_some_and(|before| before.ends_with(b"/"))
}

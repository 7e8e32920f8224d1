//! The same files, read with every short cut and with none.

use fastrand::Rng;

use super::soup::{fill, pick, seeds, tag_soup};
use super::{Format, Shortcut, Source, Switch, Wanted, extract};
use crate::extract::markup::{Attr, Name, Tag};

/// Checks that the short cuts change nothing in any file, and that each of `expected` fired.
/// Says how many links there were.
fn compare(files: &[(Format, String)], expected: &[Shortcut]) -> usize {
    let sources: Vec<_> = files.iter().map(|(format, text)| (text.as_bytes(), *format)).collect();
    let read_all = || {
        let read = |(index, &(bytes, format)): (usize, &(&[u8], Format))| {
            let source = Source::decode(bytes, format);
            let mut document = extract(
                &source,
                Wanted { scripts: index % 2 == 0, probable: index % 2 == 0, ..Default::default() },
            )
            .unwrap();
            // The tree builder meets anchors in tree order.
            document.anchors.sort_unstable();
            document.anchors.dedup();
            let edits = document.links.iter().map(|link| {
                let edit = link.edit_start(&source, 0, &"/new/".into())?;
                Some(format!(
                    "{}{}",
                    edit.text,
                    &source.text[edit.span.end as usize..link.span.end as usize]
                ))
            });
            (format!("{document:?} {:?}", edits.collect::<Vec<_>>()), document.links.len())
        };
        sources.iter().enumerate().map(read).collect::<Vec<_>>()
    };
    let (on, off) = (Switch::on(1), Switch::off());
    let (with, without) = (on.run(read_all), off.run(read_all));
    for (((with, _), (without, _)), (_, text)) in with.iter().zip(&without).zip(files) {
        assert_eq!(with, without, "in {text:?}");
    }
    for &shortcut in expected {
        assert!(on.fired(shortcut) > 0, "{shortcut:?} never fired");
    }
    for &shortcut in Shortcut::ALL {
        assert_eq!(off.fired(shortcut), 0, "{shortcut:?} fired though it was off");
    }
    with.iter().map(|(_, links)| links).sum()
}

/// A row of the link table pairs an element with an attribute, so this tries every row, old or new.
#[test]
fn no_short_cut_skips_an_attribute_of_an_element() {
    let mut files = Vec::new();
    for &tag in Tag::ALL {
        let name = if tag == Tag::Other { "x-y" } else { tag.text() };
        let elements = Attr::TEXTS[1..].iter().flat_map(|attr| {
            ["a", "url(b)"].map(|value| format!("<{name} {attr}=\"{value}\"></{name}>"))
        });
        let elements: String = elements.collect();
        files.extend([
            (Format::Html, elements.clone()),
            (Format::Html, format!("<table>{elements}")),
            (Format::Html, format!("<svg>{elements}")),
            (Format::Xhtml, format!("<html>{elements}</html>")),
            (Format::Svg, format!("<svg>{elements}</svg>")),
        ]);
    }
    use Shortcut::*;
    let links = compare(&files, &[Prefilter, SimpleTags, CommonNames, SkippedXmlAttributes]);
    assert!(links > files.len(), "{links}");
}

#[test]
fn html_is_read_alike_with_no_short_cut() {
    use Shortcut::*;
    let pages = seeds(1500).map(|mut rng| (Format::Html, tag_soup(&mut rng)));
    let expected = [
        Scanner,
        Prefilter,
        SimpleTags,
        InnermostTables,
        CommonNames,
        PlainValues,
        CharsetSearch,
        CssWithoutFunctions,
        PredefinedReferences,
        PlainEdits,
    ];
    compare(&pages.collect::<Vec<_>>(), &expected);
}

fn xml_soup(rng: &mut Rng) -> (Format, String) {
    const ELEMENTS: &str =
        "g|g|a|a|use|image|title|style|script|p|div|img|picture|source|template|form|x:y";
    const ATTRIBUTES: &str = "id=\"$\"|id='$'|id=\"i\"|href=\"$\"|xlink:href=\"$\"|l:href=\"$\"|src=\"$\"|\
        srcset=\"$\"|fill=\"red\"|fill=\"url($)\"|style=\"a:b\"|style=\"a:url($)\"|x=\"1\"|data-a=\"b\"|\
        onclick=\"c\"|xmlns=\"http://www.w3.org/1999/xhtml\"|xmlns:l=\"http://www.w3.org/1999/xlink\"|\
        data-proofer-ignore=\"\"|shadowrootmode=\"open\"";
    const TEXTS: &str =
        "\n|text|&amp;|<!-- c -->|<!--a>b-->|<![CDATA[a{b:url($)}]]>|a{b:url($)}|</g>";
    let (format, root) = rng.choice([(Format::Svg, "svg"), (Format::Xhtml, "html")]).unwrap();
    let mut text = format!("<{root}>");
    let mut open = vec![root];
    for _ in 0..rng.usize(..20) {
        match rng.u8(..5) {
            0 => text += pick(rng, TEXTS),
            1 if open.len() > 1 => text += &format!("</{}>", open.pop().unwrap()),
            _ => {
                let name = pick(rng, ELEMENTS);
                text += &format!("<{name}");
                let mut attributes: Vec<_> =
                    (0..rng.usize(..3)).map(|_| pick(rng, ATTRIBUTES)).collect();
                // XML allows no name twice, and the short cuts do not look for that.
                attributes.dedup_by_key(|attribute| attribute.split('=').next());
                text.extend(attributes.into_iter().flat_map(|attribute| [" ", attribute]));
                if rng.bool() {
                    text += "/>";
                } else {
                    text += ">";
                    open.push(name);
                }
            }
        }
    }
    text.extend(open.iter().rev().map(|name| format!("</{name}>")));
    (format, fill(rng, &text))
}

#[test]
fn xml_is_read_alike_with_no_short_cut() {
    use Shortcut::*;
    let files: Vec<_> = seeds(1500).map(|mut rng| xml_soup(&mut rng)).collect();
    compare(&files, &[PlainXmlTags, SkippedXmlAttributes, SimpleXmlElements, XmlEndTags]);
}

//! Generated documents, with the short cuts on and off and against html5ever.

use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, QualName, local_name, ns, parse_fragment};
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use url::Url;

use super::{absolutize, links, map_links};
use crate::shortcuts::{Shortcut, Switch};

const BASES: [&str; 4] = [
    "https://a.example/d/e/p.html?q",
    "http://a.example:6000/",
    "https://a.example/it's%20(a),b-/",
    "https://a.example/c:/x",
];
const PLACES: [&str; 18] = [
    "<a href='@'>x</a>",
    "<a href=@>",
    "<img src=\"@\" alt=a>",
    "<img data-src=\"@.png\">",
    "<base href=\"@\">",
    "<img srcset=\"@ 1x,\n@ 2x\">",
    "<p style=\"background:url(@)\">",
    "<p style=\"background:url(&quot@&quot)\">",
    "<style>p{b:url('@')}</style>",
    "<iframe srcdoc=\"<img src=@>\"></iframe>",
    "<link rel=canonical href=\"@\">",
    "<meta http-equiv=refresh content=\"1;url=@\">",
    "<tr><td background=\"@\">",
    "<!--[if mso]><v:roundrect href=\"@\"><v:fill src=\"@\"/><![endif]-->",
    "<!--[if mso]><img src='@'-->",
    "<v:imagedata src=\"@\"/>",
    "<svg><use href=\"@\"/></svg>",
    // This sends the page to the tree builder.
    "<select><select></select>",
];
#[rustfmt::skip]
const PARTS: [&str; 31] = [
    "/", "/", "../", "./", "a", "a", "p.html", "https://a.example", "http://a.example",
    "https://b.example", "//b.example", "http://", "https:", "xn--", "1", ".", "-", "A", "é", "?q",
    "#f", "&amp;", ":", ",", " ", "\\", "%2F", "(", "{{x}}", ">", "data:",
];

fn generated(random: &mut fastrand::Rng, places: &[&str]) -> String {
    let mut html = String::new();
    for _ in 0..random.usize(1..4) {
        for character in places[random.usize(..places.len())].chars() {
            match character {
                '@' => {
                    html.extend((0..random.usize(..5)).map(|_| PARTS[random.usize(..PARTS.len())]))
                }
                _ => html.push(character),
            }
        }
    }
    html
}

#[test]
fn results_are_the_same_with_every_shortcut_on_and_off() {
    let results = || {
        let mut random = fastrand::Rng::with_seed(1);
        let results = (0..3000).map(|round| {
            let (html, base) = (generated(&mut random, &PLACES), BASES[round % BASES.len()]);
            let url = base.parse::<crate::DocumentUrl>().unwrap();
            let options =
                crate::RewriteOptions { style: Some(crate::Style::Absolute), ..Default::default() };
            let rewritten =
                super::StandaloneDocument::from_text(&html).at(url).rewrite(None, &options);
            format!("{html:?} at {base}\n{rewritten:?}\n{:?}", links(&html.repeat(2), base))
        });
        results.collect::<Vec<_>>()
    };
    let (on, off) = (Switch::on(1), Switch::off());
    for (actual, expected) in on.run(results).iter().zip(&off.run(results)) {
        assert_eq!(actual, expected);
    }
    use Shortcut::*;
    for shortcut in [PlainEdits, PlainAbsolutes, InertEdits, UnchangedCode, ListedReferences] {
        assert!(on.fired(shortcut) > 10 && off.fired(shortcut) == 0, "{shortcut:?}");
    }
}

/// The values of the link attributes that html5ever finds in a row of a table, with those in
/// conditional comments, and all the rest of what it finds.
fn parsed(html: &str) -> (Vec<String>, String) {
    fn walk(node: &Handle, values: &mut Vec<String>, rest: &mut String) {
        match &node.data {
            NodeData::Element { name, attrs, .. } => {
                *rest += &format!("<{}", name.local);
                for attribute in attrs.borrow().iter() {
                    *rest += &format!(" {}", attribute.name.local);
                    match &*attribute.name.local {
                        "href" | "src" | "background" => values.push(attribute.value.trim().into()),
                        _ => *rest += &attribute.value,
                    }
                }
            }
            NodeData::Comment { contents } => {
                let (inner_values, inner_rest) =
                    parsed(contents.strip_prefix("[if mso]>").unwrap_or(""));
                values.extend(inner_values);
                *rest += &inner_rest;
            }
            NodeData::Text { contents } => *rest += &contents.borrow(),
            _ => {}
        }
        node.children.borrow().iter().for_each(|child| walk(child, values, rest));
    }
    let row = QualName::new(None, ns!(html), local_name!("tr"));
    let dom =
        parse_fragment(RcDom::default(), ParseOpts::default(), row, Vec::new(), false).one(html);
    let (mut values, mut rest) = Default::default();
    walk(&dom.document, &mut values, &mut rest);
    (values, rest)
}

const MAIL_PLACES: [&str; 5] = [
    "<td background=\"a@\">",
    "<td><a href='@a'>x</a>",
    "<td><!--[if mso]><v:roundrect href=\"@a\"><v:fill src=\"a@\"/><![endif]-->",
    "<td><v:image src=\"@a\"/>",
    "<td><select><select></select>",
];

#[test]
fn html5ever_finds_the_same_urls_in_fragments_and_mails_and_all_are_absolute() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut changed = 0;
    for round in 0..2000 {
        let (html, base) = (generated(&mut random, &MAIL_PLACES), BASES[round % 3]);
        let (old, old_rest) = parsed(&html);
        let (new, new_rest) = parsed(&absolutize(&html, base).expect(&html));
        assert_eq!((old.len(), old_rest), (new.len(), new_rest), "{html}");
        let base = Url::parse(base).unwrap();
        for (old, new) in old.iter().zip(&new) {
            let is_left = old.trim_start_matches("https:").trim_start().starts_with('#')
                || old.contains("{{");
            if let (Ok(url), false) =
                (crate::resolve::join(&base, old, encoding_rs::UTF_8), is_left)
            {
                assert_eq!(Url::parse(new).ok(), Some(url), "{html} at {base}: {new}");
                changed += usize::from(old != new);
            }
        }
    }
    assert!(changed > 2000, "{changed}");
}

#[test]
fn html5ever_reads_what_the_closure_returned_and_nothing_more() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let html = generated(&mut random, &MAIL_PLACES);
        let marks = ["\"", "'", "-->", "<b>", "&amp;", " ", "é", "--!>", "\\"];
        let text =
            format!("a{}z", String::from_iter((0..3).map(|_| marks[random.usize(..marks.len())])));
        let (old, old_rest) = parsed(&html);
        let (new, new_rest) = parsed(&map_links(&html, BASES[0], |_| Some(text.clone())).unwrap());
        assert_eq!((vec![text; old.len()], old_rest), (new, new_rest), "{html}");
    }
}

//! Input that would take minutes, or all the stack, if any step were quadratic or recursive.

use super::{Format, Source, Wanted, extract};
use crate::limits::{FRAME_DEPTH, LINK_BYTES, Limit, XML_ATTRIBUTES, XML_DEPTH};

/// Sends a page down the tree builder's path.
const TANGLE: &str = "<svg><br>";

fn count_links(text: &str, format: Format) -> Result<usize, Limit> {
    let source = Source::decode(text.as_bytes(), format);
    extract(&source, Wanted { scripts: true, ..Default::default() })
        .map(|document| document.links.len())
}

fn numbered(template: &str, count: usize) -> String {
    (0..count).map(|number| template.replace('$', &number.to_string())).collect()
}

#[test]
fn wide_input_is_read() {
    let attributes = numbered(" attribute$=''", 50_000);
    for start in ["", TANGLE] {
        assert_eq!(
            count_links(&format!("{start}<b{attributes}><a{attributes} href=a>"), Format::Html),
            Ok(1)
        );
        let links = format!("{start}<table>{}", "<img src=a>".repeat(50_000));
        assert_eq!(count_links(&links, Format::Html), Ok(50_000));
    }
    assert_eq!(count_links(&format!("<svg><a{attributes} href='a'/></svg>"), Format::Svg), Ok(1));
    let long = "&amp;".repeat(50_000);
    let form =
        format!("<form method='{long}'>{}", "<input type=submit formaction=a>".repeat(50_000));
    assert_eq!(count_links(&form, Format::Html), Ok(50_000));
    let link = format!("<link href=a as='{long}' rel='{}'>", "preload ".repeat(50_000));
    assert_eq!(count_links(&link, Format::Html), Ok(1));
    let srcset = format!("<img srcset='{}'>", "a&amp;b 1x,".repeat(100_000));
    assert_eq!(count_links(&srcset, Format::Html), Ok(100_000));
}

#[test]
fn deep_input_is_read_where_depth_costs_nothing() {
    assert_eq!(count_links(&("<div><b>".repeat(200_000) + "<a href=a>"), Format::Html), Ok(1));
    let json = format!(
        "{{\"icons\":[{}{}],\"start_url\":\"a\"}}",
        "[".repeat(200_000),
        "]".repeat(200_000)
    );
    assert_eq!(count_links(&json, Format::Manifest), Ok(1));
    assert_eq!(count_links(&("<g>".repeat(50_000) + "<a href='a'/>"), Format::Svg), Ok(1));
    let legacy = format!("{TANGLE}{}", "<font size=2><a href=a>text</a><br>".repeat(2000));
    assert_eq!(count_links(&legacy, Format::Html), Ok(2000));
}

#[test]
fn a_long_link_is_refused_unless_it_is_data() {
    let page = |scheme| format!("<img src={scheme}:{}>", "a".repeat(LINK_BYTES));
    assert_eq!(count_links(&page("http"), Format::Html), Err(Limit::LinkLength));
    assert_eq!(count_links(&page("data"), Format::Html), Ok(1));
    let escaped = |scheme| format!("<img src='{scheme}:&amp;{}'>", "a".repeat(2 * LINK_BYTES));
    assert_eq!(count_links(&escaped("http"), Format::Html), Err(Limit::LinkLength));
    assert_eq!(count_links(&escaped("data"), Format::Html), Ok(1));
}

#[test]
fn deep_input_is_refused_where_depth_costs() {
    assert_eq!(
        count_links(&format!("{TANGLE}{}", "<span>".repeat(20_000)), Format::Html),
        Err(Limit::TreeDepth)
    );
    let long_base = format!("<base href={}><a href=x>", "a/".repeat(2048));
    assert_eq!(count_links(&long_base, Format::Html), Err(Limit::BaseLength));
    assert_eq!(count_links(&"a{b:c(".repeat(100_000), Format::Css), Err(Limit::CssDepth));
    assert_eq!(count_links(&"<g>".repeat(XML_DEPTH + 1), Format::Svg), Err(Limit::XmlDepth));
    let frames = |depth| {
        (0..depth).fold("<a href=a>".to_owned(), |page, _| {
            format!("<iframe srcdoc=\"{}\">", page.replace('&', "&amp;").replace('"', "&quot;"))
        })
    };
    assert_eq!(count_links(&frames(FRAME_DEPTH), Format::Html), Ok(1));
    assert_eq!(count_links(&frames(FRAME_DEPTH + 1), Format::Html), Err(Limit::FrameDepth));
}

#[test]
fn an_xml_element_with_too_many_attributes_is_refused() {
    let svg = format!("<svg{}/>", " a=''".repeat(XML_ATTRIBUTES + 1));
    assert_eq!(count_links(&svg, Format::Svg), Err(Limit::XmlAttributes));
}

#[test]
fn entities_that_multiply_or_loop_are_refused() {
    let levels = (0..9)
        .map(|level| format!("<!ENTITY e{} '{}'>", level + 1, format!("&e{level};").repeat(10)));
    let multiplying = format!("<!ENTITY e0 '{}'>{}", "a".repeat(1000), levels.collect::<String>());
    for declarations in [&multiplying, "<!ENTITY e9 '&e9;'>"] {
        let svg = format!("<!DOCTYPE svg [{declarations}]><svg id='&e9;'/>");
        assert_eq!(count_links(&svg, Format::Svg), Err(Limit::EntityExpansion));
    }
}

#[test]
fn the_tree_builders_limits_hold_for_a_file_and_its_frames_together() {
    use crate::extract::collector::Collector;
    use crate::extract::markup::DocumentKind;
    use crate::limits::{TREE_ELEMENTS, TREE_STEPS};
    let page = format!("<iframe srcdoc='{TANGLE}{}'></iframe>", "<p>".repeat(20)).repeat(100);
    let read = |elements, steps| {
        let mut out = Collector::new(&page, Wanted::default());
        (out.usage.tree_elements, out.usage.tree_steps) = (elements, steps);
        crate::extract::html::read(&mut out, DocumentKind::File);
        out.finish().err()
    };
    assert_eq!(read(0, 0), None);
    assert_eq!(read(TREE_ELEMENTS - 1000, 0), Some(Limit::TreeSize));
    assert_eq!(read(0, TREE_STEPS - 10_000), Some(Limit::TreeSteps));
}

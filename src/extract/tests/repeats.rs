//! Pages that repeat the one before them, where the same bytes must not give the same links.

use super::{Shortcut, Wanted, fired, invariants};

/// It is long enough to be cached, and has links that are plain, escaped, and out of order.
fn menu() -> String {
    let item = |number| {
        format!(
            "<li id=i{number}><a href=\"p{number}.html\" onclick=go()>A page</a> \
             <a id=\"&lt;{number}\" href=\"?a&amp;b\"><img srcset=\"l.png 2x\" src=s.png></a></li>"
        )
    };
    (0..12).map(item).collect()
}

/// Reads the pages in a row, each with the menu for its `$`, and says how many runs of bytes were copied.
fn read(pages: &[&str]) -> usize {
    let pages: Vec<_> = pages.iter().map(|page| page.replace('$', &menu())).collect();
    let wanted = Wanted { scripts: true, ..Default::default() };
    fired(Shortcut::PreviousPage, || invariants::previous_page_changes_nothing(&pages, wanted))
}

#[test]
fn a_menu_is_copied_wherever_it_stands() {
    assert_eq!(read(&["<title>A</title>$", "<a href=é></a>$<p id=x>", "$$"]), 3);
    assert_eq!(read(&["<base href=a/>$", "<base href=b/>$"]), 1);
}

#[test]
fn what_surrounds_a_menu_decides_what_it_holds() {
    let pages = [
        "$",
        "<!--$-->",
        "<script>$</script>",
        "<template>$</template>",
        "<svg>$",
        "<picture>$",
        "<table><td>$",
        "<link rel=stylesheet href=s.css>$<base href=a/>",
        "<link rel=stylesheet href=s.css>$",
        "<base href=a/>$",
        "<a href=a></a><base href=a/>$",
        "$<table><td>$",
        "<form>$<form action=a>$",
        "$<form action=a>$",
        "<meta http-equiv=refresh content=0;a>$<meta http-equiv=refresh content=0;b>$",
        "$<meta http-equiv=refresh content=0;b>$",
        "$<a data-linkshift-ignore href=a></a>$<script src=a integrity=b></script>$",
    ];
    for (earlier, later) in pages.iter().flat_map(|earlier| pages.map(|later| (earlier, later))) {
        read(&[earlier, later]);
    }
}

#[test]
fn raw_text_ends_only_where_the_later_page_ends_it() {
    read(&["$<style>a{b:url(c)}</style>$", "$<style>a{b:url(c)}</styles>$"]);
    read(&["$<a href=a>", "$<a href=a></a><a href=b>"]);
}

#[test]
fn pages_with_nothing_in_common_are_left_alone_until_some_have() {
    let unlike: Vec<_> = (0..44).map(|page| format!("<a href={page}></a>").repeat(100)).collect();
    let pages: Vec<_> = unlike.iter().map(String::as_str).chain(["$"; 40]).collect();
    let spared = read(&pages);
    assert!((20..39).contains(&spared), "{spared}");
}

//! `--sources`, on small equivalents of what real generators write.

mod common;

use common::Scratch;

/// Each finding as `page link <- source:line:column`, with `?` for no source.
fn traced(scratch: &Scratch, args: &str) -> Vec<String> {
    let report = scratch.report(args);
    let describe = |finding: &serde_json::Value| {
        let [page, link] = ["file", "link"].map(|key| finding[key].as_str().unwrap());
        let source = &finding["source"];
        match source["file"].as_str() {
            Some(file) => {
                format!("{page} {link} <- {file}:{}:{}", source["line"], source["column"])
            }
            None => format!("{page} {link} <- ?"),
        }
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

fn trace(pages: &[(&str, &str)], sources: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::with(pages);
    sources.iter().for_each(|(path, text)| scratch.write(path, text));
    traced(&scratch, "--sources .")
}

/// The source line of each finding in one page, or 0.
fn lines(name: &str, source: &str, html: &str) -> Vec<u32> {
    let line = |traced: &String| traced.rsplit(':').nth(1).and_then(|line| line.parse().ok());
    trace(&[("a.html", html)], &[(name, source)])
        .iter()
        .map(|found| line(found).unwrap_or(0))
        .collect()
}

#[test]
fn mkdocs_respells_pages_as_directories() {
    let page =
        r#"<p>See <a href="../install/#x">setup</a>.<ul><li><a href="../../#y">Top</a></ul>"#;
    let found = trace(
        &[("index.html", ""), ("guide/install/index.html", ""), ("guide/use/index.html", page)],
        &[("docs/guide/use.md", "See [setup](install.md#x).\n\n- [Top](../index.md#y)\n")],
    );
    assert_eq!(
        found,
        [
            "guide/use/index.html ../install/#x <- docs/guide/use.md:1:13",
            "guide/use/index.html ../../#y <- docs/guide/use.md:3:9",
        ]
    );
}

#[test]
fn hugo_has_shortcodes_slugs_and_languages() {
    let source = "+++\nslug = \"new\"\n+++\n[One]({{< relref \"b.md#x\" >}})\n\
                  [Two]({{< ref \"/b\" >}}#y)\n{{< figure src=\"/f.png\" >}}\n";
    let found = trace(
        &[
            ("de/post/index.html", "<a href=/gone/>Weg</a>"),
            ("new/index.html", "<a href=/b/#x>One</a> <a href=/b/#y>Two</a><img src=/f.png>"),
            ("post/index.html", "<a href=/gone/>Weg</a>"),
        ],
        &[
            ("content/old.md", source),
            ("content/post.de.md", "\n[Weg](/gone/)"),
            ("content/post.md", "[Weg](/gone/)"),
        ],
    );
    assert_eq!(
        found,
        [
            "de/post/index.html /gone/ <- content/post.de.md:2:7",
            "new/index.html /b/#x <- content/old.md:4:7",
            "new/index.html /b/#y <- content/old.md:5:7",
            "new/index.html /f.png <- content/old.md:6:17",
            "post/index.html /gone/ <- content/post.md:1:7",
        ]
    );
}

#[test]
fn mdbook_has_readme_files_and_a_page_that_repeats_all() {
    let found = trace(
        &[
            ("404.html", "<nav><a href=/part/gone.html>this</a></nav> Not found"),
            ("part/index.html", "Now go and read <a href=gone.html>this</a>."),
            ("print.html", "Earlier. Now go and read <a href=part/gone.html>this</a>. Later"),
        ],
        &[("src/part/README.md", "Now go and read [this](gone.md).")],
    );
    assert_eq!(
        found,
        [
            "404.html /part/gone.html <- ?",
            "part/index.html gone.html <- src/part/README.md:1:24",
            "print.html part/gone.html <- src/part/README.md:1:24",
        ]
    );
}

#[test]
fn numbers_and_dates_are_dropped_from_names() {
    let page = "<a href=/x>X</a>";
    let found = trace(
        &[("2024/05/01/hello.html", page), ("docs/basics/first-steps/index.html", page)],
        &[
            ("_posts/2024-05-01-hello.md", "[X](/x)"),
            ("docs/01-basics/02-First Steps.mdx", "    [X](/x)"),
        ],
    );
    assert_eq!(
        found,
        [
            "2024/05/01/hello.html /x <- _posts/2024-05-01-hello.md:1:5",
            "docs/basics/first-steps/index.html /x <- docs/01-basics/02-First Steps.mdx:1:9",
        ]
    );
}

#[test]
fn restructured_text_has_roles_directives_and_named_targets() {
    let source = "Like so::\n\n   `one <1.html>`_\n\n.. `one <1.html>`_\n\n\
                  ```one <1.html>`_`` or\n`one <1.html>`_ and two_ and\n:doc:`three` then\n\
                  :ref:`Four <my_label>`\n\n.. figure:: img/5.png\n   :target: 6.png\n\n.. _two: 2.html\n";
    let html = "<nav><a href=three.html>Title</a></nav> Like so: or <a href=1.html>one</a> and \
                <a href=2.html>two</a> and <a href=three.html>Title</a> then \
                <a href=other.html#my-label>Four</a> <a href=6.png><img src=_images/5.png></a>";
    assert_eq!(lines("a.rst", source, html), [0, 8, 15, 9, 10, 13, 12]);
}

#[test]
fn myst_has_roles_and_fences_that_are_not_code() {
    let source =
        "````{note}\n[One](1.md)\n```\n[One](1.md)\n```\n````\n{doc}`two`\n```{image} 3.png\n```\n";
    let html = "<a href=#1.md>One</a> <a href=two.html>Title</a> <img src=3.png>";
    assert_eq!(lines("a.md", source, html), [2, 7, 8]);
}

#[test]
fn references_point_at_their_definitions_and_raw_html_counts() {
    let source = "[One][x] and [x] and\n<a href='2.html'>Two</a>\n<file:///3>\n[![alt](5.png 'T')](<4 a.md>)\n\n[X]: 1.md\n";
    let html = "<a href=1.html>One</a> and <a href=1.html>x</a> and <a href=2.html>Two</a> \
                <a href=file:///3>file:///3</a> <a href=4%20a.html><img src=5.png alt=alt></a>";
    assert_eq!(lines("a.md", source, html), [6, 6, 2, 3, 4, 4]);
}

#[test]
fn code_and_comments_hold_no_links() {
    let link = "[x](x.md)";
    let hidden = format!(
        "---\nsummary: {link}\n---\n~~~\n{link}\n~~~\n\n    {link}\n\n``{link}`` <!--\n{link} --> \\{link}\n"
    );
    assert_eq!(lines("a.md", &hidden, "<a href=x.html>x</a>"), [0]);
    let in_list = format!("{hidden}\n- item\n\n    {link}\n");
    assert_eq!(lines("a.md", &in_list, "<a href=x.html>x</a>"), [15]);
}

#[test]
fn containers_hold_markdown_and_code_of_their_own() {
    let shapes = [
        ("a.md", "!!! note\n    ```\n\n    @\n    ```\n\n    @\n", 7),
        ("a.md", "=== \"Tab\"\n\n    ???+ tip\n\n            @\n\n        @\n", 7),
        ("a.md", "Term\n:   One\n\n    @\n", 4),
        ("a.md", "<div markdown>\n@\n</div>\n", 2),
        ("a.md", "<pre>\n@\n</pre>\n\n@\n", 5),
        ("a.md", "- item\n\n      @\n\n  @\n", 5),
        ("a.md", "---\n\ntitle: @\n---\n---\n@\n\n---\n", 6),
        ("a.md", "{{< highlight md >}}\n@\n{{< /highlight >}}\n@\n", 4),
        ("a.md", ":::{note}\n@\n:::\n", 2),
        (
            "a.md",
            "1.  `````{tip}\n    ````{note}\n    [x][]\n    ````\n    `````\n\n[x]: x.md\n",
            7,
        ),
        ("a.md", "> [x](\n> x.md)\n", 2),
        ("a.md", "\n[x]({% link x.md %})\n", 2),
        ("a.md", "[x]\n\n[x]: {{ site.baseurl }}/x.html\n", 3),
        (
            "a.mdx",
            "<Tabs>\n  <Tab>\n        ```\n\n        @\n        ```\n        @\n  </Tab>\n",
            7,
        ),
        ("a.mdx", "{/*\n\n@\n\n*/}\n\n\t@\n", 7),
    ];
    for (name, shape, line) in shapes {
        let source = shape.replace('@', "[x](x.md)");
        assert_eq!(lines(name, &source, "<a href=x.html>x</a>"), [line], "{source}");
    }
}

#[test]
fn a_link_from_a_template_has_no_source() {
    let html = "<nav><a href=x.html>Setup</a></nav> First read <a href=x.html>Setup</a> twice.";
    assert_eq!(lines("a.md", "First\nread [Setup](x.md) twice.", html), [0, 2]);
    // The author's link is healthy, and only resembles the template's.
    let html = "<nav><a href=old/a.html>Self</a></nav> See <a href=a.html>Self</a>.";
    assert_eq!(lines("a.md", "See [Self](a.md).", html), [0]);
    // Nothing tells the two apart.
    assert_eq!(
        lines("a.md", "[x](x.md)", "a <a href=x.html>x</a> b <a href=x.html>x</a> c"),
        [0, 0]
    );
}

#[test]
fn equal_links_keep_their_own_lines_even_if_a_footnote_moves() {
    let source =
        "[^1]: In a note [x](x.md) here.\n\nFirst [x](x.md) then.\n\nSecond [x](x.md) now.\n";
    let html = "First <a href=x.html>x</a> then. Second <a href=x.html>x</a> now. In a note <a href=x.html>x</a> here.";
    assert_eq!(lines("a.md", source, html), [3, 5, 1]);
}

#[test]
fn the_layout_that_explains_most_pages_wins_and_a_tie_gives_no_line() {
    let pages = [("index.html", "<a href=x.html>x</a>"), ("b.html", "")];
    let mut sources = vec![("README.md", "[x](x.md)"), ("docs/index.md", "[x](x.md)")];
    assert_eq!(trace(&pages, &sources), ["index.html x.html <- ?"]);
    sources.push(("docs/b.md", ""));
    assert_eq!(trace(&pages, &sources), ["index.html x.html <- docs/index.md:1:5"]);
}

#[test]
fn installed_packages_and_the_built_tree_are_not_sources() {
    let sources = ["node_modules/a.md", "site/a.md", ".cache/a.md"].map(|path| (path, "[x](x.md)"));
    for source in sources {
        assert_eq!(trace(&[("a.html", "<a href=x.html>x</a>")], &[source]), ["a.html x.html <- ?"]);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let found = trace(
        &[("b.html", "é <a href=x.html>x</a>")],
        &[("A.MD", "\u{feff}---\r\nslug: b\r\n---\r\n```\r\n[x](x.md)\r\n```\r\né [x](x.md)\r\n")],
    );
    assert_eq!(found, ["b.html x.html <- A.MD:7:7"]);
}

#[test]
fn a_directory_that_is_missing_or_a_file_is_an_error() {
    let scratch = Scratch::with(&[("index.html", "")]);
    for path in ["nowhere", "site/index.html"] {
        let run = scratch.run(&format!("check site --sources {path}"));
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains(&format!("{path}: cannot read")), "{}", run.stderr);
    }
}

#[test]
fn many_equal_links_are_paired_in_order() {
    let count = 20_000;
    let found =
        lines("a.md", &"[x](x.md)\n".repeat(count), &"<a href=x.html>x</a>\n".repeat(count));
    assert!(found.into_iter().eq(1..=count as u32));
}

#[test]
fn any_soup_of_marks_is_read_to_its_end() {
    let marks = "[ ] ( ) ]( ![ ]: ` `` ``` ~~~ { } {doc} {{< {{<\u{20}figure \u{20}src=\" \" < > <!-- --> \\ _ \
                 `_ :: .. .._ :ref: :target: image:: http :// é 字 x <a href= </a> & ; --- slug: \
                 !!! ::: {note} {{ }} {% %} [^ | - * [x] [x]:";
    let marks: Vec<_> = marks
        .split(' ')
        .chain([" ", " ", "\n", "\n", "\r\n", "\t", "\n.. ", "\n\n", "\n    "])
        .collect();
    let (scratch, mut random) = (Scratch::with(&[]), fastrand::Rng::with_seed(1));
    for index in 0..600 {
        let soup: String = (0..300).map(|_| *random.choice(&marks).unwrap()).collect();
        scratch.write(&format!("docs/{index}.{}", ["md", "mdx", "rst"][index % 3]), soup);
        scratch.write(&format!("site/{index}.html"), "<a href=gone>unlike all</a>");
    }
    let found = traced(&scratch, "--sources docs");
    assert_eq!(found.iter().filter(|found| found.ends_with("<- ?")).count(), 600);
}

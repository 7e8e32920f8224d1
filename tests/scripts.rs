//! Links in scripts, and the verdict on what a move breaks in them.

#![cfg(feature = "scripts")]

mod common;

use common::{Run, Scratch};

const LOADS_APP: (&str, &str) = ("index.html", "<script type=module src=js/app.js></script>");

fn missing(file: &str, links: &[&str]) -> Vec<String> {
    links.iter().map(|link| format!("error missing-target {file} {link}")).collect()
}

fn moved(site: &Scratch, args: &str) -> Run {
    let _ = std::fs::remove_dir_all(site.path("out"));
    site.run(&format!("rewrite site --out out --move-to /v2/ {args}"))
}

#[test]
fn every_form_of_import_is_a_link_and_nothing_else_is() {
    let app = r#"
        import a from "./1.js"; import './2.js'; export {b} from /* c */ "./3.js";
        export * as c from "./\x34.js"; await import(/* lazy */ `./\u{35}.js`);
        new Worker(new URL("6.js", import.meta.url)); import d from "./7.json" with {type: "json"};
        new URL(".", import.meta.url); new URL("assets", import.meta.url); new URL("no.png", base);
        // import "./no.js"
        x.import("./no.js"); import(`./${a}.js`); /import("no")/; 'import "./no.js"'; import("fs")"#;
    let site = Scratch::with(&[LOADS_APP, ("js/app.js", app)]);
    let links = ["./1.js", "./2.js", "./3.js", "./4.js", "./5.js", "6.js", "./7.json"];
    assert_eq!(site.findings(""), missing("js/app.js", &links));
}

#[test]
fn only_the_scripts_that_pages_load_are_checked() {
    let site = Scratch::with(&[
        ("index.html", "<a href=sample.js></a><base href=js/><script>import('./a.js')</script>"),
        ("other.html", "<script type=text/plain>import './no.js'</script>"),
        ("js/a.js", "import './b.js'"),
        ("js/b.js", "import './a.js'; import './gone.js'"),
        ("js/sample.js", "import './no.js'"),
        ("js/unused.js", "import './no.js'; <Jsx/>"),
    ]);
    assert_eq!(site.findings(""), missing("js/b.js", &["./gone.js"]));
    let listed = site.run("list site").stdout;
    assert!(listed.contains("gone.js") && !listed.contains("no.js"), "{listed}");
}

#[test]
fn imports_go_through_the_import_map_of_the_page() {
    let page = r#"<script type=importmap>{"imports": {"lib/": "./lib/", "./js/a.js": "./a-1.js"}}
        </script><script type=module src=js/app.js></script>"#;
    let site = Scratch::with(&[
        ("index.html", page),
        ("js/app.js", "import './a.js'; import 'lib/b.js'; import 'lib/gone.js'; import 'vue'"),
        ("a-1.js", ""),
        ("lib/b.js", "import './gone.js'"),
    ]);
    let expected = [
        "error missing-target js/app.js lib/gone.js",
        "warning missing-target js/app.js vue",
        "error missing-target lib/b.js ./gone.js",
    ];
    assert_eq!(site.findings(""), expected);
}

#[test]
fn a_missing_chunk_is_found_in_each_kind_of_table() {
    let loader = r#"r.p="/";new Error("Loading chunk "+e);"#;
    for table in [
        r#"const __vite__mapDeps=(i,m,d=(m.f||(m.f=["js/a.11111.js","js/2.22222.js"])))=>import("./a.11111.js")"#,
        r#"p(()=>import("./a.11111.js"),["js/a.11111.js","js/2.22222.js"])"#,
        r#"r.u=e=>"js/"+({1:"a"}[e]||e)+"."+{1:"11111",2:"22222"}[e]+".js""#,
        r#"r.u=function(e){return 2===e?"js/"+e+".22222.js":"js/a."+{1:"11111"}[e]+".js"}"#,
        r#"r.u=e=>"js/"+e+".22222.js";r.e(2).then(go)"#,
        r#"r.u=e=>{if(e===1)return"js/a.11111.js";if(e===2)return"js/2.22222.js"}"#,
        r#"s.src=r.p+"js/"+({1:"a"}[e]||e)+"."+{1:"11111",2:"22222"}[e]+".js";
           h="css/"+e+"."+{1:"31d6cfe0"}[e]+".css""#,
    ] {
        let app = [loader, table].concat();
        let site = Scratch::with(&[LOADS_APP, ("js/app.js", &app), ("js/a.11111.js", "")]);
        assert_eq!(site.findings(""), missing("js/app.js", &["js/2.22222.js"]), "{table}");
        assert!(site.run("list site").stdout.contains("/js/2.22222.js"), "{table}");
        site.run("rewrite site --out out --style absolute --base-url https://a.example/");
        assert!(site.read("out/js/app.js").contains("\"js/"), "{table}");
    }
}

#[test]
fn a_table_counts_if_all_its_chunks_are_gone_but_not_if_it_is_a_librarys() {
    let app = |home| format!(r#""Loading chunk ";r.u=e=>"{home}/"+{{1:"a"}}[e]+".js""#);
    let site = Scratch::with(&[LOADS_APP, ("js/app.js", &app("js"))]);
    assert_eq!(site.findings(""), missing("js/app.js", &["js/a.js"]));
    site.write("site/js/app.js", app("dist"));
    assert_eq!(site.findings(""), [""; 0]);
}

#[test]
fn a_rewritten_specifier_is_still_one() {
    let site = Scratch::with(&[
        LOADS_APP,
        (
            "js/app.js",
            r#"import "/js/a.js"; import(`/it's.js`); new URL("/js/a.js", import.meta.url)"#,
        ),
        ("js/a.js", ""),
        ("it's.js", ""),
    ]);
    assert_eq!(site.report("--move-to /v2/")["findings"][0]["suggestion"], "./a.js");
    assert_eq!(site.run("rewrite site --in-place --style relative").status, 0);
    let expected = r#"import "./a.js"; import(`../it's.js`); new URL("a.js", import.meta.url)"#;
    assert_eq!(site.read("site/js/app.js"), expected);
}

#[test]
fn a_script_that_does_not_parse_is_reported_once() {
    let site = Scratch::with(&[
        LOADS_APP,
        ("second.html", "<script src=js/app.js></script><img src=gone.png>"),
        ("js/app.js", "import './a.js';\nlet = = 1"),
    ]);
    let expected =
        ["warning malformed-file js/app.js ", "error missing-target second.html gone.png"];
    assert_eq!(site.findings(""), expected);
    let run = moved(&site, "");
    assert_eq!((run.status, run.stdout.matches("js/app.js:2:").count()), (0, 1), "{run:?}");
}

/// Frames have other sizes in an optimised build, so run this with `--release` after an upgrade of oxc.
#[test]
fn no_nesting_overflows_the_stack() {
    let site = Scratch::with(&[LOADS_APP]);
    let check = |level: &str, times| {
        site.write(
            "site/js/app.js",
            format!("import('./app.js');'/js/app.js';{}x", level.repeat(times)),
        );
        site.run("check site --move-to /v2/")
    };
    for level in ["(", "[", "{", "`${", "f(", "({a:", "()=>{"] {
        let run = check(level, 1_000_000);
        assert!(run.status == 2 && run.stderr.contains("limit of 10000"), "{level} {run:?}");
    }
    // The brackets in strings hide the depth, and the other levels have none.
    let hidden =
        ["(')',", "[']',", "{'}';", "f(')',", "`}${", "function f(){'}';", "class{'}'(){')';"];
    let unbracketed = [
        "!", "a=", "a=>", "a?b:", "new ", "a.", "a+", "a**", "a<", "if(a)", "do ", "a``.", "yield ",
    ];
    for level in hidden.into_iter().chain(unbracketed) {
        let run = check(level, 20_000);
        assert!(matches!(run.status, 0 | 1), "{level} {run:?}");
    }
}

#[test]
fn a_string_is_judged_by_what_it_names_and_how_it_is_used() {
    for (script, severity) in [
        (r#"fetch("/data/a.json")"#, Some("error")),
        (r#"fetch(`/data/a.json?v=${v}`)"#, Some("error")),
        (r#"fetch(location.origin + "\u002Fdata\/a.json")"#, Some("error")),
        (r#"p.innerHTML = '<img src="/data/a.json">'"#, Some("error")),
        (r#"fetch("/data/" + name)"#, Some("warning")),
        (r#"location.href = "/about/""#, Some("warning")),
        (r#"if (path === "/data/a.json") go()"#, Some("warning")),
        (r#"fetch(root + "/data/a.json"); fetch(`${root}/data/a.json`)"#, None),
        (r#"path.endsWith("/data/a.json") // "/data/a.json""#, None),
        (r#"["/", "/./", "/..", "/api/users", "data/a.json"]"#, None),
    ] {
        let files =
            [LOADS_APP, ("js/app.js", script), ("data/a.json", ""), ("about/index.html", "")];
        let site = Scratch::with(&files);
        let report = site.report("--move-to /v2/");
        assert_eq!(report["findings"][0]["severity"].as_str(), severity, "{script}");
        let run = moved(&site, "");
        assert_eq!(run.status, i32::from(severity == Some("error")), "{script}");
        assert_eq!(run.stdout.contains("cript"), severity.is_some(), "{script}");
        assert_eq!(moved(&site, "--deny-warnings").status, i32::from(severity.is_some()));
        assert_eq!(moved(&site, "--deny-warnings --replace-in-scripts").status, 0, "{script}");
        assert_eq!(site.read("out/js/app.js") != script, severity.is_some(), "{script}");
    }
}

#[test]
fn a_script_fails_a_move_only_if_a_page_loads_or_names_it() {
    for (page, status) in [("", 0), ("<script>new Worker(root + 'w.js')</script>", 1)] {
        let site =
            Scratch::with(&[("index.html", page), ("w.js", "fetch('/a.txt')"), ("a.txt", "")]);
        assert_eq!(site.run("check site --move-to /v2/").status, status);
        let run = moved(&site, "");
        assert_eq!((run.status, run.stdout.contains("w.js:1:8")), (status, true));
    }
}

#[test]
fn replacing_changes_strings_alone_and_lists_them() {
    let script = r#"/* "/p/a.txt" */ fetch("/p/a.txt"); go('/p/' + x, "/p-de/", /"\/p\/"/)"#;
    let site = Scratch::with(&[LOADS_APP, ("js/app.js", script), ("a.txt", "")]);
    let run = moved(&site, "--base-url /p/ --replace-in-scripts");
    let expected = r#"/* "/p/a.txt" */ fetch("/v2/a.txt"); go('/v2/' + x, "/p-de/", /"\/p\/"/)"#;
    assert_eq!((run.status, &*site.read("out/js/app.js")), (0, expected));
    assert!(run.stdout.contains(r#"js/app.js:1:25  "/p/a.txt" to "/v2/a.txt""#), "{}", run.stdout);
}

#[test]
fn a_summary_counts_no_links_where_only_scripts_change() {
    let site = Scratch::with(&[LOADS_APP, ("js/app.js", "fetch('/a.txt')"), ("a.txt", "")]);
    let run = moved(&site, "--replace-in-scripts");
    assert!(run.stdout.starts_with("Rewrote 1 file.\n"), "{}", run.stdout);
}

#[test]
fn a_compiled_base_names_its_framework_and_is_replaced_only_where_that_is_enough() {
    let preload = r#"const r="modulepreload",u=function(e){return"BASE"+e};"#;
    let vitepress = format!("{preload}window.__VP_SITE_DATA__");
    // The statuses are those of replacing at the root, and under a path.
    for (script, name, setting, statuses) in [
        (preload, "Vite", "base", [0, 0]),
        (&vitepress, "VitePress", "base", [1, 0]),
        (r#"n.p="BASE";img.src=n.p+"static/media/a.png""#, "Create React App", "homepage", [0, 0]),
        (r#"self.webpackChunk_N_E;d.p="BASE_next/""#, "Next.js", "basePath", [1, 1]),
        (r#"go("__docusaurus",{baseUrl:"BASE"})"#, "Docusaurus", "baseUrl", [1, 0]),
        (r#"__NUXT__={baseURL:"BASE",buildAssetsDir:"a"}"#, "Nuxt", "app.baseURL", [1, 0]),
        (r#"on("popstate",{v5Compat:!0,basename:"BASE"})"#, "React Router", "basename", [1, 0]),
    ] {
        for (base, status) in ["/", "/p/"].into_iter().zip(statuses) {
            let script = script.replace("BASE", base);
            let site = Scratch::with(&[LOADS_APP, ("js/app.js", &script), ("_next/a.js", "")]);
            let report = site.report(&format!("--base-url {base} --move-to /v2/"));
            let (finding, run) =
                (&report["findings"][0], moved(&site, &format!("--base-url {base}")));
            assert_eq!((finding["severity"].as_str(), run.status), (Some("error"), 1), "{script}");
            for text in [finding["message"].as_str().unwrap(), &run.stdout] {
                assert!(text.contains(name) && text.contains(&format!("`{setting}`")), "{text}");
            }
            let replaced = moved(&site, &format!("--base-url {base} --replace-in-scripts"));
            assert_eq!(replaced.status, status, "{script}");
            assert!(status == 1 || site.read("out/js/app.js").contains("\"/v2/\""), "{script}");
            let same_path =
                format!("--base-url https://a.example{base} --move-to https://b.example{base}");
            assert_eq!(site.findings(&same_path), [""; 0], "{script}");
        }
    }
}

#[test]
fn a_relative_or_unused_base_is_no_evidence() {
    for script in [
        r#"const r="modulepreload",u=function(e,t){return new URL(e,t).href}"#,
        r#"function library(n){n.p="/";return n(0)}"#,
        r#"n.p="";img.src=n.p+"static/media/a.png""#,
        r#"n.p="https://cdn.example/";img.src=n.p+"a.png""#,
        r#"on("popstate",{v5Compat:!0},location.hash.substr(1))"#,
    ] {
        let site = Scratch::with(&[LOADS_APP, ("js/app.js", script)]);
        assert_eq!(site.findings("--move-to /v2/"), [""; 0], "{script}");
    }
}

#[test]
fn brackets_may_nest_to_the_limit_and_no_deeper() {
    for (depth, status) in [(10_000, 0), (10_001, 2)] {
        let nest = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let site =
            Scratch::with(&[LOADS_APP, ("js/app.js", &format!("import('./app.js');{nest}"))]);
        assert_eq!(site.run("check site").status, status, "{depth}");
    }
}

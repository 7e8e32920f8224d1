//! What a browser adds to a check of a site where it is.

use crate::common::Scratch;
use crate::messages;

#[test]
#[ignore = "needs a browser"]
fn a_failed_request_names_its_page_and_its_script() {
    let script = "const get = (name) => fetch(name + '.json?t=' + Date.now());
        get('here'); get('gone'); get('Case'); get('/' + 'here');
        fetch('api', { method: 'POST' });
        new Worker('work' + 'er.js');
        setTimeout(() => get('late'), 2500);";
    let site = Scratch::with(&[
        ("index.html", "<img src=written.png>\n<script src=app.js></script>"),
        ("app.js", script),
        ("worker.js", "fetch('for-' + 'worker.json')"),
        ("here.json", "{}"),
        ("case.json", "{}"),
    ]);
    let options = "--base-url https://site.example/docs/ --browser";
    assert_eq!(
        site.findings(options),
        [
            "error missing-target index.html /docs/for-worker.json",
            "error missing-target index.html written.png",
            "error missing-target index.html /docs/gone.json",
            "error missing-target index.html /docs/late.json",
            "error case-mismatch index.html /docs/Case.json",
            "error missing-prefix index.html /here.json",
        ]
    );
    let report = site.report(options);
    assert_eq!(messages(&report)[2], "gone.json does not exist; requested by app.js");
    assert_eq!(report["findings"][2]["line"], 2);
}

#[test]
#[ignore = "needs a browser"]
fn requests_are_answered_as_the_host_would() {
    let page = "<script>
        for (const name of ['about', 'old', 'dir']) {
            fetch(name).then((it) => it.text()).then((text) => fetch('saw-' + text));
        }
    </script>";
    let site = Scratch::with(&[
        ("index.html", page),
        ("about.html", "about"),
        ("new.txt", "new"),
        ("dir/index.html", "dir"),
        ("_redirects", "/old /new.txt 301"),
    ]);
    let findings = site.findings("--server netlify --browser");
    let expected =
        ["about", "dir", "new"].map(|it| format!("error missing-target index.html /saw-{it}"));
    assert_eq!(findings, expected);
}

#[test]
#[ignore = "needs a browser"]
fn links_and_anchors_that_scripts_add_are_checked() {
    let script = "const link = (to) => `<a href='${to}'>link</a>`;
        const links = ['guide.html#made', 'guide.html#never', 'gone.html', location.origin + '/guide.html'];
        document.body.insertAdjacentHTML('beforeend', links.map(link).join('') + '<p><a data-linkshift-ignore href=x>');
        document.querySelector('div').attachShadow({ mode: 'open' }).innerHTML = link('shadow.html');";
    let site = Scratch::with(&[
        (
            "index.html",
            "<div></div><a href=guide.html#made></a><a href=guide.html#typo></a>\n<script src=app.js></script>",
        ),
        ("app.js", script),
        ("guide.html", "<h1>Guide</h1><script>document.querySelector('h1').id = 'made'</script>"),
    ]);
    assert_eq!(site.findings("").len(), 2);
    assert_eq!(
        site.findings("--browser"),
        [
            "error missing-target index.html /gone.html",
            "error missing-target index.html /shadow.html",
            "error missing-anchor index.html /guide.html#never",
            "error missing-anchor index.html guide.html#typo",
        ]
    );
    assert_eq!(site.findings("--browser --ignore gone.html --allow missing-anchor").len(), 1);
}

#[test]
#[ignore = "needs a browser"]
fn many_links_to_absent_anchors_of_their_own_page_are_routes() {
    let page = |count| {
        format!(
            "<script>for (let n = 0; n < {count}; n++) document.write(`<a href=#v${{n}}></a>`)</script>"
        )
    };
    let site = Scratch::with(&[("menu.html", &page(10)), ("typo.html", &page(1))]);
    assert_eq!(site.findings("--browser"), ["warning missing-anchor typo.html #v0"]);
}

#[test]
#[ignore = "needs a browser"]
#[cfg(feature = "scripts")]
fn a_missing_import_is_reported_once_whether_or_not_a_check_can_see_it() {
    let site = Scratch::with(&[
        ("index.html", "<script type=module src=app.js></script>"),
        ("app.js", "import('./gone.js'); import(['./la', 'zy.js'].join(''))"),
        ("lazy.js", "import './lost.js'"),
    ]);
    assert_eq!(
        site.findings("--browser"),
        ["error missing-target app.js ./gone.js", "error missing-target index.html /lost.js"]
    );
}

#[test]
#[ignore = "needs a browser"]
fn a_written_link_is_reported_once_whatever_scripts_do_with_it() {
    let page = "<a href=gone.html></a><img src=gone.png>
        <script>document.querySelector('a').href += ''; new Image().src = document.images[0].src</script>";
    let site = Scratch::with(&[("index.html", page)]);
    assert_eq!(site.findings("--browser"), site.findings(""));
}

#[test]
#[ignore = "needs a browser"]
fn a_page_that_leads_elsewhere_at_once_is_no_fault() {
    let site = Scratch::with(&[
        ("away.html", "<script>location = 'https://elsewhere.example/'</script>"),
        ("download.html", "<script>location = 'data.zip'</script>"),
        ("data.zip", "PK"),
        ("index.html", "<script>fetch('gone' + '.json')</script>"),
        ("_redirects", "/ https://elsewhere.example/ 301!"),
    ]);
    assert_eq!(site.findings("--server netlify --browser"), [""; 0]);
}

#[test]
#[ignore = "needs a browser"]
fn lazy_content_is_scrolled_to() {
    let page = "<!doctype html><style>p { height: 3000px } b { display: block }</style>
        <div style='height: 600px; overflow: auto'><p></p><b id=pane>.</b><p></p></div>
        <p></p><b id=middle>.</b><p></p><b id=end>.</b>
        <script>
            const observer = new IntersectionObserver((entries) => {
                for (const it of entries) if (it.isIntersecting) fetch(it.target.id + '.json');
            });
            document.querySelectorAll('b').forEach((it) => observer.observe(it));
        </script>";
    let findings = Scratch::with(&[("index.html", page)]).findings("--browser");
    let expected =
        ["end", "middle", "pane"].map(|it| format!("error missing-target index.html /{it}.json"));
    assert_eq!(findings, expected);
}

#[test]
#[ignore = "needs a browser"]
fn a_style_sheet_that_a_script_loads_is_in_use() {
    let page = "<h1>Hi</h1><script>
        document.head.append(Object.assign(document.createElement('link'), { rel: 'stylesheet', href: 'the' + 'me.css' }));
    </script>";
    let site =
        Scratch::with(&[("index.html", page), ("theme.css", "h1 { background: url(gone.png) }")]);
    assert_eq!(site.findings("--browser --orphans"), ["error missing-target theme.css gone.png"]);
}

#[test]
#[ignore = "needs a browser"]
fn a_fix_changes_nothing_for_what_a_script_asks() {
    let page = "<script src=app.js></script>";
    let site =
        Scratch::with(&[("index.html", page), ("app.js", "fetch('A' + '.json')"), ("a.json", "")]);
    let run = site.run("check site --browser --fix");
    assert!(run.status == 1 && run.stdout.contains("case-mismatch"), "{run:?}");
    assert_eq!(site.read("site/index.html"), page);
}

//! The docs say what the command does.

mod common;

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use common::{Run, Scratch, linkshift};
use linkshift::Rule;

const TOP: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<String> {
    let docs =
        fs::read_dir(Path::new(TOP).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([Path::new(TOP).join("README.md")])
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

/// The code blocks of every page, each with its language.
fn blocks() -> Vec<(String, String)> {
    let of_page = |page: &String| {
        let blocks =
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
        blocks
            .map(|(language, code)| (language.to_owned(), code.replace("\\\n", "")))
            .collect::<Vec<_>>()
    };
    pages().iter().flat_map(of_page).collect()
}

#[test]
fn every_transcript_is_real() {
    let transcripts: Vec<_> =
        blocks().into_iter().filter(|(language, _)| language == "console").collect();
    assert!(transcripts.len() >= 3);
    for (_, transcript) in transcripts {
        let (command, output) = transcript.split_once('\n').unwrap();
        let arguments = shlex::split(command.strip_prefix("$ linkshift ").unwrap()).unwrap();
        let run: Run = linkshift().args(arguments).current_dir(TOP).output().unwrap().into();
        assert_eq!(run.stdout + &run.stderr, output, "{command}");
    }
}

#[test]
fn every_command_line_and_every_example_of_the_help_parses() {
    let help = ["", "check", "list", "rewrite", "redirects", "resolve"]
        .map(|command| common::run(&format!("{command} --help")).stdout);
    let examples = help.iter().map(|help| help.split_once("Example").unwrap().1.to_owned());
    let code: Vec<_> = blocks()
        .into_iter()
        .filter(|(language, _)| ["sh", "yaml"].contains(&language.as_str()))
        .map(|(_, code)| code)
        .chain(examples)
        .collect();
    let (empty, mut parsed) = (Scratch::with(&[]), 0);
    for line in code.iter().flat_map(|code| code.lines()) {
        let Some((_, command)) = line
            .split_once("linkshift ")
            .filter(|(before, _)| !before.ends_with(|c: char| !c.is_whitespace()))
        else {
            continue;
        };
        let words = shlex::split(command).unwrap();
        if !words.first().is_some_and(|verb| {
            ["check", "list", "rewrite", "redirects", "resolve", "rules", "completions", "man"]
                .contains(&verb.as_str())
        }) {
            continue;
        }
        let arguments = words.iter().take_while(|word| !word.starts_with(['<', '>', '|', '&']));
        let run: Run =
            linkshift().args(arguments).current_dir(empty.path("site")).output().unwrap().into();
        // The option parser's errors start so, and ours with `linkshift:`.
        assert!(!run.stderr.starts_with("error:"), "{line}: {}", run.stderr);
        parsed += 1;
    }
    assert!(parsed > 25, "{parsed}");
}

#[test]
fn every_configuration_is_accepted() {
    let site = Scratch::with(&[("index.html", "")]);
    let configurations: Vec<_> =
        blocks().into_iter().filter(|(language, _)| language == "toml").collect();
    assert!(configurations.len() >= 3);
    for (_, configuration) in configurations {
        site.write("linkshift.toml", &configuration);
        assert_eq!(site.run("list site --config linkshift.toml").stderr, "", "{configuration}");
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = pages().pop().unwrap();
    for page in fs::read_dir(Path::new(TOP).join("docs")).unwrap() {
        let link = format!("(docs/{})", page.unwrap().file_name().display());
        assert!(readme.contains(&link), "{link}");
    }
}

/// `UPDATE_DOCS=1 cargo test --test docs` writes the list anew.
#[test]
fn the_page_of_rules_has_each_rules_own_explanation() {
    let path = Path::new(TOP).join("docs/rules.md");
    let page = fs::read_to_string(&path).unwrap();
    let mut expected = page.split("\n### ").next().unwrap().to_owned();
    for rule in Rule::ALL {
        let about = rule.explanation();
        let [summary, why, remedy] = [about.summary, about.why, about.remedy]
            .map(|text| text.replace('<', "&lt;").replace('*', "\\*"));
        let (severity, example) = (about.severity, about.example);
        write!(expected, "\n### {rule}\n\n{summary} {why}\n\n- Severity: {severity}\n- Example: `{example}`\n- Remedy: {remedy}\n").unwrap();
    }
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &expected).unwrap();
    }
    assert_eq!(page, expected);
}

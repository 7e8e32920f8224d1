//! Tells what a move would break, and shows the rewrite that prevents it.
//!
//! `cargo run --example before_a_move`

use std::io;

use linkshift::{Address, CheckOptions, Output, RewriteOptions, SiteOptions};

fn main() -> Result<(), linkshift::Error> {
    let site = SiteOptions {
        base_url: Some("http://data.example.org:8080/comp348/".parse()?),
        ..Default::default()
    };
    let mirror: Address = "https://mirror.example.net/".parse()?;

    let options =
        CheckOptions { site: site.clone(), move_to: vec![mirror.clone()], ..Default::default() };
    for finding in linkshift::check("fixtures/course", &options)?.findings {
        println!("{}:{}: {}: {}", finding.file(), finding.line(), finding.rule(), finding.link());
    }

    let options = RewriteOptions { site, move_to: Some(mirror), ..Default::default() };
    let summary = linkshift::rewrite("fixtures/course", &options, Output::Diff(&mut io::stdout()))?;
    print!("{summary}");
    Ok(())
}

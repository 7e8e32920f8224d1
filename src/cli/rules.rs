//! `linkshift rules`.

use std::io::Write;

use anyhow::Result;
use linkshift::Rule;

use super::output::{Status, print};

pub fn run(rule: Option<Rule>) -> Result<Status> {
    print(|out| {
        let Some(rule) = rule else {
            for rule in Rule::ALL {
                writeln!(out, "{rule:20} {}", rule.explanation().summary)?;
            }
            return writeln!(out, "\n`linkshift rules RULE` explains one.");
        };
        let about = rule.explanation();
        writeln!(out, "{rule}: {}", about.summary)?;
        let parts = [
            ("Severity", about.severity),
            ("Why it matters", about.why),
            ("Example", about.example),
            ("What to do", about.remedy),
        ];
        parts.iter().try_for_each(|(heading, text)| writeln!(out, "\n{heading}\n  {text}"))
    })?;
    Ok(Status::Passed)
}

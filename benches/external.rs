//! Times `check --external` beside lychee, on slow loopback hosts.
//!
//! `cargo bench --bench external -- [LYCHEE]`

#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../src/external/tests/server.rs"]
mod server;

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use self::server::{Reply, Server};

const HOSTS: usize = 50;
const URLS: usize = 5_000;
const DELAY: Duration = Duration::from_millis(50);
const PER_HOST: &str = "6";
/// linkshift's own overall limit. lychee's default is half of it.
const OVERALL: &str = "256";
const ROUNDS: usize = 5;

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let lychee = env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let servers: Vec<_> = (1..=HOSTS).map(slow_server).collect();
    let site = tempfile::tempdir()?;
    let page = site.path().join("index.html");
    let link =
        |n: usize| format!("<a href=\"{}\">a</a>\n", servers[n % HOSTS].url(&format!("/{n}")));
    fs::write(&page, (0..URLS).map(link).collect::<String>())?;

    let mut ours = Command::new(env!("CARGO_BIN_EXE_linkshift"));
    ours.arg("check").arg(site.path());
    ours.args(["--external", "--allow-private-hosts", "--no-external-cache"]);
    ours.args(["--external-per-host", PER_HOST]);
    let mut theirs = Command::new(lychee.as_deref().unwrap_or("lychee"));
    theirs.arg(&page).args(["--no-progress", "--host-request-interval", "0ms"]);
    theirs.args(["--host-concurrency", PER_HOST, "--max-concurrency", OVERALL]);

    println!("{URLS} URLs, {HOSTS} hosts, {DELAY:?} of delay, {PER_HOST} a host, {ROUNDS} rounds");
    let ours = median_seconds("linkshift", &mut ours, &servers)?;
    let theirs = median_seconds("lychee", &mut theirs, &servers)?;
    println!("linkshift / lychee: {:.2}", ours / theirs);
    Ok(())
}

fn slow_server(number: usize) -> Server {
    let reply = |_: &_| {
        thread::sleep(DELAY);
        Reply::status(200)
    };
    Server::start_on(&format!("127.0.0.{number}"), |stream| Box::new(stream), reply)
}

fn median_seconds(name: &str, command: &mut Command, servers: &[Server]) -> Result<f64> {
    command.env("NO_PROXY", "*").env("no_proxy", "*");
    let (mut seconds, mut requests) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let output = command.output().with_context(|| format!("cannot run {name}"))?;
        seconds.push(start.elapsed().as_secs_f64());
        ensure!(output.status.success(), "{name} failed: {output:?}");
        let count: usize = servers.iter().map(|server| server.take_requests().len()).sum();
        ensure!(count >= URLS, "{name} made only {count} requests");
        requests.push(count);
    }
    seconds.sort_by(f64::total_cmp);
    let (least, median, most) = (seconds[0], seconds[ROUNDS / 2], seconds[ROUNDS - 1]);
    println!("{name:9} {median:.3} s ({least:.3} to {most:.3}), requests {requests:?}");
    Ok(median)
}

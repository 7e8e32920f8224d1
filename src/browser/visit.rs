//! What is done with a page: load it, let its timers run, scroll through it, and follow a link.

use std::mem;
use std::time::{Duration, Instant};

use serde_json::json;
use url::Url;

use super::connection::Interruption;
use super::load::{Follow, LinkChoice, Load, Snapshot, Stage, Timeout, Visit};
use super::recorder::Recorder;
use super::respond::Host;
use super::session::Session;
use crate::extract::Format;
use crate::server::Outcome;

/// How long a page that has timed out gets to show that it still responds.
const GRACE: Duration = Duration::from_secs(2);
/// A page that has opened this many dialogs will not stop.
const ENDLESS_DIALOGS: usize = 10;

/// After a timeout the session is of no further use.
pub(super) fn visit(
    session: &mut Session<'_>,
    visit: &Visit,
    timeout: Duration,
) -> Result<Load, Interruption> {
    session.deadline = Instant::now() + timeout;
    session.recorder = Recorder::new(session.host.server.address());
    session.dialogs = 0;
    let mut load = Load::default();
    match explore(session, visit, &mut load) {
        Err(Interruption::TimedOut) => load.timeout = Some(give_up(session, &mut load)?),
        other => other?,
    }
    Ok(load)
}

fn explore(session: &mut Session<'_>, visit: &Visit, load: &mut Load) -> Result<(), Interruption> {
    let reply = session.call("Page.navigate", json!({ "url": visit.url.as_str() }))?;
    let reply = reply.map_err(|error| Interruption::Refused(error.message))?;
    // The tab stays where it was if, say, a redirect rule takes the page out of the site.
    if reply.get().contains(r#""net::ERR_ABORTED""#) {
        load.landing.left_for = session.recorder.stage.left_for.take();
        return Ok(());
    }
    settle(session)?;
    session.run::<bool>("scroll()")?;
    settle(session)?;
    load.landing = end_stage(session)?;

    let snapshot = load.landing.snapshot.as_ref();
    if let Some((index, link)) = snapshot.and_then(|it| choose(session.host, it, &visit.follow)) {
        let (_, stage) = load.followed.insert((link, Stage::default()));
        session.recorder.stage.document.clone_from(&load.landing.document);
        session.run::<bool>(&format!("click({index})"))?;
        settle(session)?;
        *stage = end_stage(session)?;
    }

    session.run::<bool>("forget()")?;
    let origin = visit.url.origin().ascii_serialization();
    let types = "cookies,indexeddb,cache_storage,file_systems";
    let params = json!({ "origin": origin, "storageTypes": types });
    // A page on disk has no origin to clear.
    let _ = session.call("Storage.clearDataForOrigin", params)?;
    Ok(())
}

/// Waits until the page is quiet, and again after the timers that it then has.
fn settle(session: &mut Session<'_>) -> Result<(), Interruption> {
    wait_for_quiet(session)?;
    if session.run("runTimers()")? != Some(false) {
        wait_for_quiet(session)?;
    }
    Ok(())
}

fn wait_for_quiet(session: &mut Session<'_>) -> Result<(), Interruption> {
    loop {
        session.recorder.start_listening();
        let has_loaded = session.run("rest()")? == Some(true);
        if has_loaded && session.recorder.is_quiet() || session.has_left() {
            return Ok(());
        }
    }
}

fn end_stage(session: &mut Session<'_>) -> Result<Stage, Interruption> {
    session.recorder.stage.snapshot = session.run("snapshot()")?;
    Ok(mem::take(&mut session.recorder.stage))
}

/// Keeps what has been seen of a page that has timed out, and finds out why it has.
fn give_up(session: &mut Session<'_>, load: &mut Load) -> Result<Timeout, Interruption> {
    session.deadline = Instant::now() + GRACE;
    let responds = match session.run("snapshot()") {
        Ok(snapshot) => {
            session.recorder.stage.snapshot = snapshot;
            true
        }
        Err(Interruption::TimedOut) => false,
        Err(other) => return Err(other),
    };
    let unfinished = load.followed.as_mut().map_or(&mut load.landing, |(_, stage)| stage);
    if unfinished.snapshot.is_none() {
        *unfinished = mem::take(&mut session.recorder.stage);
    }
    Ok(match responds {
        _ if session.dialogs >= ENDLESS_DIALOGS => Timeout::Dialogs,
        true => Timeout::NeverQuiet,
        false => Timeout::Unresponsive,
    })
}

/// The link to click, with its place among those of the snapshot.
fn choose(host: Host<'_>, snapshot: &Snapshot, follow: &Follow) -> Option<(usize, LinkChoice)> {
    let links = &snapshot.links;
    let index = match follow {
        Follow::Nothing => return None,
        Follow::AnyLink => {
            let merit = |index: usize| merit(host, &snapshot.url, &links[index].href.parse().ok()?);
            (0..links.len()).filter_map(|index| Some((merit(index)?, index))).min()?.1
        }
        Follow::Link(LinkChoice { label, rank }) => {
            (0..links.len()).filter(|&index| links[index].label == *label).nth(*rank)?
        }
    };
    let label = links[index].label.clone();
    let rank = links[..index].iter().filter(|link| link.label == label).count();
    Some((index, LinkChoice { label, rank }))
}

/// How much following a link shows of the site's navigation, the most first.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Merit {
    Page,
    /// It leads to no file, but a script may handle it.
    Route,
    TopPage,
}

fn merit(host: Host<'_>, from: &Url, to: &Url) -> Option<Merit> {
    let address = host.server.address();
    let path =
        address.path_in_tree(to).filter(|_| to.origin() == from.origin() || address.is_disk())?;
    if to.path() == from.path() {
        let is_route = to != from && to.fragment()?.starts_with(['/', '!']);
        return is_route.then_some(Merit::Route);
    }
    match host.server.answer(to).outcome {
        Outcome::File(file) if !host.site.format(file).is_some_and(Format::is_page) => None,
        Outcome::File(_) if matches!(path, "" | "/" | "/index.html") => Some(Merit::TopPage),
        Outcome::File(_) => Some(Merit::Page),
        Outcome::Fallback(_) | Outcome::Missing(_) => Some(Merit::Route),
        Outcome::Elsewhere | Outcome::Loop => None,
    }
}

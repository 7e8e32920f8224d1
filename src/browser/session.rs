//! One tab, in a browser context of its own, whose requests are answered while it is waited for.

use std::time::Instant;

use chromiumoxide_types::CallId;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::connection::{Connection, Inbox, Interruption, Message, Reply};
use super::load::ResourceType;
use super::protocol::{Event, RequestPaused};
use super::recorder::Recorder;
use super::respond::{Host, Response};
use crate::error::Error;

const PAGE_SCRIPT: &str = include_str!("page.js");
const VIEWPORT: (u32, u32) = (1280, 900);

pub(super) struct Session<'a> {
    connection: &'a Connection,
    pub host: Host<'a>,
    context: Value,
    /// The tab's main frame has the same id as the tab.
    main_frame: String,
    inbox: Inbox,
    pub deadline: Instant,
    pub recorder: Recorder<'a>,
    /// How many dialogs have been dismissed.
    pub dialogs: usize,
    /// A file that the browser asked for, and that could not be read.
    pub unreadable: Option<Error>,
}

impl<'a> Session<'a> {
    pub fn open(
        connection: &'a Connection,
        host: Host<'a>,
        deadline: Instant,
    ) -> Result<Self, Interruption> {
        let call = |method, params| connection.call(method, params, deadline);
        let context = call("Target.createBrowserContext", json!({}))?["browserContextId"].take();
        let denial = json!({ "behavior": "deny", "browserContextId": context });
        call("Browser.setDownloadBehavior", denial)?;
        let (width, height) = VIEWPORT;
        let tab = json!({
            "url": "about:blank", "browserContextId": context, "width": width, "height": height,
        });
        let target = call("Target.createTarget", tab)?["targetId"].take();
        let attached =
            call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))?;
        let mut session = Self {
            connection,
            host,
            context,
            main_frame: target.as_str().unwrap_or_default().to_owned(),
            inbox: connection.listen(attached["sessionId"].as_str().unwrap_or_default()),
            deadline,
            recorder: Recorder::new(host.server.address()),
            dialogs: 0,
            unreadable: None,
        };
        for (method, params) in [
            ("Fetch.enable", json!({})),
            ("Inspector.enable", json!({})),
            ("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 })),
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": PAGE_SCRIPT })),
        ] {
            session.call(method, params)?.map_err(|error| Interruption::Refused(error.message))?;
        }
        Ok(session)
    }

    /// Sends a command to the tab, and deals with the tab's events until the reply comes.
    pub fn call(&mut self, method: &'static str, params: Value) -> Result<Reply, Interruption> {
        let call = self.connection.ask(&self.inbox, method, params);
        loop {
            if let Some(reply) = self.next_message(call)? {
                return Ok(reply);
            }
        }
    }

    /// Whether the page has tried to go to a URL that is withheld. A reader would see no more of it.
    pub fn has_left(&self) -> bool {
        self.recorder.stage.left_for.is_some()
    }

    /// Calls one of the functions of page.js. There is no result if the document goes away first.
    pub fn run<T: DeserializeOwned>(&mut self, call: &str) -> Result<Option<T>, Interruption> {
        #[derive(Deserialize)]
        struct Evaluation<T> {
            result: Returned<T>,
        }
        #[derive(Deserialize)]
        struct Returned<T> {
            value: T,
        }
        let expression = format!("window[Symbol.for('linkshift')].{call}");
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let call = self.connection.ask(&self.inbox, "Runtime.evaluate", params);
        while !self.has_left() {
            if let Some(reply) = self.next_message(call)? {
                let read = |it: Box<RawValue>| serde_json::from_str::<Evaluation<T>>(it.get()).ok();
                return Ok(reply.ok().and_then(read).map(|evaluation| evaluation.result.value));
            }
        }
        Ok(None)
    }

    /// Deals with one message, and returns it if it is the reply to `call`.
    fn next_message(&mut self, call: CallId) -> Result<Option<Reply>, Interruption> {
        match self.inbox.receive(self.deadline)? {
            Message::Reply(id, reply) => Ok((id == call).then_some(reply)),
            Message::Event(event) => self.handle(event).map(|()| None),
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), Interruption> {
        match event {
            Event::RequestPaused(paused) => self.answer(&paused),
            Event::RequestWillBeSent(sent) => {
                if sent.redirect_response.is_none() {
                    let initiator = sent.initiator.location();
                    self.recorder.request(&sent.request, sent.resource_type, initiator);
                }
                if sent.resource_type.is_awaited() && !sent.loader_id.is_empty() {
                    self.recorder.await_response(sent.request_id);
                }
            }
            Event::LoadingEnded(ended) => self.recorder.end_response(&ended.request_id),
            Event::FrameNavigated(navigated) if navigated.frame.id == self.main_frame => {
                self.recorder.new_document(&navigated.frame.url);
            }
            Event::FrameNavigated(_) => {}
            Event::ExceptionThrown(thrown) => self.recorder.error(&thrown.exception_details),
            Event::DialogOpening => {
                self.dialogs += 1;
                self.send("Page.handleJavaScriptDialog", json!({ "accept": true }));
            }
            Event::TargetCrashed => return Err(Interruption::TabCrashed),
        }
        Ok(())
    }

    fn answer(&mut self, paused: &RequestPaused) {
        let mut response = Response::Withheld;
        if let Ok(url) = Url::parse(&paused.request.url) {
            match self.host.respond(&url, paused) {
                Ok(found) => response = found,
                Err(error) => self.unreadable = Some(error),
            }
            if paused.resource_type == ResourceType::Document
                && paused.frame_id.as_ref() == Some(&self.main_frame)
                && matches!(response, Response::Withheld)
            {
                self.recorder.stage.left_for = Some(url);
            }
        }
        if paused.redirected_request_id.is_none() {
            self.recorder.request(&paused.request, paused.resource_type, None);
        }
        let (method, params) = response.into_command(&paused.request_id);
        self.send(method, params);
    }

    fn send(&self, method: &'static str, params: Value) {
        self.connection.send(Some(&self.inbox.session), method, params);
    }
}

impl Drop for Session<'_> {
    /// This also ends a page that hangs.
    fn drop(&mut self) {
        let params = json!({ "browserContextId": self.context });
        self.connection.send(None, "Target.disposeBrowserContext", params);
    }
}

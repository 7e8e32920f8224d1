//! The DevTools protocol over a pair of pipes: messages in JSON, each ended by a zero byte.
//!
//! One thread writes and one reads, so that nobody else ever waits for a browser that hangs. The
//! reader hands each message to the [`Inbox`] that it is meant for.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use chromiumoxide_types::{CallId, MethodCall};
use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::process::Pipes;
use super::protocol::Event;

/// Why a conversation with the browser cannot go on.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum Interruption {
    TimedOut,
    /// The browser has closed its pipe.
    Disconnected,
    /// The process that shows the page has died.
    TabCrashed,
    /// The browser would not carry out a command. This is its reason.
    Refused(String),
}

/// What a command gives back, or why it failed.
pub(super) type Reply = Result<Box<RawValue>, chromiumoxide_types::Error>;

pub(super) enum Message {
    Reply(CallId, Reply),
    Event(Event),
}

/// Any message, as it arrives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: Option<CallId>,
    result: Option<&'a RawValue>,
    error: Option<chromiumoxide_types::Error>,
    method: Option<&'a str>,
    params: Option<&'a RawValue>,
    session_id: Option<&'a str>,
}

#[derive(Default)]
struct Routes {
    by_call: HashMap<CallId, Sender<Message>>,
    by_session: HashMap<String, Sender<Message>>,
    is_closed: bool,
}

pub(super) struct Connection {
    outbox: Sender<Vec<u8>>,
    routes: Mutex<Routes>,
    calls: AtomicUsize,
}

/// Where the events of one session and the replies to its commands arrive, in their order.
pub(super) struct Inbox {
    pub session: String,
    messages: Receiver<Message>,
}

impl Connection {
    pub fn open(Pipes { mut commands, messages }: Pipes) -> io::Result<Arc<Self>> {
        let (outbox, queue) = mpsc::channel::<Vec<u8>>();
        let connection =
            Arc::new(Self { outbox, routes: Mutex::default(), calls: AtomicUsize::new(1) });
        thread::Builder::new()
            .spawn(move || queue.iter().try_for_each(|command| commands.write_all(&command)))?;
        let reader = Arc::clone(&connection);
        thread::Builder::new().spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, messages).split(0);
            messages.map_while(Result::ok).for_each(|message| reader.deliver(&message));
            *reader.routes() = Routes { is_closed: true, ..Routes::default() };
        })?;
        Ok(connection)
    }

    /// Sends a command whose reply does not matter, to a session or else to the browser itself.
    pub fn send(&self, session: Option<&str>, method: &'static str, params: Value) {
        self.write(self.next_id(), session, method, params);
    }

    /// Sends a command whose reply will arrive in `inbox`.
    pub fn ask(&self, inbox: &Inbox, method: &'static str, params: Value) -> CallId {
        let id = self.next_id();
        let mut routes = self.routes();
        if let Some(sender) = routes.by_session.get(&inbox.session).cloned() {
            routes.by_call.insert(id, sender);
        }
        self.write(id, Some(&inbox.session), method, params);
        id
    }

    /// Sends a command to the browser itself, and waits for the reply.
    pub fn call(
        &self,
        method: &'static str,
        params: Value,
        deadline: Instant,
    ) -> Result<Value, Interruption> {
        let id = self.next_id();
        let inbox = self.new_inbox("", |routes, sender| routes.by_call.insert(id, sender));
        self.write(id, None, method, params);
        match inbox.receive(deadline)? {
            Message::Reply(_, Ok(result)) => {
                Ok(serde_json::from_str(result.get()).unwrap_or_default())
            }
            Message::Reply(_, Err(error)) => Err(Interruption::Refused(error.message)),
            Message::Event(_) => unreachable!("no session leads to this inbox"),
        }
    }

    pub fn listen(&self, session: &str) -> Inbox {
        self.new_inbox(session, |routes, sender| routes.by_session.insert(session.into(), sender))
    }

    fn new_inbox<T>(
        &self,
        session: &str,
        add_route: impl FnOnce(&mut Routes, Sender<Message>) -> T,
    ) -> Inbox {
        let (sender, messages) = mpsc::channel();
        let mut routes = self.routes();
        if !routes.is_closed {
            add_route(&mut routes, sender);
        }
        Inbox { session: session.to_owned(), messages }
    }

    fn write(&self, id: CallId, session: Option<&str>, method: &'static str, params: Value) {
        let session_id = session.map(String::from);
        let call = MethodCall { id, method: method.into(), session_id, params };
        let mut bytes = serde_json::to_vec(&call).expect("a JSON value can be serialized");
        bytes.push(0);
        // If the pipe has closed, the reader finds out and tells everyone.
        let _ = self.outbox.send(bytes);
    }

    fn deliver(&self, message: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Envelope<'_>>(message) else { return };
        // An inbox that is gone belonged to a tab that was closed.
        if let Some(id) = message.id {
            let Some(inbox) = self.routes().by_call.remove(&id) else { return };
            let result = message.result.unwrap_or(RawValue::NULL).to_owned();
            let _ = inbox.send(Message::Reply(id, message.error.map_or(Ok(result), Err)));
            return;
        }
        let event = message.method.zip(message.params).and_then(|(it, of)| Event::parse(it, of));
        match (event, message.session_id) {
            (Some(event), Some(session)) => {
                if let Some(inbox) = self.routes().by_session.get(session) {
                    let _ = inbox.send(Message::Event(event));
                }
            }
            // No tab made this request: it comes from a shared worker, say, or a new window.
            (Some(Event::RequestPaused(paused)), None) => {
                let params = json!({ "requestId": paused.request_id, "errorReason": "Aborted" });
                self.send(None, "Fetch.failRequest", params);
            }
            _ => {}
        }
    }

    fn next_id(&self) -> CallId {
        CallId::new(self.calls.fetch_add(1, Relaxed))
    }

    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.routes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Inbox {
    pub fn receive(&self, deadline: Instant) -> Result<Message, Interruption> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Interruption::TimedOut)?;
        self.messages.recv_timeout(left).map_err(|error| match error {
            RecvTimeoutError::Timeout => Interruption::TimedOut,
            RecvTimeoutError::Disconnected => Interruption::Disconnected,
        })
    }
}

//! The events of the DevTools protocol that a tab listens to.
//!
//! Only the fields in use are named, so a newer or older browser's other fields cannot make an event
//! unreadable. See <https://chromedevtools.github.io/devtools-protocol/>.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use url::Url;

use super::load::{Location, ResourceType};

pub(super) enum Event {
    RequestPaused(RequestPaused),
    RequestWillBeSent(RequestWillBeSent),
    LoadingEnded(LoadingEnded),
    FrameNavigated(FrameNavigated),
    ExceptionThrown(ExceptionThrown),
    DialogOpening,
    TargetCrashed,
}

impl Event {
    pub fn parse(method: &str, params: &RawValue) -> Option<Self> {
        fn read<'a, T: Deserialize<'a>>(params: &'a RawValue) -> Option<T> {
            serde_json::from_str(params.get()).ok()
        }
        match method {
            "Fetch.requestPaused" => read(params).map(Self::RequestPaused),
            "Network.requestWillBeSent" => read(params).map(Self::RequestWillBeSent),
            "Network.loadingFinished" | "Network.loadingFailed" => {
                read(params).map(Self::LoadingEnded)
            }
            "Page.frameNavigated" => read(params).map(Self::FrameNavigated),
            "Page.javascriptDialogOpening" => Some(Self::DialogOpening),
            "Runtime.exceptionThrown" => read(params).map(Self::ExceptionThrown),
            "Inspector.targetCrashed" => Some(Self::TargetCrashed),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RequestPaused {
    pub request_id: String,
    pub request: HttpRequest,
    pub frame_id: Option<String>,
    pub resource_type: ResourceType,
    pub redirected_request_id: Option<String>,
}

impl RequestPaused {
    /// Whether the page may read the response only if that has the page's origin or allows CORS.
    pub fn needs_same_origin(&self) -> bool {
        match self.resource_type {
            ResourceType::Fetch => true,
            ResourceType::Script => self.request.headers.origin.is_some(),
            _ => false,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RequestWillBeSent {
    pub request_id: String,
    /// This is empty for a worker's script, whose end only the worker hears of.
    pub loader_id: String,
    pub request: HttpRequest,
    pub initiator: Initiator,
    #[serde(default, rename = "type")]
    pub resource_type: ResourceType,
    pub redirect_response: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct HttpRequest {
    pub url: String,
    method: String,
    headers: RequestHeaders,
}

#[derive(Deserialize)]
struct RequestHeaders {
    #[serde(rename = "Origin")]
    origin: Option<IgnoredAny>,
}

impl HttpRequest {
    pub fn reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LoadingEnded {
    pub request_id: String,
}

#[derive(Deserialize)]
pub(super) struct FrameNavigated {
    pub frame: Frame,
}

#[derive(Deserialize)]
pub(super) struct Frame {
    pub id: String,
    pub url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExceptionThrown {
    pub exception_details: ExceptionDetails,
}

#[derive(Deserialize)]
pub(super) struct ExceptionDetails {
    text: String,
    exception: Option<RemoteObject>,
    #[serde(flatten)]
    pub thrower: Initiator,
}

impl ExceptionDetails {
    /// The first line of what was thrown, without the stack.
    pub fn message(&self) -> &str {
        let thrown = self.exception.as_ref();
        let text = thrown.and_then(|it| it.description.as_deref().or(it.value.as_str()));
        text.unwrap_or(&self.text).lines().next().unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct RemoteObject {
    description: Option<String>,
    #[serde(default)]
    value: serde_json::Value,
}

/// What made a request or threw an error: a stack of calls, or a place in a file.
#[derive(Deserialize)]
pub(super) struct Initiator {
    #[serde(alias = "stackTrace")]
    stack: Option<StackTrace>,
    #[serde(flatten)]
    place: CallFrame,
}

impl Initiator {
    /// The innermost place that is in a file.
    pub fn location(&self) -> Option<Location> {
        let calls = self.stack.iter().flat_map(|stack| &stack.call_frames);
        calls.chain([&self.place]).find_map(|call| {
            let url = Url::parse(&call.url).ok().filter(Url::is_special)?;
            Some(Location { url, line: call.line_number.map(|line| line.max(0) as u32 + 1) })
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackTrace {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    #[serde(default)]
    url: String,
    line_number: Option<i32>,
}

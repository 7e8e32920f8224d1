//! Answering a browser's request from the site, as the server model says its host would.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::load::ResourceType;
use super::protocol::RequestPaused;
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::server::{Outcome, Server};
use crate::site::Site;
use crate::tree::{FileId, Reader};

/// The browser closes the pipe on a message of 100 MiB, which holds three quarters as many bytes.
const LARGEST_BODY: u64 = 64 << 20;
/// No link depends on the contents of sound and video.
const LARGEST_MEDIA: u64 = 1 << 20;

pub(super) enum Response {
    File {
        content_type: String,
        body: String,
    },
    Redirect(Url),
    Status(u16),
    /// The request fails, as it would with no network.
    Withheld,
}

/// A site under one deployment.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub site: &'a Site<'a>,
    pub server: &'a Server<'a>,
}

impl Host<'_> {
    pub(super) fn respond(self, url: &Url, paused: &RequestPaused) -> Result<Response, Error> {
        let address = self.server.address();
        // On disk each file is an origin of its own, which the browser overlooks in our responses.
        if !address.contains(url) || address.is_disk() && paused.needs_same_origin() {
            return Ok(Response::Withheld);
        }
        let answer = self.server.answer(url);
        Ok(match (answer.outcome, answer.redirected_to) {
            (Outcome::Elsewhere | Outcome::Loop, _) => Response::Withheld,
            _ if !paused.request.reads() => Response::Status(405),
            (Outcome::Missing(_), _) => Response::Status(404),
            (_, Some(to)) if paused.redirected_request_id.is_none() => Response::Redirect(to),
            (Outcome::File(file) | Outcome::Fallback(file), _) => {
                self.file(file, paused.resource_type)?
            }
        })
    }

    fn file(self, file: FileId, resource_type: ResourceType) -> Result<Response, Error> {
        let path = self.site.tree.os_path(file);
        let limit = if resource_type == ResourceType::Media { LARGEST_MEDIA } else { LARGEST_BODY };
        if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
            return Ok(Response::Withheld);
        }
        let mut reader = Reader::new(self.site.tree);
        let bytes = reader.read(file)?;
        let content_type = match self.site.format(file) {
            // With the encoding that the page was checked in, the browser has no need to guess one.
            Some(Format::Html) => {
                format!(
                    "text/html; charset={}",
                    Source::decode(bytes, Format::Html).encoding.name()
                )
            }
            Some(Format::Css) => "text/css".to_owned(),
            _ => mime_guess::from_path(&path).first_or_octet_stream().to_string(),
        };
        Ok(Response::File { content_type, body: STANDARD.encode(bytes) })
    }
}

impl Response {
    /// The command that gives this response to a paused request.
    pub fn into_command(self, request_id: &str) -> (&'static str, Value) {
        let (status, (name, value), body) = match self {
            Self::File { content_type, body } => (200, ("Content-Type", content_type), body),
            Self::Redirect(to) => (302, ("Location", to.into()), String::new()),
            // For an error with no body, the browser would show a page of its own.
            Self::Status(status) => {
                (status, ("Content-Type", "text/html".to_owned()), STANDARD.encode("<p></p>"))
            }
            // A navigation that is aborted leaves the tab on its page.
            Self::Withheld => {
                let params = json!({ "requestId": request_id, "errorReason": "Aborted" });
                return ("Fetch.failRequest", params);
            }
        };
        let mut params = json!({
            "requestId": request_id,
            "responseCode": status,
            "responseHeaders": [{ "name": name, "value": value }],
        });
        params["body"] = body.into();
        ("Fetch.fulfillRequest", params)
    }
}

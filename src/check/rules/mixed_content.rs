//! The rule for what a secure page loads over `http:`.

use url::Host;

use super::input::Input;
use crate::check::model::{Problem, Rule, Severity};
use crate::extract::{Purpose, Role};
use crate::resolve::{Form, is_loopback};

/// <https://w3c.github.io/webappsec-mixed-content/#algorithms>
pub(super) fn mixed_content(input: &Input<'_>, deployment: usize) -> Option<Problem> {
    let url = &input.urls[deployment];
    let is_mixed = url.scheme() == "http"
        && input.purpose.role() == Role::Resource
        && input.server(deployment).address().is_secure()
        && !input.base.flags.page.upgrades_insecure_requests
        && !is_loopback(url);
    if !is_mixed {
        return None;
    }
    let host = url.host()?;
    let (severity, fate) = match (input.purpose, &host) {
        (Purpose::Media | Purpose::Variable, Host::Domain(_)) => {
            (Severity::Warning, "ask for it over https: instead")
        }
        _ => (Severity::Error, "block it"),
    };
    let message = format!("an https: page loads from http://{host}; browsers {fate}");
    let secure = match input.text.split_once(':') {
        Some((_, rest)) if input.form == Form::Absolute => Some(format!("https:{rest}")),
        _ => None,
    };
    Some(Problem::new(Rule::MixedContent, severity, message).suggest(secure))
}

//! Links that open a document in another directory than its own, where its links resolve otherwise.

use super::evaluation::{AlternateUrl, Target};
use super::input::Input;
use super::request::Response;
use crate::extract::{Format, Purpose, Role};

/// `responses` are the link's, under each deployment.
pub(super) fn alternate_url(input: &Input<'_>, responses: &[Response]) -> Option<AlternateUrl> {
    let site = input.context.site;
    let file = responses[0].target.file()?;
    let is_opened = match site.format(file)? {
        Format::Css => input.purpose == Purpose::Stylesheet,
        format => {
            format.is_page()
                && (input.purpose.role() == Role::Navigation || input.purpose == Purpose::Frame)
        }
    };
    // An error page has a rule of its own for its relative links.
    if !is_opened || input.server(0).is_error_page(file) {
        return None;
    }
    let elsewhere = |deployment: usize| {
        let response = responses.get(deployment)?;
        let last = response.redirected_to.as_ref().unwrap_or(&input.urls[deployment]);
        let is_elsewhere = response.target == Target::File(file)
            && !input.server(deployment).is_beside_home(file, last);
        is_elsewhere.then_some(last)
    };
    (0..responses.len()).find_map(elsewhere)?;
    let urls = input.context.servers().enumerate().map(|(deployment, server)| {
        let mut url = server.url_of(file);
        if let Some(last) = elsewhere(deployment) {
            url.set_path(server.address().without_alias(last).path());
        }
        url
    });
    Some(AlternateUrl { file, urls: urls.collect() })
}

//! Why a request brought no page, and what that proves.

use std::error::Error;
use std::time::{Duration, SystemTime};
use std::{io, iter};

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use rustls::CertificateError;

use super::descriptors;

/// Why a URL brought no page. The text is fixed, so it is repeatable and holds nothing that a
/// server sent.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub(super) enum Failure {
    #[error("HTTP {}", describe_status(*status))]
    Status { status: StatusCode, retry_after: Option<Duration> },
    #[error("no such host")]
    NoSuchHost,
    #[error("the host's name could not be looked up")]
    Lookup,
    #[error("bad certificate: {0}")]
    Certificate(&'static str),
    /// This proves nothing, since browsers fetch an intermediate certificate that a server omits.
    #[error("the certificate's issuer is unknown; browsers may still accept it")]
    UnknownIssuer,
    #[error("the host answered with a challenge for bots, not with the page")]
    Challenge,
    #[error("the TLS handshake failed")]
    Handshake,
    #[error("connection refused")]
    Refused,
    #[error("cannot connect")]
    Connect,
    #[error("cannot connect through the proxy")]
    Proxy,
    #[error("timed out connecting")]
    ConnectTimeout,
    #[error("timed out")]
    Timeout,
    #[error("the answer was cut off, or was not HTTP")]
    BrokenAnswer,
    #[error("too many redirects")]
    TooManyRedirects,
    #[error("leads to a URL that cannot be requested over HTTP")]
    Unrequestable,
    #[error("not asked, as the host kept timing out or limiting requests")]
    HostOverloaded,
    #[error("not requested, as the host asked for a pause of more than a minute")]
    HostPaused,
    #[error("private address")]
    Private,
    /// This is the program's own failure, and never a link's.
    #[error("too many open files")]
    OutOfDescriptors,
}

impl Failure {
    pub fn of_response(response: &Response) -> Self {
        let retry_after = retry_after(response.headers(), SystemTime::now());
        Self::Status { status: response.status(), retry_after }
    }

    /// Whether a firewall answered in the page's place. AWS WAF does so with a 2xx status.
    pub fn is_challenge(response: &Response) -> bool {
        ["x-amzn-waf-action", "cf-mitigated"]
            .iter()
            .any(|&name| response.headers().contains_key(name))
    }

    pub fn of_error(error: &reqwest::Error) -> Self {
        let system_error = find_cause::<io::Error>(error, |cause| cause.raw_os_error().is_some());
        let lookup = find_cause::<Self>(error, |_| true).copied();
        if system_error.is_some_and(descriptors::ran_out) || lookup == Some(Self::OutOfDescriptors)
        {
            return Self::OutOfDescriptors;
        }
        // This comes first, since a proxy's bad name or certificate says nothing about the link.
        if error.proxy_url().is_some() {
            return Self::Proxy;
        }
        if let Some(failure) = lookup {
            return failure;
        }
        match find_cause::<rustls::Error>(error, |_| true) {
            Some(rustls::Error::InvalidCertificate(fault)) => Self::of_certificate(fault),
            Some(_) if error.is_connect() => Self::Handshake,
            _ if error.is_builder() => Self::Unrequestable,
            _ if error.is_timeout() && error.is_connect() => Self::ConnectTimeout,
            _ if error.is_timeout() => Self::Timeout,
            _ if !error.is_connect() => Self::BrokenAnswer,
            _ => match system_error.map(io::Error::kind) {
                Some(io::ErrorKind::ConnectionRefused) => Self::Refused,
                _ => Self::Connect,
            },
        }
    }

    fn of_certificate(fault: &CertificateError) -> Self {
        use CertificateError::*;
        Self::Certificate(match fault {
            Expired | ExpiredContext { .. } => "expired",
            NotValidYet | NotValidYetContext { .. } => "not valid yet",
            NotValidForName | NotValidForNameContext { .. } => "issued for another host",
            UnknownIssuer => return Self::UnknownIssuer,
            Revoked => "revoked",
            _ => "not trusted",
        })
    }

    /// Whether it proves the link dead.
    pub fn is_conclusive(self) -> bool {
        matches!(self.status(), Some(404 | 410))
            || matches!(self, Self::NoSuchHost | Self::Certificate(_))
    }

    /// Whether a later request may fare better. Lookups have had their retries already.
    pub fn may_pass(self) -> bool {
        matches!(self.status(), Some(408 | 425 | 429 | 500 | 502..=599))
            || matches!(self, Self::Refused | Self::Connect | Self::Proxy | Self::ConnectTimeout)
            || matches!(self, Self::Timeout | Self::BrokenAnswer)
    }

    /// Whether the host cannot keep up, or says that it will not.
    pub fn is_overload(self) -> bool {
        self.asks_to_wait() || matches!(self, Self::Timeout | Self::ConnectTimeout)
    }

    /// Whether the host asked for fewer requests, so that none may follow at once.
    pub fn asks_to_wait(self) -> bool {
        self.status() == Some(429) || self.retry_after().is_some()
    }

    /// Whether a server was sent the request, so that another method may get another answer.
    pub fn may_depend_on_method(self) -> bool {
        self.status().is_some()
            || matches!(self, Self::Timeout | Self::BrokenAnswer | Self::TooManyRedirects)
    }

    /// Whether it shows that the network works.
    pub fn came_from_host(self) -> bool {
        self.may_depend_on_method()
            || matches!(self, Self::Certificate(_) | Self::Handshake | Self::Challenge)
    }

    /// How long the host asked to be left alone.
    pub fn retry_after(self) -> Option<Duration> {
        match self {
            Self::Status { retry_after, .. } if self.may_pass() => retry_after,
            _ => None,
        }
    }

    fn status(self) -> Option<u16> {
        match self {
            Self::Status { status, .. } => Some(status.as_u16()),
            _ => None,
        }
    }
}

fn describe_status(status: StatusCode) -> String {
    match status.canonical_reason() {
        Some(reason) => format!("{} {reason}", status.as_u16()),
        None => status.as_u16().to_string(),
    }
}

fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    text.parse().map(Duration::from_secs).ok().or_else(|| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(now).unwrap_or_default())
    })
}

fn find_cause<T: Error + 'static>(error: &reqwest::Error, is_wanted: fn(&T) -> bool) -> Option<&T> {
    // The `source` of an `io::Error` skips the error that it wraps.
    let causes =
        iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => cause.source(),
        });
    causes.filter_map(|cause| cause.downcast_ref()).find(|cause| is_wanted(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:37 GMT").unwrap();
        for (text, seconds) in [
            ("7", Some(7)),
            ("Sun, 06 Nov 1994 08:50:00 GMT", Some(23)),
            ("Sun, 06 Nov 1994 08:00:00 GMT", Some(0)),
            ("-1", None),
            ("soon", None),
        ] {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, text.parse().unwrap())]);
            assert_eq!(retry_after(&headers, now), seconds.map(Duration::from_secs), "{text}");
        }
    }
}

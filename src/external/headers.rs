//! Configured request headers, and which requests may carry them.

use std::collections::BTreeMap;
use std::env;

use bstr::ByteSlice;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};

use crate::error::Error;
use crate::external_options::{ExternalHeaders, HeaderSource};

impl HeaderSource {
    fn read(&self) -> Result<HeaderValue, String> {
        let text = match self {
            Self::Value(text) => text.clone(),
            // A pull request can edit the configuration, and must not get at a job's other secrets.
            Self::Environment { env } if !env.starts_with("LINKSHIFT_") => {
                return Err(format!(
                    "use a variable whose name starts with LINKSHIFT_, not {env:?}"
                ));
            }
            // Without its token a host may answer 404 for a page that exists.
            Self::Environment { env } => env::var(env)
                .ok()
                .filter(|text| !text.trim().is_empty())
                .ok_or_else(|| format!("set the environment variable {env:?}"))?,
        };
        let mut value = HeaderValue::from_str(text.trim())
            .map_err(|_| "take the line break or control character out of its value")?;
        value.set_sensitive(true);
        Ok(value)
    }
}

/// The headers of all hosts, read and validated.
pub(super) struct Headers(Vec<HostHeaders>);

struct HostHeaders {
    host: Host,
    port: Option<u16>,
    allows_plain_http: bool,
    values: HeaderMap,
}

impl Headers {
    pub fn read(table: &ExternalHeaders) -> Result<Self, Error> {
        let hosts = table.iter().map(|(host, sources)| {
            HostHeaders::read(host, sources)
                .map_err(|cause| Error::ExternalHeaders { host: host.clone(), cause })
        });
        hosts.collect::<Result<_, _>>().map(Self)
    }

    pub fn are_set_for(&self, url: &Url) -> bool {
        self.0.iter().any(|host| host.matches(url))
    }

    /// What a request for `url` carries. A page must not be able to put a token on the open
    /// network in clear by linking to `http:`.
    pub fn to_send(&self, url: &Url, is_private: bool) -> HeaderMap {
        let is_safe = url.scheme() == "https" || is_private;
        let mut values = HeaderMap::new();
        for host in &self.0 {
            if host.matches(url) && (is_safe || host.allows_plain_http) {
                values.extend(host.values.clone());
            }
        }
        values
    }

    /// Whether a server has put a token into `url`, as some do when they redirect.
    pub fn are_echoed_in(&self, url: &Url) -> bool {
        const SHORTEST_TOKEN: usize = 8;
        let text: Vec<u8> = percent_encoding::percent_decode_str(url.as_str()).collect();
        let values = self.0.iter().flat_map(|host| host.values.values());
        values
            .flat_map(|value| value.as_bytes().split(|byte| b" ;=".contains(byte)))
            .any(|word| word.len() >= SHORTEST_TOKEN && text.contains_str(word))
    }
}

impl HostHeaders {
    fn read(key: &str, sources: &BTreeMap<String, HeaderSource>) -> Result<Self, String> {
        let (scheme, authority) = key.split_once("://").unwrap_or(("https", key));
        let (host, port) = parse_authority(authority.trim_end_matches('/'))
            .filter(|_| matches!(scheme, "http" | "https"))
            .ok_or("name one host, as in \"example.org\" or \"example.org:8443\"")?;
        let mut values = HeaderMap::new();
        for (name, source) in sources {
            values.insert(
                HeaderName::try_from(name).map_err(|_| format!("{name:?} is not a header name"))?,
                source.read().map_err(|remedy| format!("{name}: {remedy}"))?,
            );
        }
        Ok(Self { host, port, allows_plain_http: scheme == "http", values })
    }

    fn matches(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| host == self.host)
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

fn parse_authority(authority: &str) -> Option<(Host, Option<u16>)> {
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port.parse().ok()?)),
        _ => (authority, None),
    };
    Some((Host::parse(host).ok().filter(|_| !host.contains('*'))?, port))
}

//! The way out of the process: the HTTP client, name lookups, and the guard on both.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, HeaderMap, HeaderValue};
use reqwest::{Client, ClientBuilder, redirect};
use tokio::sync::{Mutex, OnceCell};
use tokio::{task, time};
use url::{Host, Url};

use super::failure::Failure;
use super::{descriptors, guard};
use crate::Error;
use crate::external_options::ExternalOptions;

type Lookup = Arc<dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync>;
type Addresses = Result<Vec<IpAddr>, Failure>;

/// What is taken from the machine. Tests bring their own, and so contact nothing else.
pub(super) struct System {
    pub lookup: Lookup,
    /// The builder knows the proxies, and the certificates to trust.
    pub client: ClientBuilder,
    pub has_proxy: bool,
    /// The wait before a first retry. Other waits are in proportion.
    pub backoff: Duration,
}

impl System {
    pub fn real() -> Self {
        let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
        Self {
            lookup: Arc::new(|name| Ok((name, 0).to_socket_addrs()?.map(|to| to.ip()).collect())),
            client: Client::builder(),
            has_proxy: ["http_proxy", "https_proxy", "all_proxy"]
                .iter()
                .any(|name| is_set(name) || is_set(&name.to_uppercase())),
            backoff: Duration::from_secs(1),
        }
    }
}

pub(super) struct Network {
    /// The client follows no redirect, so that the guard sees each hop first.
    pub client: Client,
    pub backoff: Duration,
    resolver: Resolver,
    has_proxy: bool,
}

impl Network {
    pub fn new(
        system: System,
        options: &ExternalOptions,
        user_agent: HeaderValue,
    ) -> Result<Self, Error> {
        // This fails only where the program has chosen a provider, which then serves as well.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let resolver = Resolver {
            lookup: system.lookup,
            known: Arc::default(),
            timeout: options.timeout,
            retries: options.retries,
            pause: system.backoff / 4,
        };
        let client = system
            .client
            .dns_resolver(resolver.clone())
            .redirect(redirect::Policy::none())
            .default_headers(HeaderMap::from_iter([
                // Some sites answer 404 to a client that does not ask for HTML.
                (ACCEPT, HeaderValue::from_static("text/html,*/*;q=0.8")),
                (ACCEPT_ENCODING, HeaderValue::from_static("identity")),
            ]))
            .user_agent(user_agent)
            // This ends before the request's own timeout, which tells a host that was never reached
            // from one that stalls.
            .connect_timeout(options.timeout - options.timeout / 10)
            .pool_max_idle_per_host(options.per_host.get())
            .pool_idle_timeout(Duration::from_secs(1))
            // These settings accept the malformed responses that browsers put up with.
            .http1_title_case_headers()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(500)
            .build()
            .map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                Error::Network(format!(
                    "{cause}; install the system's CA certificates, \
                     or name a file of them in SSL_CERT_FILE"
                ))
            })?;
        Ok(Self { client, backoff: system.backoff, resolver, has_proxy: system.has_proxy })
    }

    /// Whether a request for `url` could go to a private address.
    pub async fn is_private(&self, url: &Url) -> bool {
        match url.host() {
            Some(Host::Ipv4(address)) => guard::is_private_address(address.into()),
            Some(Host::Ipv6(address)) => guard::is_private_address(address.into()),
            Some(Host::Domain(name)) if guard::is_private_name(name) => true,
            Some(Host::Domain(name)) => match self.resolver.addresses(name).await {
                Ok(addresses) => addresses.into_iter().any(guard::is_private_address),
                // A direct request now fails in the same way. A proxy may know the name, and
                // takes one without a dot to be on its own network.
                Err(_) => self.has_proxy && !name.trim_end_matches('.').contains('.'),
            },
            None => true,
        }
    }
}

/// Looks up each name once a run. The client connects to the very addresses that the guard passed,
/// so a name cannot be rebound in between.
#[derive(Clone)]
struct Resolver {
    lookup: Lookup,
    known: Arc<Mutex<HashMap<String, Arc<OnceCell<Addresses>>>>>,
    timeout: Duration,
    retries: u32,
    pause: Duration,
}

impl Resolver {
    async fn addresses(&self, name: &str) -> Addresses {
        let cell = self.known.lock().await.entry(name.to_owned()).or_default().clone();
        cell.get_or_init(|| self.look_up_with_retries(name)).await.clone()
    }

    async fn look_up_with_retries(&self, name: &str) -> Addresses {
        let mut retries_left = self.retries;
        loop {
            match self.look_up(name).await {
                Err(Failure::Lookup | Failure::OutOfDescriptors) if retries_left > 0 => {
                    retries_left -= 1;
                    time::sleep(self.pause).await;
                }
                addresses => return addresses,
            }
        }
    }

    async fn look_up(&self, name: &str) -> Addresses {
        let (lookup, name) = (self.lookup.clone(), name.to_owned());
        let addresses = task::spawn_blocking(move || lookup(&name).map_err(lookup_failure));
        match time::timeout(self.timeout, addresses).await {
            Ok(Ok(addresses)) => addresses,
            _ => Err(Failure::Lookup),
        }
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.clone();
        Box::pin(async move {
            let addresses = resolver.addresses(name.as_str()).await?.into_iter();
            Ok(Box::new(addresses.map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}

/// The standard library passes on only the text of `getaddrinfo`'s error. Any text that is not
/// known to be final counts as a failure that proves nothing.
fn lookup_failure(error: io::Error) -> Failure {
    const NO_SUCH_HOST: [&str; 7] = [
        "Name or service not known",           // glibc
        "No address associated with hostname", // glibc
        "Name does not resolve",               // musl, FreeBSD
        "Name has no usable address",          // musl
        "nodename nor servname provided",      // macOS
        "(os error 11001)",                    // Windows
        "(os error 11004)",                    // Windows
    ];
    let text = error.to_string();
    // A resolver that cannot open its own files may claim that there is no such host.
    if descriptors::ran_out(&error) || descriptors::free_pairs(1) == 0 {
        Failure::OutOfDescriptors
    } else if NO_SUCH_HOST.iter().any(|known| text.contains(known)) {
        Failure::NoSuchHost
    } else {
        Failure::Lookup
    }
}

//! The settings that cut a browser off from everything but the site, and the directory it runs in.
//!
//! Isolation does not rest on intercepting requests, which misses WebSockets, WebRTC and name
//! look-ups. The browser can resolve no host at all, not even one written as an IP address, so a
//! request that is not answered from the site fails.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;
use tempfile::TempDir;

const ISOLATION: [&str; 6] = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    // WebRTC sends UDP with no look-up. Chrome and its headless shell name the switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--deny-permission-prompts",
    "--block-new-web-contents",
];

/// No window, and none of the work that a browser does for a person.
const AUTOMATION: [&str; 21] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-gpu",
    "--disable-renderer-backgrounding",
    "--disable-sync",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
];

const DISABLED_FEATURES: [&str; 20] = [
    // These search the local network.
    "DialMediaRouteProvider",
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    // These would load a page at another URL than the one asked for, or out of a tab's sight.
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "IsolateSandboxedIframes",
    "Prerender2",
    // These only cost time, for each page or for the toolbar of each window.
    "BackForwardCache",
    "InitialWebUI",
    "OptimizationHints",
    "PaintHolding",
    "PreloadTopChromeWebUI",
    "ProactivelySwapBrowsingInstance",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
];

/// A new user data directory, which is removed when this is dropped.
pub(super) struct Profile {
    directory: TempDir,
}

impl Profile {
    pub fn create() -> io::Result<Self> {
        let directory = tempfile::Builder::new().prefix("linkshift-").tempdir()?;
        let preferences = json!({
            "webrtc": { "ip_handling_policy": "disable_non_proxied_udp" },
            // A navigation to another scheme, such as `mailto:`, would start another program.
            "policy": {
                "url_blocklist": ["*"],
                "url_allowlist": ["http://*", "https://*", "file://*", "about:*", "blob:*", "data:*"],
            },
            "net": { "network_prediction_options": 2 },
        });
        let default = directory.path().join("Default");
        fs::create_dir(&default)?;
        fs::write(default.join("Preferences"), preferences.to_string())?;
        Ok(Self { directory })
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Where the browser's own messages go.
    pub fn log(&self) -> PathBuf {
        self.path().join("stderr.log")
    }

    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments: Vec<OsString> =
            ISOLATION.iter().chain(&AUTOMATION).map(OsString::from).collect();
        arguments.push(format!("--disable-features={}", DISABLED_FEATURES.join(",")).into());
        let mut user_data = OsString::from("--user-data-dir=");
        user_data.push(self.path());
        arguments.push(user_data);
        if self.belongs_to_root() {
            // Chromium refuses to start its sandbox as root.
            arguments.push("--no-sandbox".into());
        }
        arguments
    }

    #[cfg(unix)]
    fn belongs_to_root(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        self.path().metadata().is_ok_and(|metadata| metadata.uid() == 0)
    }

    #[cfg(not(unix))]
    fn belongs_to_root(&self) -> bool {
        false
    }
}

//! Finding the browser that is installed.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::BrowserError;

/// The names that are looked for on the `PATH`, in this order.
const COMMANDS: [&str; 8] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
];

/// Where browsers that are not on the `PATH` lie, below one of the [`application_folders`].
const APPLICATIONS: [&str; 6] = [
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];

/// The program that `named` means, or else the first browser that is installed.
pub(super) fn find(named: Option<&Path>) -> Result<PathBuf, BrowserError> {
    if let Some(path) = named {
        return which::which(path).map_err(|_| BrowserError::NotAProgram(path.to_owned()));
    }
    let folders = application_folders();
    let applications =
        APPLICATIONS.iter().flat_map(|path| folders.iter().map(move |folder| folder.join(path)));
    let mut candidates = COMMANDS.iter().map(PathBuf::from).chain(applications);
    candidates.find_map(|candidate| which::which(candidate).ok()).ok_or(BrowserError::NotFound)
}

fn application_folders() -> Vec<PathBuf> {
    if cfg!(windows) {
        let variables = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"];
        return variables.iter().filter_map(env::var_os).map(PathBuf::from).collect();
    }
    let own = env::home_dir().map(|home| home.join("Applications"));
    [PathBuf::from("/Applications")].into_iter().chain(own).collect()
}

//! Finds Firefox, and starts it with a profile of its own and a port on loopback.
//!
//! Firefox lives on when its socket closes, so a watchdog ends it if Yam is killed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, io};

use serde_json::Value;
use url::Url;
use yam_formats::{Exit, Problem, shortened};
use yam_os::Watchdog;

use super::preferences::preferences;
use crate::connect::profile::{Profile, ensure_display};

/// The release that Yam is tested with. The long-term release before it lacks downloads and the bodies of requests.
const OLDEST_VERSION: u32 = 153;
const PROGRAMS: [&str; 4] = [
    "firefox",
    "firefox-esr",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];

fn no_browser(message: String, next: &str) -> Problem {
    Problem::new(Exit::FAILED, "no-browser", message, next)
}

/// Whether a program's name or path is a Firefox's.
pub(crate) fn is_firefox(program: impl AsRef<OsStr>) -> bool {
    Path::new(&program).file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("firefox"))
}

pub(super) fn find_firefox() -> Result<PathBuf, Problem> {
    let named = |variable| Some((variable, std::env::var_os(variable).filter(|program| !program.is_empty())?));
    let named = named("YAM_BIDI_BROWSER").or(named("YAM_BROWSER").filter(|(_, program)| is_firefox(program)));
    if let Some((variable, program)) = named {
        let message = format!("{variable} names {}, which is not a program", program.display());
        return which::which(program).map_err(|_| no_browser(message, "point it at Firefox, or unset it"));
    }
    let found = PROGRAMS.iter().find_map(|name| which::which(name).ok());
    found.ok_or_else(|| {
        no_browser("Firefox is not installed".to_owned(), "install it, or set YAM_BIDI_BROWSER to its path")
    })
}

/// `version` starts with the major number, as in `153.9.0`.
pub(super) fn ensure_new_enough(version: &str) -> Result<(), Problem> {
    match version.split('.').next().unwrap_or_default().parse::<u32>() {
        Ok(major) if major < OLDEST_VERSION => Err(no_browser(
            format!("Firefox {version} is too old: Yam needs {OLDEST_VERSION} or later"),
            "update Firefox, or set YAM_BIDI_BROWSER to a newer one",
        )),
        _ => Ok(()),
    }
}

/// A Firefox that Yam started. Dropping it ends every process of it and removes its profile.
pub(super) struct Process {
    child: Child,
    watchdog: Option<Watchdog>,
    binary: PathBuf,
    profile: Profile,
}

impl Process {
    pub(super) fn start(headless: bool) -> Result<Self, Problem> {
        ensure_display(headless)?;
        let binary = find_firefox()?;
        Self::spawn(&binary, headless).map_err(|error| {
            no_browser(format!("cannot start {}: {error}", binary.display()), "set YAM_BIDI_BROWSER to one that works")
        })
    }

    fn spawn(binary: &Path, headless: bool) -> io::Result<Self> {
        let profile = Profile::create()?;
        let data = profile.path().join("data");
        fs::create_dir(&data)?;
        let lines = preferences(headless).into_iter().map(|(name, value)| format!("user_pref(\"{name}\", {value});\n"));
        fs::write(data.join("user.js"), lines.collect::<String>())?;
        let mut command = profile.command(binary)?;
        command
            .args(headless.then_some("--headless"))
            .args(["--no-remote", "--remote-debugging-port", "0", "--profile"])
            .args([data.as_os_str(), "about:blank".as_ref()])
            // Firefox keeps some files in the home folder, whatever its profile.
            .env("HOME", profile.path())
            .env("MOZ_CRASHREPORTER_DISABLE", "1")
            // Without this, a released Firefox ignores the preference that turns its remote settings off.
            .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
        let watchdog = Watchdog::start()?;
        Ok(Self { child: watchdog.spawn(&mut command)?, watchdog: Some(watchdog), binary: binary.to_owned(), profile })
    }

    /// Waits until Firefox has written down its port. Gives `None` if it ends first.
    pub(super) async fn socket(&mut self) -> Option<Url> {
        while self.child.try_wait().ok()?.is_none() {
            let written = fs::read(self.profile.path().join("data/WebDriverBiDiServer.json")).unwrap_or_default();
            if let Ok(server) = serde_json::from_slice::<Value>(&written) {
                return format!("ws://{}:{}/session", server["ws_host"].as_str()?, server["ws_port"]).parse().ok();
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        None
    }

    /// Why Firefox did not answer: its age, or the last thing that it wrote.
    pub(super) async fn failure(&self) -> Problem {
        let log = self.profile.log();
        if let Err(too_old) = ensure_new_enough(&self.version().await.unwrap_or_default()) {
            return too_old;
        }
        let last = shortened(log.lines().next_back().unwrap_or("it said nothing"), 300);
        no_browser(
            format!("{} did not start: {last}", self.binary.display()),
            "check that it starts by itself, or set YAM_BIDI_BROWSER to another Firefox",
        )
    }

    async fn version(&self) -> Option<String> {
        let mut command = self.profile.command(&self.binary).ok()?;
        let child = self.watchdog.as_ref()?.spawn(command.arg("--version").stdout(Stdio::piped())).ok()?;
        let asking = tokio::task::spawn_blocking(move || child.wait_with_output());
        let printed = tokio::time::timeout(Duration::from_secs(3), asking).await.ok()?.ok()?.ok()?.stdout;
        Some(String::from_utf8_lossy(&printed).split_whitespace().next_back()?.to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.watchdog.take();
        let _ = self.child.wait();
    }
}

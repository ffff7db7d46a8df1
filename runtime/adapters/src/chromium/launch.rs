//! Starts a browser on a pipe: no port, a scrubbed environment and a profile of its own.
//!
//! The browser exits when the pipe closes, which is what ends it even if Yam is killed outright.

use std::path::{Path, PathBuf};
use std::process::Child;
use std::{fs, io};

use yam_formats::{Exit, Problem};
use yam_os::Stop;
use yam_os::process;
use yam_os::socket::BlockingSocket;

use crate::connect::profile::Profile;

const FLAGS: [&str; 25] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-component-update",
    "--disable-back-forward-cache",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // A flow must not depend on the language of the machine.
    "--lang=en-US",
    "--accept-lang=en-US,en",
    "--password-store=basic",
    "--use-mock-keychain",
    // Otherwise input is dropped until a new page has painted.
    "--allow-pre-commit-input",
    "--enable-features=WebMCP",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,Translate,MediaRouter,\
        OptimizationHints,AutofillServerCommunication,PaintHolding,HttpsUpgrades,RenderDocument",
];

pub(crate) fn flags(headless: bool) -> impl Iterator<Item = &'static str> {
    let unseen = ["--headless", "--mute-audio", "--hide-scrollbars", POINTER_OF_A_DESKTOP];
    FLAGS.into_iter().chain(unseen.into_iter().filter(move |_| headless))
}

/// The profile's preferences. The headless shell downloads a PDF, so the full browser is told to do the same.
pub(crate) fn preferences() -> serde_json::Value {
    serde_json::json!({"plugins": {"always_open_pdf_externally": true}})
}

/// A browser that Yam started. Dropping it ends every process of it and removes its profile.
pub(crate) struct Process {
    child: Child,
    binary: PathBuf,
    profile: Profile,
}

impl Process {
    pub(crate) fn start(binary: &Path, headless: bool) -> Result<(Self, BlockingSocket), Problem> {
        Self::spawn(binary, headless).map_err(|error| {
            let message = format!("cannot start {}: {error}", binary.display());
            Problem::new(Exit::FAILED, "no-browser", message, "set YAM_BROWSER to a browser that works")
        })
    }

    fn spawn(binary: &Path, headless: bool) -> io::Result<(Self, BlockingSocket)> {
        let profile = Profile::create()?;
        fs::create_dir_all(profile.path().join("data/Default"))?;
        fs::write(profile.path().join("data/Default/Preferences"), preferences().to_string())?;
        let mut command = profile.command(binary)?;
        command
            .args(["--remote-debugging-pipe", "--no-startup-window"])
            .args(flags(headless))
            // Chromium refuses to sandbox itself as root.
            .args(process::is_superuser().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().join("data").display()))
            // On Linux, the full browser takes its language from here and not from `--lang`.
            .env("LANGUAGE", "en_US");
        process::lead_own_group(&mut command);
        let (child, ours) = process::spawn_with_debugging_pipe(command)?;
        Ok((Self { child, binary: binary.to_owned(), profile }, ours))
    }

    /// Why the browser did not answer, from the last thing that it wrote.
    pub(crate) fn failure(&self) -> Problem {
        let log = self.profile.log();
        let last =
            log.lines().find(|line| line.contains("FATAL")).or(log.lines().next_back()).unwrap_or("it said nothing");
        let next = if log.contains("sandbox") {
            super::installed::how_to_get_a_sandbox()
        } else {
            "check that it starts by itself, or set YAM_BROWSER to another browser"
        };
        let message = format!("{} did not start: {}", self.binary.display(), yam_formats::shortened(last, 300));
        Problem::new(Exit::FAILED, "no-browser", message, next)
    }
}

/// The flag that declares a mouse. Without it, a headless browser tells style sheets that nothing can hover.
const POINTER_OF_A_DESKTOP: &str =
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

impl Drop for Process {
    fn drop(&mut self) {
        // The launcher may be a script that does not `exec`, so the whole group goes.
        process::stop_group(self.child.id(), Stop::Force);
        let _ = self.child.wait();
    }
}

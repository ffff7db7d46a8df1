//! Finds a browser and starts it on a pipe: no port, a scrubbed environment and a profile of its own.
//!
//! The browser exits when the pipe closes, which is what ends it even if Yam is killed outright.

use std::path::{Path, PathBuf};
use std::process::Child;
use std::{fs, io};

use yam_formats::{Exit, Problem};
use yam_os::process;
use yam_os::process::Stop;
use yam_os::socket::BlockingSocket;

use crate::connect::profile::{Profile, ensure_display};

/// With `--remote-debugging-pipe`, Chromium reads commands from the first and writes to the second.
const PIPE_DESCRIPTORS: [i32; 2] = [3, 4];
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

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

/// `YAM_BROWSER`, or else the first browser that is installed. The headless shell starts fastest.
pub(crate) fn find_browser(headless: bool) -> Result<PathBuf, Problem> {
    let missing = |message: String, next: &str| Problem::new(Exit::FAILED, "no-browser", message, next);
    if let Some(named) =
        std::env::var_os("YAM_BROWSER").filter(|named| !named.is_empty() && !crate::firefox::is_firefox(named))
    {
        let message = format!("YAM_BROWSER names {}, which is not a program", named.display());
        return which::which(named)
            .map_err(|_| missing(message, "point YAM_BROWSER at Chromium, Chrome or Edge, or unset it"));
    }
    let shells: &[&str] = if headless { &HEADLESS_SHELLS } else { &[] };
    let names = shells.iter().chain(&FULL_BROWSERS);
    names.into_iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        let install = if cfg!(target_os = "macos") {
            "run `brew install --cask google-chrome`, or set YAM_BROWSER to a browser's path"
        } else {
            "run `sudo apt-get install chromium-headless-shell chromium`, or set YAM_BROWSER to a browser's path"
        };
        missing(
            format!("no Chromium, Chrome or Edge {}is installed", if headless { "" } else { "with a window " }),
            install,
        )
    })
}

/// A browser that Yam started. Dropping it ends every process of it and removes its profile.
pub(crate) struct Process {
    child: Child,
    binary: PathBuf,
    profile: Profile,
}

impl Process {
    pub(crate) fn start(headless: bool) -> Result<(Self, BlockingSocket), Problem> {
        ensure_display(headless)?;
        let binary = find_browser(headless)?;
        Self::spawn(&binary, headless).map_err(|error| {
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
        let ours = process::pass_socket(&mut command, &PIPE_DESCRIPTORS)?;
        Ok((Self { child: command.spawn()?, binary: binary.to_owned(), profile }, ours))
    }

    /// Why the browser did not answer, from the last thing that it wrote.
    pub(crate) fn failure(&self) -> Problem {
        let log = self.profile.log();
        let last =
            log.lines().find(|line| line.contains("FATAL")).or(log.lines().next_back()).unwrap_or("it said nothing");
        let next = if log.contains("sandbox") {
            "install Chromium's sandbox (`sudo apt-get install chromium-sandbox`), or allow user namespaces"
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

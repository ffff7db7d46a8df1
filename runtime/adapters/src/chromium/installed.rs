//! Which browsers this machine has, and how to get one.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use yam_formats::{Exit, Problem};

const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 12] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

/// `YAM_BROWSER`, or else every browser that is installed, best first. The headless shell starts fastest.
pub(super) fn browsers(headless: bool) -> Result<Vec<PathBuf>, Problem> {
    let missing = |message: String, next: &str| Problem::new(Exit::FAILED, "no-browser", message, next);
    let named = std::env::var_os("YAM_BROWSER").filter(|named| !named.is_empty() && !crate::firefox::is_firefox(named));
    if let Some(named) = named {
        let message = format!("YAM_BROWSER names {}, which is not a program", named.display());
        let next = "point YAM_BROWSER at Chromium, Chrome, Edge or Firefox, or unset it";
        return Ok(vec![which::which(named).map_err(|_| missing(message, next))?]);
    }
    let shells: &[&str] = if headless { &HEADLESS_SHELLS } else { &[] };
    let mut found: Vec<PathBuf> =
        shells.iter().chain(&FULL_BROWSERS).filter_map(|name| which::which(name).ok()).collect();
    found.extend(of_playwright(if headless {
        &["chrome-headless-shell", "headless_shell", "chrome"]
    } else {
        &["chrome"]
    }));
    if found.is_empty() {
        let message =
            format!("no Chromium, Chrome or Edge {}is installed", if headless { "" } else { "with a window " });
        return Err(missing(
            message,
            &format!("{}, or set YAM_BROWSER to a browser's path", how_to_install(&system())),
        ));
    }
    Ok(found)
}

/// The programs of these names that `playwright install` has downloaded, newest first.
fn of_playwright(names: &[&str]) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let usual = [".cache", "Library/Caches", "AppData/Local"].map(|cache| home.join(cache).join("ms-playwright"));
    let inside = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let caches = std::env::var_os("PLAYWRIGHT_BROWSERS_PATH").map(PathBuf::from).into_iter().chain(usual);
    let mut folders: Vec<PathBuf> = caches.flat_map(inside).flat_map(inside).collect();
    folders.sort_by_key(|folder| Reverse(revision_of(folder)));
    let program_in = |folder: &Path, name: &str| which::which(folder.join(name)).ok();
    names.iter().filter_map(|name| folders.iter().find_map(|folder| program_in(folder, name))).collect()
}

/// 1200 for `chromium-1200/chrome-linux`.
fn revision_of(folder: &Path) -> Option<u32> {
    folder.parent()?.to_str()?.rsplit('-').next()?.parse().ok()
}

/// The system's name, or the names of a Linux distribution and of those that it is like.
fn system() -> String {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let names = release.lines().filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")));
    names.chain([std::env::consts::OS]).collect::<Vec<_>>().join(" ")
}

fn how_to_install(system: &str) -> &'static str {
    // Ubuntu comes before Debian, which it is like. Its own Chromium is a snap, which cannot read files outside a home.
    const ADVICE: [(&str, &str); 7] = [
        ("ubuntu", "install Google Chrome, or run `npx playwright install --with-deps chromium`"),
        ("debian", "run `sudo apt-get install chromium-headless-shell chromium`"),
        ("fedora", "run `sudo dnf install chromium`"),
        ("arch", "run `sudo pacman -S chromium`"),
        ("alpine", "run `sudo apk add chromium`"),
        ("macos", "run `brew install --cask google-chrome`"),
        ("windows", "run `winget install Google.Chrome`"),
    ];
    ADVICE.iter().find(|(name, _)| system.contains(name)).map_or("install Chromium or Chrome", |(_, advice)| advice)
}

pub(super) fn how_to_get_a_sandbox() -> &'static str {
    match system() {
        system if system.contains("ubuntu") => "install Google Chrome, whose sandbox Ubuntu allows",
        system if system.contains("debian") => "run `sudo apt-get install chromium-sandbox`, or allow user namespaces",
        _ => "allow user namespaces, which Chromium's sandbox needs, or install Google Chrome",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_fits_the_distribution() {
        assert!(!how_to_install("linuxmint \"ubuntu debian\" linux").contains("apt-get"));
        assert!(how_to_install("debian linux").contains("apt-get"));
        assert!(how_to_install("rocky \"rhel centos fedora\" linux").contains("dnf"));
    }
}

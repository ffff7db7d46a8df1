//! The preferences of a Firefox that Yam starts. Firefox adds many of its own when it is driven remotely.

use serde_json::{Map, Value};

const OFF: &[&str] = &[
    // Firefox would send a key or a click again, to the next page, if its page left before it was acknowledged.
    "remote.retry-on-abort",
    // A page that comes back from this cache would come without Yam's scripts.
    "fission.bfcacheInParent",
    // Each of these asks a server of Mozilla's or of a partner's.
    "app.normandy.enabled",
    "app.update.enabled",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.topsites.contile.enabled",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.blocklist.enabled",
    "extensions.systemAddon.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "toolkit.telemetry.enabled",
    "toolkit.telemetry.unified",
    // Each of these puts something of Firefox's own over the page, or changes where it goes.
    "browser.aboutwelcome.enabled",
    "browser.download.alwaysOpenPanel",
    "browser.formfill.enable",
    "dom.security.https_first",
    "general.smoothScroll",
    // Each of these is work that no flow needs.
    "browser.cache.disk.enable",
    "browser.chrome.site_icons",
    "browser.newtab.preload",
    "dom.ipc.processPrelaunch.enabled",
    "places.history.enabled",
];

const ON: &[&str] = &[
    "remote.bidi.dismiss_file_pickers.enabled",
    "dom.confirm_repost.testing.always_accept",
    // A tab behind its popup would otherwise draw one frame a second.
    "layout.testing.top-level-always-active",
    "network.proxy.allow_hijacking_localhost",
    // A PDF is downloaded, as it is in Chromium.
    "pdfjs.disabled",
];

/// The bits for a pointer that is fine and can hover. A headless Firefox would tell style sheets that it has none.
const MOUSE: u32 = 6;

const NUMBERS: &[(&str, u32)] = &[
    ("browser.sessionhistory.max_total_viewers", 0),
    ("ui.allPointerCapabilities", MOUSE),
    ("ui.primaryPointerCapabilities", MOUSE),
    // Light, whatever the desktop's theme.
    ("ui.systemUsesDarkTheme", 0),
    // One process for all pages, which lasts from flow to flow. Starting one takes longer than a short flow.
    ("fission.webContentIsolationStrategy", 0),
    ("dom.ipc.processCount", 1),
    ("dom.ipc.keepProcessesAlive.web", 1),
];

const TEXTS: &[(&str, &str)] =
    &[("intl.accept_languages", "en-US, en"), ("services.settings.server", "data:,#remote-settings-dummy/v1")];

pub(super) fn preferences(headless: bool) -> Map<String, Value> {
    // A page that reads the clipboard would wait for a person's leave. A headless Firefox has a clipboard of its own.
    let clipboard = ("dom.events.testing.asyncClipboard", Value::from(headless));
    let switches = OFF.iter().map(|name| (*name, false.into())).chain(ON.iter().map(|name| (*name, true.into())));
    let numbers = NUMBERS.iter().map(|(name, number)| (*name, Value::from(*number)));
    let texts = TEXTS.iter().map(|(name, text)| (*name, Value::from(*text)));
    switches.chain(numbers).chain(texts).chain([clipboard]).map(|(name, value)| (name.to_owned(), value)).collect()
}

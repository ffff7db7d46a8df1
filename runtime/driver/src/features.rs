//! What one browser can do and another cannot.

use yam_formats::emulation::{Emulation, Permission};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Phones,
    /// The permissions beyond those that every browser has.
    RarePermissions,
    HtmlDrags,
    FileDrops,
    SiteTools,
    /// Yam's hooks run in a page's workers, where they follow timers and move the clock.
    WorkerHooks,
    /// The requests of shared workers and service workers can be seen and answered.
    BackgroundRequests,
}

/// A feature that a browser lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lack {
    pub feature: Feature,
    /// What users can do about it, as an order.
    pub next: &'static str,
}

impl Feature {
    /// The feature's name for agents.
    pub fn key(self) -> &'static str {
        match self {
            Self::Phones => "phones",
            Self::RarePermissions => "rarePermissions",
            Self::HtmlDrags => "htmlDrag",
            Self::FileDrops => "fileDrop",
            Self::SiteTools => "webmcp",
            Self::WorkerHooks => "workerClock",
            Self::BackgroundRequests => "workerRequests",
        }
    }

    pub fn short_name(self) -> &'static str {
        match self {
            Self::Phones => "phones",
            Self::RarePermissions => "some permissions",
            Self::HtmlDrags => "HTML5 drags",
            Self::FileDrops => "file drops",
            Self::SiteTools => "WebMCP tools",
            Self::WorkerHooks => "a worker's clock",
            Self::BackgroundRequests => "mocks beside a service or shared worker",
        }
    }

    /// Follows "Firefox cannot".
    pub fn ability(self) -> &'static str {
        match self {
            Self::Phones => "emulate a phone or a tablet",
            Self::RarePermissions => {
                "set permissions other than geolocation, notifications, midi, persistent-storage and screen-wake-lock"
            }
            Self::HtmlDrags => "finish an HTML5 drag and drop",
            Self::FileDrops => "drop a file on a page",
            Self::SiteTools => "call a page's WebMCP tools",
            Self::WorkerHooks => "move the clock of a page that has a worker",
            Self::BackgroundRequests => {
                "mock, count or cut off the requests of a page that has a service worker or a shared worker"
            }
        }
    }

    pub fn needed_for(emulation: &Emulation) -> Vec<Self> {
        use Permission::{Geolocation, Midi, Notifications, PersistentStorage, ScreenWakeLock};
        let is_rare = |permission: &Permission| {
            !matches!(permission, Geolocation | Notifications | Midi | PersistentStorage | ScreenWakeLock)
        };
        let needs =
            [(Self::Phones, emulation.has_touch()), (Self::RarePermissions, emulation.permissions.keys().any(is_rare))];
        needs.into_iter().filter(|(_, is_needed)| *is_needed).map(|(feature, _)| feature).collect()
    }
}

//! All that browsers share: aiming, typing, waiting, and the check on delivery. A browser supplies a [`Protocol`] and
//! reports [`BrowserEvent`]s, and [`WebSession`] does the rest.
//!
//! [`Protocol`]: protocol::Protocol
//! [`BrowserEvent`]: events::BrowserEvent
//! [`WebSession`]: session::WebSession

pub(crate) mod events;
pub(crate) mod keys;
pub(crate) mod protocol;
pub(crate) mod scripts;
pub(crate) mod session;
pub(crate) mod world;

mod acting;
mod calls;
mod evaluate;
mod frames;
mod input;
mod navigation;
mod observe;
mod surface;
mod tabs;

use yam_driver::Capabilities;

pub(crate) const CAPABILITIES: Capabilities = Capabilities {
    kind: "web",
    has_screen: true,
    is_browser: true,
    runs_a_program: false,
    can_be_restored: true,
    only_actions: None,
};

//! All that browsers share: aiming, typing, waiting, and the check on delivery. A browser supplies a [`Protocol`] and
//! reports [`BrowserEvent`]s, and [`WebSession`] does the rest.
//!
//! [`Protocol`]: protocol::Protocol
//! [`BrowserEvent`]: events::BrowserEvent
//! [`WebSession`]: session::WebSession

pub(crate) mod console;
pub(crate) mod events;
pub(crate) mod footprint;
pub(crate) mod keys;
pub(crate) mod protocol;
pub(crate) mod scripts;
pub(crate) mod session;
pub(crate) mod world;

mod acting;
mod calls;
mod clock;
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
    browser: None,
    lacks: &[],
};

#[cfg(test)]
mod tests {
    use yam_driver::State::*;

    #[test]
    fn the_page_script_has_the_same_state_bits() {
        #[rustfmt::skip]
        let states = [
            Shown, Block, Clickable, Behind, Editable, Disabled, Checked, Unchecked, Selected, Expanded, Collapsed,
            Focused, Required, Readonly, Recased, Multiple, Spaced, Invalid, Hidden, TextHidden, Boxed, Floating, Bold,
            NotModal, TakesFiles, Listens,
        ];
        let expected = states.map(|state| format!("{state:?} = 1 << {};", state as u32).to_uppercase());
        let lines = include_str!("page/bits.js").lines().filter_map(|line| line.strip_prefix("export const "));
        assert_eq!(lines.map(|line| line.replace('_', "")).collect::<Vec<_>>(), expected);
    }
}

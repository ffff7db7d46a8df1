//! What a step learns as it goes, for its later attempts and for its result.

use std::collections::BTreeMap;

use serde_json::Value;
use yam_driver::Ref;
use yam_formats::config::request::Method;
use yam_formats::run::Matched;
use yam_formats::run::trace::View;

use crate::bindings::entries::Recorded;

#[derive(Default)]
pub(crate) struct Memo {
    pub element: Option<String>,
    pub matched: Option<Matched>,
    pub handle: Option<Ref>,
    pub notes: Vec<String>,
    pub captured: BTreeMap<String, Value>,
    /// Entries made for this step, which are kept only if it gets through them.
    pub pending: Vec<Recorded>,
    /// The elements that a recording has announced for this step.
    pub announced: Vec<Ref>,
    /// For an entry that was inferred while the page was still busy: how many attempts have gone through it.
    pub uses_of_hasty_entry: Option<u32>,
    pub screenshot: Option<String>,
    /// For a trace: the page just before the step's input.
    pub view_before: Option<View>,
    /// The audit has been told that the action is about to be sent.
    pub is_announced: bool,
    /// The step refills a field of a resumed page. That sends nothing, and any later resume does it again.
    pub is_refill: bool,
    /// Some part of the action has reached the application.
    pub is_delivered: bool,
    /// The step was only waiting when the run was stopped.
    pub was_stopped: bool,
    pub is_healed: bool,
    /// The step has waited once for the view that a link or a new address leads to.
    pub has_awaited_view: bool,
    /// At the step's last look, the action before it was still under way.
    pub is_awaiting_last_action: bool,
    /// The step has been held back while the page's scripts were loading.
    pub has_awaited_scripts: bool,
    /// The element has entries, but none for the page that is showing.
    pub is_on_another_page: bool,
    /// The guard has been judged already, before the step's lead-in.
    pub has_passed_guard: bool,
    pub upcoming: Upcoming,
    /// The named request that the step sends.
    pub request: Option<(Method, String)>,
}

impl Memo {
    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// What the steps after this one are going to check.
#[derive(Clone, Copy, Default)]
pub(crate) struct Upcoming {
    /// This step or the next checks the page's status, so an error page is no surprise.
    pub checks_status: bool,
    /// The next step checks what this step's field holds, so the field may cut the text short.
    pub checks_value: bool,
    /// A check before the next action says that some text should not be there.
    pub denies_text: bool,
    /// A check before the next action is about "the downloaded file".
    pub checks_download: bool,
}

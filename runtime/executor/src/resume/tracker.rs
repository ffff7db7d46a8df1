//! Keeps track of what the page holds that opening its address again would not bring back.
//!
//! A click may change nothing but a variable of the page's script. No request, new address or look at the page proves
//! otherwise, so only a load wipes the slate.

use std::collections::HashSet;

use yam_driver::{Act, PageState};
use yam_formats::plan::step::{Action, Step};
use yam_formats::run::checkpoint::{Fields, Fill, SavedSession, Scope, Unsaved};
use yam_formats::run::overrides::Overrides;

/// The session as of the flow's last checkpoint.
#[derive(Default)]
pub(super) struct Tracker {
    pub(super) session: SavedSession,
    page_state: PageState,
    /// The documents that the session has been in. Coming back to one, as from a second tab, is no load.
    documents_seen: HashSet<String>,
    /// What the latest action since the last checkpoint has touched.
    touched: Touched,
    has_new_overrides: bool,
}

#[derive(Default)]
enum Touched {
    #[default]
    Nothing,
    Document(String),
    /// The action leads to a page with a past of its own: one from the history, or another tab.
    WhereverItLeads,
}

/// The page at the end of a step.
pub(super) struct PageNow {
    pub url: String,
    pub page_state: PageState,
    pub fields: Fields,
}

/// The step that has just been performed.
#[derive(Clone, Copy)]
pub(super) struct PerformedStep<'a> {
    /// The step's place in the running story, from 0.
    pub index: usize,
    pub step: &'a Step,
    pub scope: &'a Scope,
}

/// Whether a resumed run may do the action again, to bring a new page to where the old one was.
pub(super) fn can_be_redone(action: Action) -> bool {
    use Action::*;
    action.fills_a_field() || matches!(action, Hover | ScrollIntoView | ScrollToTop | ScrollToBottom)
}

impl Tracker {
    pub(super) fn note_action(&mut self, act: &Act, document: String) {
        match act {
            Act::Resize(width, height) => self.session.window = Some((*width, *height)),
            Act::Back | Act::Forward | Act::SwitchWindow(_) | Act::CloseWindow => {
                self.touched = Touched::WhereverItLeads
            }
            _ => self.touched = Touched::Document(document),
        }
    }

    /// A page that was loaded under other mocks or settings would not come back the same under these.
    pub(super) fn note_overrides(&mut self, overrides: Overrides) {
        self.has_new_overrides = !overrides.have_the_effect_of(&self.session.overrides) && !self.session.is_blank();
        let viewport = |overrides: &Overrides| overrides.emulation.as_ref()?.viewport;
        if viewport(&overrides) != viewport(&self.session.overrides) {
            self.session.window = None;
        }
        self.session.overrides = overrides;
    }

    /// Goes on from a page that has been opened and filled in again.
    pub(super) fn start_from(&mut self, unsaved: Unsaved, page_state: PageState) {
        self.documents_seen.insert(page_state.document.clone());
        self.session.unsaved = unsaved;
        self.page_state = page_state;
        self.touched = Touched::Nothing;
    }

    pub(super) fn advance(&mut self, step_id: &str, performed: Option<PerformedStep>, page: PageNow) {
        let PageNow { url, page_state, fields } = page;
        let unsaved = &mut self.session.unsaved;
        let is_other_document = page_state.document != self.page_state.document;
        let has_loaded = self.documents_seen.insert(page_state.document.clone());
        if has_loaded {
            *unsaved = Unsaved::default();
        }

        let is_touched = match std::mem::take(&mut self.touched) {
            Touched::Nothing => false,
            Touched::Document(document) => document == page_state.document,
            Touched::WhereverItLeads => true,
        };
        let mut is_lost = page_state.was_posted || page_state.is_midway || (is_other_document && !has_loaded);
        is_lost |= self.has_new_overrides && !has_loaded;
        if is_touched {
            match performed {
                Some(PerformedStep { index, step, scope }) if can_be_redone(step.action()) => {
                    let mut changed = fields.clone();
                    changed.retain(|name, value| unsaved.fields.get(name) != Some(value));
                    unsaved.fills.push(Fill { step: index, scope: scope.clone(), changed });
                }
                _ => is_lost = true,
            }
        }
        // A field may have saved itself, and filling it in again would send that a second time.
        is_lost |= !unsaved.fills.is_empty() && page_state.writes != self.page_state.writes;
        if is_lost {
            unsaved.obstacle.get_or_insert_with(|| step_id.to_owned());
        }
        if unsaved.obstacle.is_some() {
            unsaved.fills.clear();
        }

        unsaved.fields = fields;
        unsaved.is_midway = page_state.is_midway;
        self.session.url = Some(url);
        self.page_state = page_state;
    }
}

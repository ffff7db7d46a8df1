//! What has happened since the caller was last told: a new page or what changed on it, tabs, dialogs and errors.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};
use yam_driver::{DialogSeen, FailureEvidence};
use yam_formats::trajectory::Line;
use yam_formats::{counted, shortened};

use super::Live;
use super::recorder::answered;
use crate::view::{Baseline, Budget, MOST_ITEMS_READ, Narrowing, View};

/// How long an answer waits for what an action has set off.
pub(super) const TIME_TO_SETTLE: Duration = Duration::from_secs(2);
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Untold {
    console_errors: Vec<String>,
    failed_requests: Vec<String>,
    downloads: Vec<String>,
    dialog: Option<DialogSeen>,
    /// A step has loaded a page, though maybe at the same address.
    pub has_loaded: bool,
    /// The address and the number of tabs that the caller knows of.
    told_url: Option<String>,
    told_tabs: usize,
}

impl Untold {
    fn add(&mut self, evidence: FailureEvidence) {
        let lists = [&mut self.console_errors, &mut self.failed_requests, &mut self.downloads];
        for (list, news) in
            lists.into_iter().zip([evidence.console_errors, evidence.failed_requests, evidence.downloads])
        {
            for line in news {
                list.retain(|other| *other != line);
                list.push(line);
            }
            list.drain(..list.len().saturating_sub(MOST_NAMED));
        }
    }
}

impl Live {
    /// Collects what has happened since the last step, to be told with the next answer. Gives the page's address.
    pub(super) fn hear(&mut self) -> Option<String> {
        let dialogs = self.take_dialogs();
        self.recorder.note_late_dialogs(&dialogs, self.session.secrets());
        let evidence = self.session.surface().ok()?.take_evidence();
        let url = evidence.url.clone();
        self.untold.add(evidence);
        url
    }

    fn take_dialogs(&mut self) -> Vec<DialogSeen> {
        let dialogs = self.session.take_dialogs();
        if let Some(last) = dialogs.last() {
            self.last_dialog = Some(last.clone());
            self.untold.dialog = Some(last.clone());
        }
        dialogs
    }

    /// A dialog that opens while a step only waits is late too, since the action before has opened it.
    pub(super) fn take_dialogs_into(&mut self, line: &mut Line, has_acted: bool) {
        line.dialogs = self.take_dialogs().iter().map(|seen| answered(seen, !has_acted)).collect();
    }

    /// The news, apart from what is on the page.
    pub(super) fn news(&mut self) -> Map<String, Value> {
        let url = self.hear();
        let tabs = self.session.surface().map(|surface| surface.tab_addresses()).unwrap_or_default();
        let untold = std::mem::replace(
            &mut self.untold,
            Untold { told_url: url.clone(), told_tabs: tabs.len(), ..Untold::default() },
        );
        let has_moved = untold.has_loaded || untold.told_url != url;
        self.generation += u64::from(has_moved);
        let secrets = self.session.secrets();
        let lines = |lines: &[String]| lines.iter().map(|line| shortened(&secrets.text(line), 500)).collect::<Vec<_>>();
        let dialog = untold.dialog.as_ref().map(|seen| {
            let message = shortened(&secrets.text(&seen.message), 1000);
            json!({"type": seen.kind, "message": message, "accepted": seen.accepted, "unanswered": seen.was_unanswered()})
        });
        let advice = "it was dismissed; to accept it, do the action `dialog` first, and then this one again";
        let news = [
            ("navigated", json!(has_moved.then_some(true))),
            ("url", json!(if has_moved { url.map(|url| secrets.text(&url)) } else { None })),
            ("newTabs", json!(lines(tabs.get(untold.told_tabs.max(1)..).unwrap_or_default()))),
            ("downloads", json!(lines(&untold.downloads))),
            ("consoleErrors", json!(lines(&untold.console_errors))),
            ("failedRequests", json!(lines(&untold.failed_requests))),
            ("dialog", json!(dialog)),
            ("next", json!(untold.dialog.filter(DialogSeen::was_unanswered).map(|_| advice))),
        ];
        news.into_iter()
            .filter(|(_, value)| !value.is_null() && *value != json!([]))
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }

    /// Waits for what the last action has set off, and tells what has come of it.
    pub(super) async fn effects(&mut self, with_page: bool) -> Map<String, Value> {
        if !self.can.has_screen {
            return Map::new();
        }
        let still_open = self.session.await_quiet(TIME_TO_SETTLE).await;
        let view = if with_page { self.view(Some(MOST_ITEMS_READ)).await.ok() } else { None };
        let mut effects = self.news();
        if !still_open.is_empty() {
            effects.insert("waitingFor".to_owned(), still_open.into());
        }
        if let Some(view) = view {
            effects.extend(
                self.page_or_changes(&view)
                    .into_iter()
                    .filter(|(_, text)| !text.is_empty())
                    .map(|(key, text)| (key.to_owned(), text.into())),
            );
            self.remember(view);
        }
        effects
    }

    fn page_or_changes(&mut self, view: &Arc<View>) -> Vec<(&'static str, String)> {
        let secrets = self.session.secrets();
        let (all, left_out) = view.rows(None, Narrowing::Usual, false, secrets);
        if let Some(before) = self.views.front().filter(|before| before.is_of_the_same_document(view)) {
            let (new, _) = view.rows(None, Narrowing::NewSince(&Baseline::of(before)), false, secrets);
            // The whole page is easier to read than a list of changes to most of it.
            if new.len() * 4 <= all.len() * 3 || all.len() <= MOST_NAMED {
                let gone = before.rows_gone_in(view, secrets);
                let mut named: Vec<String> = gone.iter().take(MOST_NAMED).map(|row| row.mention()).collect();
                named.extend((gone.len() > MOST_NAMED).then(|| counted(gone.len() - MOST_NAMED, "other")));
                return vec![("changes", self.refs.write(&new, 0, Budget::USUAL).text), ("gone", named.join(", "))];
            }
        }
        vec![("page", self.refs.write(&all, left_out, Budget::USUAL).text)]
    }
}

//! The requests that a flow's steps are going to ask about. No others are kept, and these only up to a limit.

use std::collections::VecDeque;

use url::Position;
use yam_driver::{History, PageRequest, PageResponse};
use yam_formats::address_pattern::AddressPattern;
use yam_formats::plan::step::{Requests, Step, StepKind};
use yam_formats::{Time, shortened};

use super::{LARGEST_BODY, RequestFilter};

const MOST_REQUESTS: usize = 10_000;
/// How many of the page's latest calls a failure names.
const CALLS_NAMED: usize = 8;

/// Some requests that a step will ask about. Its values are not known yet, so any text may stand in their place.
#[derive(Clone)]
pub(crate) struct Watch {
    filter: RequestFilter,
    wants_body: bool,
    /// A request that went unseen could make the step pass.
    must_miss_none: bool,
}

impl Watch {
    pub(crate) fn everything() -> Option<Self> {
        Some(Self {
            filter: RequestFilter { method: None, pattern: AddressPattern::parse("*").ok()? },
            wants_body: true,
            must_miss_none: true,
        })
    }

    pub(crate) fn all_of(step: &Step) -> impl Iterator<Item = Self> {
        let wants_body = matches!(&step.kind, StepKind::WaitForResponse(wait) if wait.capture.is_some());
        let must_miss_none = !step.only_awaits_a_request();
        step.watched_requests().filter_map(move |Requests { method, pattern }| {
            let shape: String = pattern.parts().iter().map(|part| part.as_literal().unwrap_or("*")).collect();
            let place = shape.split('?').next().unwrap_or_default();
            // A value at the start may bring a query of its own, or be the whole pattern.
            let is_known = pattern.parts().first().is_some_and(|first| first.as_literal().is_some());
            let pattern = AddressPattern::parse(if is_known { place } else { "*" }).ok()?;
            Some(Self { filter: RequestFilter { method: *method, pattern }, wants_body, must_miss_none })
        })
    }
}

#[derive(Clone)]
pub(crate) struct Exchange {
    pub request: PageRequest,
    /// `None` until it has been answered, and for one that failed.
    pub response: Option<PageResponse>,
    /// How many actions had begun when it was sent, and when it ended.
    sent_after: u64,
    ended_after: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Log {
    watches: Vec<Watch>,
    /// Oldest first.
    exchanges: VecDeque<Exchange>,
    bytes: usize,
    /// Some have been dropped to keep within the limits.
    has_overflowed: bool,
    actions: u64,
    last_action_at: Option<Time>,
    latest_calls: VecDeque<String>,
}

impl Exchange {
    fn bytes(&self) -> usize {
        let answer = self.response.as_ref().and_then(|response| response.body.as_ref());
        self.request.body.iter().chain(answer).map(Vec::len).sum()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ended_after.is_some()
    }
}

impl Log {
    pub(super) fn new(watches: Vec<Watch>) -> Self {
        Self { watches, ..Self::default() }
    }

    pub(super) fn must_miss_none(&self) -> bool {
        self.watches.iter().any(|watch| watch.must_miss_none)
    }

    pub(crate) fn is_watching(&self) -> bool {
        !self.watches.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::new(std::mem::take(&mut self.watches));
    }

    pub(crate) fn note_action(&mut self) {
        self.actions += 1;
        self.last_action_at = Some(Time::now());
    }

    /// Starts to watch, as if it had done so for as long as the history goes back.
    pub(crate) fn recall(&mut self, watches: Vec<Watch>, history: &History) {
        self.watches = watches;
        self.has_overflowed = history.has_forgotten_requests();
        let whole = |body: Option<String>| {
            body.filter(|body| body.chars().count() < History::LONGEST_BODY).map(String::into_bytes)
        };
        for logged in history.requests() {
            let Ok(url) = logged.url.parse() else { continue };
            let actions_by = |at: Time| self.actions - u64::from(self.last_action_at.is_some_and(|last| at < last));
            let headers = logged.content_type.map(|kind| ("content-type".to_owned(), kind)).into_iter().collect();
            let body = whole(Some(logged.body.unwrap_or_default()));
            let exchange = Exchange {
                request: PageRequest {
                    id: logged.id,
                    method: logged.method,
                    url,
                    headers,
                    body,
                    is_call: logged.is_call,
                },
                response: logged.status.map(|status| PageResponse {
                    status,
                    headers: Vec::new(),
                    body: whole(logged.response_body),
                }),
                sent_after: actions_by(logged.at),
                ended_after: logged.ended_at.map(actions_by),
            };
            self.bytes += exchange.bytes();
            self.exchanges.push_back(exchange);
        }
    }

    /// Keeps the request if a step will ask about it, and says whether.
    pub(super) fn note_sent(&mut self, request: &PageRequest) -> bool {
        if request.is_call {
            let call = format!("{} {}", request.method, &request.url[Position::BeforePath..Position::AfterPath]);
            self.latest_calls.retain(|other| *other != call);
            self.latest_calls.push_front(call);
            self.latest_calls.truncate(CALLS_NAMED);
        }
        let is_watched = self.watches.iter().any(|watch| watch.filter.fits(request));
        if is_watched {
            let exchange =
                Exchange { request: request.clone(), response: None, sent_after: self.actions, ended_after: None };
            self.bytes += exchange.bytes();
            self.exchanges.push_back(exchange);
            self.keep_within_limits();
        }
        is_watched
    }

    pub(super) fn wants_body(&self, id: &str) -> bool {
        let Some(exchange) = self.exchanges.iter().rfind(|exchange| exchange.request.id == id) else { return false };
        self.watches.iter().any(|watch| watch.wants_body && watch.filter.fits(&exchange.request))
    }

    pub(super) fn note_end(&mut self, id: &str, response: Option<&PageResponse>) {
        let wants_body = self.wants_body(id);
        let Some(exchange) = self.exchanges.iter_mut().rfind(|exchange| exchange.request.id == id) else { return };
        self.bytes -= exchange.bytes();
        exchange.ended_after = Some(self.actions);
        exchange.response = response.map(|response| {
            let body = if wants_body { response.body.clone() } else { None };
            PageResponse { status: response.status, headers: Vec::new(), body }
        });
        self.bytes += exchange.bytes();
        self.keep_within_limits();
    }

    fn keep_within_limits(&mut self) {
        while self.exchanges.len() > MOST_REQUESTS || self.bytes > 2 * LARGEST_BODY {
            self.bytes -= self.exchanges.pop_front().map_or(self.bytes, |oldest| oldest.bytes());
            self.has_overflowed = true;
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        !self.has_overflowed
    }

    pub(crate) fn sent(&self, filter: &RequestFilter) -> Vec<PageRequest> {
        self.exchanges.iter().map(|exchange| &exchange.request).filter(|it| filter.fits(it)).cloned().collect()
    }

    /// The exchange that a wait after the last action is for: the latest that the action set off, by preference one
    /// that has been answered. If it set off none, an earlier one will do that had not ended by then.
    pub(crate) fn since_last_action(&self, filter: &RequestFilter) -> Option<&Exchange> {
        let fitting = self.exchanges.iter().filter(|exchange| filter.fits(&exchange.request));
        let recent = fitting.filter(|exchange| exchange.ended_after.is_none_or(|ended| ended == self.actions));
        recent.max_by_key(|exchange| (exchange.sent_after == self.actions, exchange.response.is_some()))
    }

    /// The page's latest calls, for a failure to show.
    pub(crate) fn latest_calls(&self) -> String {
        let calls: Vec<_> = self.latest_calls.iter().rev().map(|call| shortened(call, 100)).collect();
        if calls.is_empty() { "none".to_owned() } else { calls.join(", ") }
    }
}

//! The mocks of one user, and what they make of a request.

use std::collections::HashSet;
use std::time::Duration;

use yam_driver::{Fate, PageRequest, PageResponse};
use yam_formats::config::request::Method;
use yam_formats::run::overrides::{Mock, MockEffect};

use super::RequestFilter;

pub(crate) struct ActiveMock {
    pub saved: Mock,
    pub filter: RequestFilter,
    /// `None` for a mock that fails or delays.
    pub answer: Option<PageResponse>,
}

#[derive(Default)]
pub(crate) struct Mocks {
    /// Oldest first.
    all: Vec<ActiveMock>,
    /// The addresses that a mock has answered with a server's error, which is then no fault of the server's.
    with_mocked_errors: HashSet<String>,
}

impl ActiveMock {
    fn applies_to(&self, request: &PageRequest) -> bool {
        !self.saved.has_ended && self.filter.fits(request)
    }
}

impl Mocks {
    pub(crate) fn add(&mut self, mock: ActiveMock) {
        self.all.push(mock);
    }

    /// Ends the mocks that have this pattern and method, or else all. Says whether there were any.
    pub(crate) fn stop(&mut self, method: Option<Method>, pattern: Option<&str>) -> bool {
        let mut has_found = false;
        for ActiveMock { saved, .. } in self.all.iter_mut().filter(|mock| !mock.saved.has_ended) {
            saved.has_ended =
                pattern.is_none_or(|pattern| pattern == saved.pattern) && (method.is_none() || method == saved.method);
            has_found |= saved.has_ended;
        }
        self.all.retain(|mock| !(mock.saved.has_ended && mock.saved.is_used));
        has_found
    }

    pub(crate) fn saved(&self) -> impl Iterator<Item = &Mock> {
        self.all.iter().map(|mock| &mock.saved)
    }

    pub(crate) fn has_any_in_force(&self) -> bool {
        self.saved().any(|mock| !mock.has_ended)
    }

    pub(crate) fn has_mocked_an_error_at(&self, url: &str) -> bool {
        self.with_mocked_errors.contains(url)
    }

    pub(super) fn would_decide(&self, request: &PageRequest) -> bool {
        let decides = |mock: &ActiveMock| !matches!(mock.saved.effect, MockEffect::Delay { .. });
        self.all.iter().any(|mock| mock.applies_to(request) && decides(mock))
    }

    /// How long to hold the request back, and its fate unless that is left to the server. The newest mock that fits
    /// wins, and a delay leaves the answer to an older one.
    pub(super) fn decide(&mut self, request: &PageRequest) -> (Duration, Option<Fate>) {
        let mut delay = None;
        for mock in self.all.iter_mut().rev().filter(|mock| mock.applies_to(request)) {
            if let MockEffect::Delay { seconds } = mock.saved.effect {
                mock.saved.is_used |= delay.is_none();
                delay.get_or_insert(Duration::try_from_secs_f64(seconds).unwrap_or_default());
                continue;
            }
            mock.saved.is_used = true;
            if mock.answer.as_ref().is_some_and(|answer| answer.status >= 500) {
                self.with_mocked_errors.insert(request.url.to_string());
            }
            return (delay.unwrap_or_default(), Some(mock.answer.clone().map_or(Fate::Failed, Fate::Answered)));
        }
        self.with_mocked_errors.remove(request.url.as_str());
        (delay.unwrap_or_default(), None)
    }
}

//! The requests that one user's pages send: which are mocked, which get credentials, and what is known of each.

mod access;
mod fields;
mod har;
mod log;
mod mocks;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use yam_driver::{Challenger, Fate, Interceptor, Login, PageRequest, PageResponse, Route, header};
use yam_formats::address_pattern::AddressPattern;
use yam_formats::config::request::Method;

pub(crate) use self::access::Access;
pub(crate) use self::fields::values_of_field;
pub use self::har::HarRecorder;
pub(crate) use self::har::{Har, Replay};
pub(crate) use self::log::{Exchange, Log, Watch};
pub(crate) use self::mocks::{ActiveMock, Mocks};

/// The largest body that is read from a file or kept of a request.
pub(crate) const LARGEST_BODY: usize = 32 << 20;

/// `POST requests to "/api/*"`, with its values filled in.
#[derive(Clone)]
pub(crate) struct RequestFilter {
    pub method: Option<Method>,
    pub pattern: AddressPattern,
}

impl RequestFilter {
    fn fits(&self, request: &PageRequest) -> bool {
        self.method.is_none_or(|method| request.method.eq_ignore_ascii_case(method.as_str()))
            && self.pattern.fits(&request.url)
    }
}

#[derive(Default)]
pub(crate) struct Traffic {
    access: Arc<Access>,
    recorder: Option<Arc<HarRecorder>>,
    flow_name: String,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub mocks: Mocks,
    pub log: Log,
    replay: Option<Replay>,
    /// The requests that have been given a password once, each with whether that was a proxy's.
    logins_given: HashSet<(String, bool)>,
}

impl Traffic {
    pub(crate) fn new(
        access: Arc<Access>,
        watches: Vec<Watch>,
        replay: Option<Replay>,
        recorder: Option<Arc<HarRecorder>>,
        flow_name: &str,
    ) -> Self {
        let state = Mutex::new(State { log: Log::new(watches), replay, ..State::default() });
        Self { access, recorder, flow_name: flow_name.to_owned(), state }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Whether it must be asked about every request, even one that a cache could answer.
    pub(crate) fn must_see_all(&self) -> bool {
        self.must_miss_none() || self.state().log.is_watching()
    }

    /// Whether a request that went unseen could do more harm than to fail a step that waits for it.
    pub(crate) fn must_miss_none(&self) -> bool {
        let state = self.state();
        state.mocks.has_any_in_force()
            || state.log.must_miss_none()
            || state.replay.is_some()
            || self.recorder.is_some()
    }
}

/// The request that a browser asks leave for, if this is its CORS preflight.
fn announced_by(request: &PageRequest) -> Option<PageRequest> {
    let method = header(&request.headers, "access-control-request-method")?;
    (request.method == "OPTIONS").then(|| PageRequest { method: method.to_owned(), ..request.clone() })
}

/// Lets a page of any origin read an answer that Yam gives.
fn open_to_its_page(mut response: PageResponse, request: &PageRequest) -> PageResponse {
    let Some(origin) = header(&request.headers, "origin") else { return response };
    response.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("access-control-allow-"));
    let asked = |name| header(&request.headers, name);
    let allowed = [
        ("origin", Some(origin)),
        ("credentials", Some("true")),
        ("methods", asked("access-control-request-method")),
        ("headers", asked("access-control-request-headers")),
    ];
    for (name, value) in allowed {
        response.headers.extend(value.map(|value| (format!("access-control-allow-{name}"), value.to_owned())));
    }
    response
}

impl Interceptor for Traffic {
    fn route(&self, request: PageRequest) -> Route {
        let mut state = self.state();
        if let Some(announced) = announced_by(&request) {
            let is_ours =
                state.mocks.would_decide(&announced) || state.replay.as_ref().is_some_and(|it| it.has(&announced));
            let leave = open_to_its_page(PageResponse { status: 204, ..PageResponse::default() }, &request);
            let fate = if is_ours { Fate::Answered(leave) } else { Fate::Sent { headers: None, is_watched: false } };
            return Route { delay: Duration::ZERO, fate };
        }
        let is_logged = state.log.note_sent(&request);
        let (delay, mocked) = state.mocks.decide(&request);
        let fate = match mocked.or_else(|| state.replay.as_mut()?.answer(&request).map(Fate::Answered)) {
            Some(Fate::Answered(response)) => Fate::Answered(open_to_its_page(response, &request)),
            Some(fate) => fate,
            None => {
                let headers = self.access.headers_for(&request);
                self.recorder.iter().for_each(|recorder| recorder.note_sent(&self.flow_name, &request));
                Fate::Sent { headers, is_watched: is_logged || self.recorder.is_some() }
            }
        };
        Route { delay, fate }
    }

    fn wants_body(&self, id: &str, response: &PageResponse) -> bool {
        let kind = header(&response.headers, "content-type").unwrap_or_default();
        let is_stream = ["event-stream", "ndjson", "x-mixed-replace"].iter().any(|stream| kind.contains(stream));
        let length = header(&response.headers, "content-length").and_then(|length| length.parse::<usize>().ok());
        let can_be_read = !is_stream && length.is_none_or(|length| length <= LARGEST_BODY);
        can_be_read && (self.recorder.is_some() || self.state().log.wants_body(id))
    }

    fn ended(&self, id: &str, response: Option<&PageResponse>) {
        self.state().log.note_end(id, response);
        self.recorder.iter().for_each(|recorder| recorder.note_end(id, response));
    }

    fn login(&self, id: &str, challenger: &Challenger) -> Option<Login> {
        let login = self.access.login_for(challenger)?;
        // A wrong password would otherwise be tried for ever.
        self.state().logins_given.insert((id.to_owned(), matches!(challenger, Challenger::Proxy))).then_some(login)
    }
}

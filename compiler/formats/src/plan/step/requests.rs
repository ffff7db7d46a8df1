//! Steps about the requests that the page sends.

use serde_json::Number;

use crate::config::request::Method;
use crate::plan::value::ValueRef;

/// `POST requests to "/api/*"`
#[derive(Clone, Debug, PartialEq)]
pub struct Requests {
    pub method: Option<Method>,
    /// An [`AddressPattern`](crate::address_pattern::AddressPattern).
    pub pattern: ValueRef,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mocking {
    Answer {
        requests: Requests,
        status: Option<ValueRef>,
        body: Option<MockBody>,
    },
    Fail(Requests),
    Delay {
        requests: Requests,
        seconds: Number,
    },
    /// Ends the mocks of these requests, or else all.
    Stop(Option<Requests>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum MockBody {
    Text(ValueRef),
    File(ValueRef),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SentRequests {
    pub requests: Requests,
    /// Each JSON path, form field or query parameter, with the value that it must have.
    pub fields: Vec<(ValueRef, ValueRef)>,
    /// Without it, any number but none will do.
    pub times: Option<ValueRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResponseWait {
    pub requests: Requests,
    pub status: Option<ValueRef>,
    pub capture: Option<String>,
    /// The part of the answer that is captured, if not all of it.
    pub json_path: Option<String>,
    pub within: Option<Number>,
}

impl Mocking {
    pub fn requests(&self) -> Option<&Requests> {
        match self {
            Self::Answer { requests, .. } | Self::Fail(requests) | Self::Delay { requests, .. } => Some(requests),
            Self::Stop(requests) => requests.as_ref(),
        }
    }

    pub(super) fn values_mut(&mut self) -> Vec<&mut ValueRef> {
        match self {
            Self::Answer { requests, status, body } => {
                let body = body.iter_mut().map(|(MockBody::Text(value) | MockBody::File(value))| value);
                [&mut requests.pattern].into_iter().chain(status).chain(body).collect()
            }
            Self::Fail(requests) | Self::Delay { requests, .. } | Self::Stop(Some(requests)) => {
                vec![&mut requests.pattern]
            }
            Self::Stop(None) => Vec::new(),
        }
    }
}

impl SentRequests {
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut ValueRef> {
        let fields = self.fields.iter_mut().flat_map(|(name, value)| [name, value]);
        [&mut self.requests.pattern].into_iter().chain(fields).chain(&mut self.times)
    }
}

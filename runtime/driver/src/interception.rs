//! Having a say in the requests that a page sends.

use std::time::Duration;

use url::Url;

/// In the order in which they are sent. A name may come more than once.
pub type Headers = Vec<(String, String)>;

/// The value of the first header of that name, in any case.
pub fn header<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

#[derive(Clone, Debug)]
pub struct PageRequest {
    /// Unique in the browser. Each hop of a redirect has its own.
    pub id: String,
    pub method: String,
    pub url: Url,
    pub headers: Headers,
    /// `None` if it has one that cannot be read, such as a stream.
    pub body: Option<Vec<u8>>,
    /// It is a page's load or a script's call, and not for an image or the like.
    pub is_call: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PageResponse {
    pub status: u16,
    pub headers: Headers,
    /// `None` if it was not read.
    pub body: Option<Vec<u8>>,
}

pub struct Route {
    /// How long the request is held back first.
    pub delay: Duration,
    pub fate: Fate,
}

pub enum Fate {
    /// It goes to the server, with these headers in the place of its own. Its end is reported if it is watched.
    Sent {
        headers: Option<Headers>,
        is_watched: bool,
    },
    Answered(PageResponse),
    /// It ends as if the network were down.
    Failed,
}

/// Who asks for a name and a password.
pub enum Challenger {
    Server(Url),
    Proxy,
}

#[derive(Clone)]
pub struct Login {
    pub username: String,
    pub password: String,
}

/// Decides on each request of a session. The request waits meanwhile, so no method may block.
pub trait Interceptor: Send + Sync {
    fn route(&self, request: PageRequest) -> Route;

    /// Whether to read the body of a watched request. The page gets none of it until all has come.
    fn wants_body(&self, id: &str, response: &PageResponse) -> bool;

    /// A request that was watched, answered or failed has ended. One that failed has no response.
    fn ended(&self, id: &str, response: Option<&PageResponse>);

    /// What to answer a request's challenge with. It is asked again if that was wrong.
    fn login(&self, id: &str, challenger: &Challenger) -> Option<Login>;
}

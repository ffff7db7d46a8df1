//! Why an adapter could not do what it was asked, and whether it may be asked again.

use serde::Deserialize;
use yam_formats::run::FailureClass;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fault {
    /// Nothing reached the application, so trying again is safe. Says what is in the way.
    NotYet(String),
    /// The element or its page is gone. Nothing reached the application.
    Stale,
    /// Something may have reached the application, so there is no second try.
    Failed(FailureClass, String),
    /// No connection could be made, so nothing was sent. The application may not be running.
    Unreachable(String),
    /// Nothing was sent, and trying again would not help.
    Refused(String),
    /// The adapter does not support what was asked.
    Unsupported(String),
    /// The session is over.
    Closed(String),
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn reason(&self) -> &str {
        match self {
            Self::Stale => "the page has gone",
            Self::NotYet(why) | Self::Failed(_, why) | Self::Unreachable(why) | Self::Refused(why) => why,
            Self::Unsupported(why) | Self::Closed(why) => why,
        }
    }

    pub fn may_have_been_delivered(&self) -> bool {
        match self {
            Self::NotYet(_) | Self::Stale | Self::Unreachable(_) | Self::Refused(_) | Self::Unsupported(_) => false,
            Self::Failed(..) | Self::Closed(_) => true,
        }
    }
}

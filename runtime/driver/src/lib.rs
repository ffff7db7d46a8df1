//! The contract between Yam and an application that it drives.
//!
//! An adapter implements [`Adapter`], [`Surface`] and the capabilities that it has, such as [`Screen`].
//! It looks, and it tries an action once. It never waits for an
//! element or chooses between two.

#[cfg(feature = "fake")]
pub mod fake;
pub mod roles;

mod act;
mod activity;
mod adapter;
mod call;
mod capabilities;
mod cards;
mod copy;
mod dialogs;
mod fault;
mod features;
mod history;
mod interception;
mod observations;
mod person;
mod settings;
mod surface;
mod tree;

pub use act::{Act, Acted, Button, Choice, Click, Offset, Sweep, Typed, Window};
pub use activity::{Activity, Incident, Setup, Task, TaskKind, Trigger};
pub use adapter::{Adapter, Capabilities};
pub use call::{Call, Cookies, Response, is_loopback};
pub use capabilities::{Documents, Lists, Monitor, Person, Screen, Store, Tabs};
pub use copy::PageCopy;
pub use dialogs::{Answer, DialogSeen, Dialogs};
pub use fault::{Fault, Result};
pub use features::{Feature, Lack};
pub use history::{ConsoleMessage, History, LoggedRequest};
pub use interception::{Challenger, Fate, Headers, Interceptor, Login, PageRequest, PageResponse, Route, header};
pub use observations::{
    Brief, Extent, FailureEvidence, IGNORED_COLOUR, Located, Matches, Notation, Page, PageState, Picture, Probe, Quiet,
    Reading, SoleElement, Unfinished, Violation,
};
pub use person::{Gesture, Prompt};
pub use settings::{BrowserSettings, Configurable};
pub use surface::Surface;
pub use tree::{Node, Ref, State, Tree};

//! What Yam asks of an application, and how it tells elements apart.
//!
//! An adapter supplies primitives behind [`Surface`]: it looks, and it tries an action once. It never waits for an
//! element or chooses between two. Matching by phrase and by fingerprint are pure functions over a [`Tree`], so they
//! need no browser.

pub mod candidates;
pub mod fingerprint;
pub mod ground;
pub mod identity;
pub mod naming;
pub mod outline;
pub mod pattern;
pub mod records;
pub mod relocalize;
pub mod roles;

mod act;
mod activity;
mod adapter;
mod call;
mod cues;
mod dialogs;
mod meaning;
mod person;
mod stable;
mod synonyms;
mod tree;
mod words;

pub use act::{Act, Button, Choice, Sweep, Typed, Window};
pub use activity::{Activity, Cause, Incident, Setup, Task, TaskKind};
pub use adapter::{
    Adapter, Brief, Evidence, Fault, Footing, Located, Matches, Page, Picture, Probe, Quiet, Reading, Result, Surface,
    TERMINAL,
};
pub use call::{Call, Cookies, Response, is_loopback};
pub use cues::headline;
pub use dialogs::{Answer, DialogSeen, Dialogs};
pub use person::{Gesture, Prompt};
pub use tree::{Node, Ref, State, Tree};

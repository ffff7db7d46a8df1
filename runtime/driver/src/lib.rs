//! The contract between Yam and an application that it drives.
//!
//! An adapter implements [`Adapter`] and [`Surface`]. It looks, and it tries an action once. It never waits for an
//! element or chooses between two.

pub mod roles;

mod act;
mod activity;
mod adapter;
mod call;
mod cards;
mod dialogs;
mod fault;
mod observations;
mod person;
mod tree;

pub use act::{Act, Button, Choice, Sweep, Typed, Window};
pub use activity::{Activity, Cause, Incident, Setup, Task, TaskKind};
pub use adapter::{Adapter, Surface, TERMINAL};
pub use call::{Call, Cookies, Response, is_loopback};
pub use dialogs::{Answer, DialogSeen, Dialogs};
pub use fault::{Fault, Result};
pub use observations::{
    Brief, Evidence, Located, Matches, Page, PageState, Picture, Probe, Quiet, Reading, Unfinished,
};
pub use person::{Gesture, Prompt};
pub use tree::{Node, Ref, State, Tree};

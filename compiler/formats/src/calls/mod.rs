//! The calls that act on a session, read from it or check it, and the steps that they stand for. A session performs
//! those steps, and a trajectory stores the calls.

mod act;
mod act_steps;
mod look;
mod schema;
#[cfg(test)]
mod tests;

pub use act::{Act, ActionName, Args, ChosenBy};
pub use look::{Check, Predicate, PredicateKind, Read, ReadKind, Subject, name_capture};
pub use schema::{Arguments, is_added_by_hosts, parse, rename, schema_of};
use serde::Serialize;

use crate::plan::step::Target;

/// Why a call cannot be made.
#[derive(Clone, Debug, PartialEq)]
pub enum BadCall {
    Missing(&'static str),
    Invalid(String),
}

impl std::fmt::Display for BadCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "it needs `{name}`"),
            Self::Invalid(why) => f.write_str(why),
        }
    }
}

fn invalid<T>(why: impl Into<String>) -> Result<T, BadCall> {
    Err(BadCall::Invalid(why.into()))
}

fn needed<T>(argument: &mut Option<T>, name: &'static str) -> Result<T, BadCall> {
    argument.take().ok_or(BadCall::Missing(name))
}

/// Refuses the arguments that making the steps has left over, since their sender meant something by them. Some hosts
/// fill every argument in, so `false` and `0` mean nothing.
fn ensure_all_used(left_over: &impl Serialize, user: &str) -> Result<(), BadCall> {
    let left_over = serde_json::json!(left_over);
    let mut given = left_over.as_object().into_iter().flatten();
    match given.find(|(_, value)| !value.is_null() && **value != false && **value != "" && value.as_f64() != Some(0.0))
    {
        Some((name, _)) => invalid(format!("`{user}` does not take `{name}`")),
        None => Ok(()),
    }
}

/// The elements of a call.
#[derive(Clone, Default)]
pub struct Elements {
    /// Those that the call names, in order. Its steps must use them all.
    pub named: Vec<Target>,
    /// The one that is meant where none is named, as a terminal's screen is.
    pub implied: Option<Target>,
}

impl Elements {
    fn next(&mut self) -> Option<Target> {
        if self.named.is_empty() { self.implied.clone() } else { Some(self.named.remove(0)) }
    }

    fn needed(&mut self) -> Result<Target, BadCall> {
        self.next().ok_or(BadCall::Missing("ref"))
    }

    fn ensure_all_used(&self, user: &str) -> Result<(), BadCall> {
        if self.named.is_empty() { Ok(()) } else { invalid(format!("`{user}` has no use for that ref")) }
    }
}

//! Why a command could not do its job, and the exit codes.

use std::path::Path;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Exit(pub u8);

impl Exit {
    pub const SUCCESS: Self = Self(0);
    pub const FAILED: Self = Self(1);
    pub const COMPILE_ERRORS: Self = Self(2);
    pub const MODEL_UNREACHABLE: Self = Self(3);
    pub const UNBOUND: Self = Self(4);
    pub const RECORDING_FAILED: Self = Self(5);
    pub const HEALED: Self = Self(6);
    pub const UNREPAIRED: Self = Self(7);
    pub const REFUSED: Self = Self(10);
    pub const ABORTED: Self = Self(11);
    pub const CANNOT_RESUME: Self = Self(12);
    pub const USAGE: Self = Self(64);
}

/// An operational error: a stable code, what went wrong, and the next step to take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
    pub next: String,
    #[serde(skip)]
    pub exit: Exit,
}

impl Problem {
    pub fn new(exit: Exit, code: &'static str, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { code, message: message.into(), next: next.into(), exit }
    }

    pub fn usage(code: &'static str, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Exit::USAGE, code, message, next)
    }

    pub fn cannot_write(path: &Path, error: &io::Error) -> Self {
        let next = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space and try again",
            _ => "check that the folder exists and that you may write to it",
        };
        Self::new(Exit::FAILED, "cannot-write", format!("cannot write {}: {error}", path.display()), next)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl miette::Diagnostic for Problem {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.code))
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(&self.next))
    }
}

//! Colours by meaning. They are stripped on the way out where they are not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use yam_formats::run::Status;

fn painted(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub(crate) fn good(text: impl Display) -> String {
    painted(AnsiColor::Green.on_default().bold(), text)
}

pub(crate) fn bad(text: impl Display) -> String {
    painted(AnsiColor::Red.on_default().bold(), text)
}

pub(crate) fn wary(text: impl Display) -> String {
    painted(AnsiColor::Yellow.on_default().bold(), text)
}

pub(crate) fn command(text: impl Display) -> String {
    painted(AnsiColor::Cyan.on_default(), text)
}

pub(crate) fn strong(text: impl Display) -> String {
    painted(Style::new().bold(), text)
}

pub(crate) fn faint(text: impl Display) -> String {
    painted(Style::new().dimmed(), text)
}

pub(crate) fn mark(status: Status) -> String {
    match status {
        Status::Passed => good("✓"),
        Status::Failed => bad("✗"),
        Status::Skipped => faint("–"),
        Status::Healed => wary("~"),
        Status::Aborted => bad("!"),
    }
}

//! The prompts at which a person meets a paused flow.

mod asking;
mod console;
mod lines;

pub(crate) use asking::AskingAboutRefusals;
pub(crate) use console::{Breakpoint, Console, Purpose};
use yam_operations::{LiveFlow, Obstacle};

use crate::render::{self, err, paint, plain};

fn complain(message: &str) {
    err(format!("  {}", paint::bad(plain(message))));
}

fn show_obstacle(flow: &LiveFlow, obstacle: &Obstacle) {
    match obstacle {
        Obstacle::Errors(errors) => render::diagnostics(flow.workspace(), errors),
        Obstacle::Other(message) => complain(message),
    }
}

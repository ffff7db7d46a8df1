//! What the terminal shows. Answers go to stdout; progress, diagnostics and problems go to stderr.

mod diagnostics;
mod github;
pub(crate) mod paint;
mod progress;
mod recording;
mod results;
mod status;
mod surface;

use std::fmt::Display;
use std::io::{BufWriter, Write};

use miette::{GraphicalReportHandler, GraphicalTheme};
use serde::Serialize;
use yam_formats::Problem;
pub(crate) use yam_formats::shell_word;
use yam_operations::{Redact, Secrets};

pub(crate) use self::diagnostics::diagnostics;
pub(crate) use self::github::annotate_diagnostics;
pub(crate) use self::progress::Progress;
pub(crate) use self::recording::{capture_summary, heal_summary, record_summary};
pub(crate) use self::results::{run_ending, setback, troubles};
pub(crate) use self::status::status;
pub(crate) use self::surface::surface_reply;

/// A reader that has gone away is no reason to stop, so write errors are ignored here and in [`err`].
pub(crate) fn out(line: impl Display) {
    let _ = writeln!(anstream::stdout(), "{}", github::defused(line.to_string()));
}

pub(crate) fn err(line: impl Display) {
    let _ = anstream::stderr().write_all(github::defused(format!("{line}\n")).as_bytes());
}

/// Text from a page or a file, made safe to print: it cannot move the cursor or pass for Yam's own lines.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Prints the answer if `--json` asked for it, and says whether it did.
    pub(crate) fn answered(self, answer: &impl Serialize) -> bool {
        if self.json {
            let mut stdout = BufWriter::new(std::io::stdout().lock());
            let _ = serde_json::to_writer_pretty(&mut stdout, answer).map(|()| writeln!(stdout));
        }
        self.json
    }

    pub(crate) fn problem(self, problem: &Problem) {
        let mut problem = problem.clone();
        problem.redact(&Secrets::of_process(), &[]);
        self.answered(&problem);
        let mut text = String::new();
        let handler =
            GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_wrap_lines(false).with_links(false);
        let _ = handler.render_report(&mut text, &problem);
        err(text.trim_end());
    }
}

//! `yam report`.

use std::process::{Command, Stdio};

use yam_formats::{Exit, Problem};

use super::Ending;
use crate::arguments::Report;
use crate::render::{Terminal, err, paint, plain};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

pub(super) fn report(terminal: Terminal, arguments: &Report) -> Ending {
    let reported = yam_operations::report(&arguments.runs, arguments.out.as_deref())?;
    if !terminal.answered(&reported) {
        [&reported.html, &reported.junit]
            .iter()
            .for_each(|file| err(format!("{} {}", paint::good("wrote"), file.display())));
        reported.missing.iter().for_each(|gap| err(format!("{} {}", paint::bad("not whole:"), plain(gap))));
    }
    if arguments.open {
        let mut opener = Command::new(OPENER);
        opener.arg(std::path::absolute(&reported.html).unwrap_or_default()).stdin(Stdio::null()).stdout(Stdio::null());
        opener.spawn().map_err(|error| {
            let next = format!("open {} in a browser", reported.html.display());
            Problem::new(Exit::FAILED, "cannot-open", format!("cannot run {OPENER}: {error}"), next)
        })?;
    }
    Ok(if reported.missing.is_empty() { Exit::SUCCESS } else { Exit::FAILED })
}

//! `yam report`.

use std::process::{Command, Stdio};

use yam_formats::{Exit, Problem};
use yam_os::OPENER;

use super::Ending;
use crate::arguments::Report;
use crate::render::{Terminal, err, out, paint, plain};

pub(super) fn report(terminal: Terminal, arguments: &Report) -> Ending {
    if let Some(step) = &arguments.step {
        let account = yam_operations::traced_step(&arguments.runs, step)?;
        if !terminal.answered(&account) {
            account.to_string().lines().for_each(|line| out(plain(line)));
        }
        return Ok(Exit::SUCCESS);
    }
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

//! What bare `yam` prints.

use yam_formats::{Exit, counted, near};
use yam_operations::ProjectStatus;

use super::{out, paint, plain};

const UNBOUND_NAMED: usize = 3;

pub(crate) fn status(status: &ProjectStatus) {
    let row = |about: &str, text: String| out(format!("  {} {text}", paint::faint(format!("{about:9}"))));
    if let Some(project) = &status.project {
        out(format!("{}  {}", paint::strong(plain(&project.name)), paint::faint(&project.root)));
        let flows = &status.flows;
        let errors =
            if flows.errors == 0 { String::new() } else { format!(", {}", paint::bad(counted(flows.errors, "error"))) };
        row("flows", format!("{} in {}{errors}", counted(flows.stories, "story"), counted(flows.files, "file")));
        row("plan", status.plan.to_owned());
        let mut unbound: Vec<String> =
            status.unbound.iter().take(UNBOUND_NAMED).map(|element| plain(&element.phrase)).collect();
        unbound.extend(status.unbound.len().checked_sub(UNBOUND_NAMED + 1).map(|more| format!("{} more", more + 1)));
        row("unbound", if unbound.is_empty() { "none".to_owned() } else { near::joined(unbound, "and") });
        if let Some(last) = &status.last_run {
            let verdict = match last.exit_code {
                Exit::SUCCESS => paint::good("passed"),
                Exit::HEALED => paint::wary("healed"),
                _ => paint::bad("failed"),
            };
            row("last run", format!("{verdict}  {}", paint::faint(&last.directory)));
        }
        out("");
    }
    out(format!("Next: {}  {}", paint::command(&status.next.command), paint::faint(&status.next.because)));
}

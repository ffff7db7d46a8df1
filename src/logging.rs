//! `YAM_LOG`: what Yam does inside a step, on standard error.

use std::io::{self, Write};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use yam_operations::Secrets;

/// The subscriber writes each line in one call, so no secret is split between two.
struct RedactedStderr;

impl Write for RedactedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let redacted = Secrets::of_process().text(&String::from_utf8_lossy(line));
        io::stderr().write_all(redacted.as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

pub(crate) fn start() {
    let Ok(wanted) = std::env::var("YAM_LOG") else { return };
    let Ok(level) = wanted.trim().parse::<LevelFilter>() else {
        let _ = writeln!(io::stderr(), "warning: YAM_LOG takes `debug` or `trace`, so there is no log");
        return;
    };
    // Libraries log whole requests and messages, with whatever secrets are in them.
    let own_lines = Targets::new().with_target("yam", level);
    let lines = tracing_subscriber::fmt::layer().with_timer(Uptime::default()).with_target(false);
    tracing_subscriber::registry().with(own_lines).with(lines.with_writer(|| RedactedStderr)).init();
}

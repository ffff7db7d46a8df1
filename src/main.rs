//! The `yam` command: arguments in, terminal output out. The work is done in `yam-operations`.

mod arguments;
mod commands;
mod logging;
mod prompt;
mod render;

use std::process::ExitCode;

use clap::Parser;
use yam_formats::Exit;

use crate::arguments::Arguments;

/// Compiling is mostly small allocations, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    logging::start();
    // The npm package's launcher cannot pass `kill -9` on.
    if let Some(launcher) = std::env::var("YAM_LAUNCHER").ok().and_then(|id| id.parse().ok()) {
        yam_os::process::stop_with(launcher);
    }
    let exit = match Arguments::try_parse() {
        Ok(arguments) => commands::dispatch(arguments),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::USAGE } else { Exit::SUCCESS }
        }
    };
    ExitCode::from(exit.0)
}

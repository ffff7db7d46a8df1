//! `yam mcp` under a name of its own, for hosts that take a program and no subcommand.

use std::io::Write;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let yam =
        std::env::current_exe().unwrap_or_default().with_file_name(format!("yam{}", std::env::consts::EXE_SUFFIX));
    let error = yam_os::process::replace_with(Command::new(&yam).arg("mcp").args(std::env::args_os().skip(1)));
    let _ = writeln!(std::io::stderr(), "cannot start {}: {error}", yam.display());
    ExitCode::FAILURE
}

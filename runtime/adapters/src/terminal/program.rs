//! A program on a pseudo-terminal, and the screen that it has drawn.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::sync::watch;
use tokio::time::timeout;
use yam_formats::config::data::Environment;
use yam_os::Stop;
use yam_os::process::stop_group;

const STREAM_KEPT: usize = 256 * 1024;
/// How long the last output of a program is waited for, when a child of its own keeps the terminal open.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// How to start a program.
pub(super) struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub environment: Environment,
    /// Columns and rows.
    pub size: [u16; 2],
    pub patience: Duration,
}

impl Launch {
    pub(super) fn command_line(&self) -> String {
        [self.program.to_string_lossy().into_owned()]
            .iter()
            .chain(&self.arguments)
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

pub(super) struct Shown {
    pub screen: vt100::Parser,
    /// The end of the raw output.
    pub stream: VecDeque<u8>,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
}

/// A running program. Dropping it ends the program and all that it started.
pub(super) struct Program {
    pub shown: watch::Sender<Shown>,
    pub pid: Option<u32>,
    input: Sender<Vec<u8>>,
    _master: std::sync::Mutex<Box<dyn MasterPty + Send>>,
}

impl Program {
    pub(super) fn start(launch: &Launch) -> Result<Self, String> {
        let failed = |error| format!("cannot start {}: {error}", launch.command_line());
        let [cols, rows] = launch.size;
        let pty =
            native_pty_system().openpty(PtySize { rows, cols, pixel_width: 0, pixel_height: 0 }).map_err(failed)?;
        let mut command = CommandBuilder::new(&launch.program);
        command.args(&launch.arguments);
        command.cwd(&launch.folder);
        command.env_clear();
        let own = [("TERM", "xterm-256color".to_owned()), ("COLUMNS", cols.to_string()), ("LINES", rows.to_string())];
        launch.environment.iter().for_each(|(name, value)| command.env(name, value));
        own.iter().for_each(|(name, value)| command.env(name, value));
        let mut reader = pty.master.try_clone_reader().map_err(failed)?;
        let mut writer = pty.master.take_writer().map_err(failed)?;
        let mut child = pty.slave.spawn_command(command).map_err(failed)?;
        let side = |length| NonZeroU16::new(length).unwrap_or(NonZeroU16::MIN);
        let shown = watch::Sender::new(Shown {
            screen: vt100::Parser::new(side(rows), side(cols), 0),
            stream: VecDeque::new(),
            exit_code: None,
            signal: None,
        });
        let (input, keys) = channel::<Vec<u8>>();
        let (is_reading, has_read) = channel::<()>();
        let pid = child.process_id();
        let drawn = shown.clone();
        let ended = shown.clone();
        let replies = input.clone();
        std::thread::spawn(move || keys.iter().try_for_each(|bytes| writer.write_all(&bytes)));
        std::thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                drawn.send_modify(|shown| shown.take(&buffer[..length], &replies));
            }
            drop(is_reading);
        });
        std::thread::spawn(move || {
            let status = child.wait().ok();
            let _ = has_read.recv_timeout(LAST_WORDS);
            ended.send_modify(|shown| {
                shown.exit_code = Some(status.as_ref().map_or(1, |status| status.exit_code().cast_signed()));
                shown.signal = status.and_then(|status| status.signal().map(str::to_owned));
            });
        });
        Ok(Self { shown, pid, input, _master: pty.master.into() })
    }

    /// Writes to the program's input. Gives false once the program has ended.
    pub(super) fn send(&self, bytes: Vec<u8>) -> bool {
        self.shown.borrow().exit_code.is_none() && self.input.send(bytes).is_ok()
    }

    fn stop(&self, how: Stop) {
        if let Some(leader) = self.pid {
            stop_group(leader, how);
        }
    }

    /// Asks the program to end, kills it after `patience`, and gives its exit code.
    pub(super) async fn quit(&self, patience: Duration) -> Option<i32> {
        let mut changes = self.shown.subscribe();
        for how in [Stop::Ask, Stop::Force] {
            if changes.borrow().exit_code.is_none() {
                self.stop(how);
                let _ = timeout(patience, changes.wait_for(|shown| shown.exit_code.is_some())).await;
            }
        }
        changes.borrow().exit_code
    }
}

impl Shown {
    fn take(&mut self, output: &[u8], replies: &Sender<Vec<u8>>) {
        self.screen.process(output);
        self.stream.extend(output);
        self.stream.drain(..self.stream.len().saturating_sub(STREAM_KEPT));
        // Line editors ask where the cursor is, and wait for the answer.
        if output.windows(4).any(|bytes| bytes == b"\x1b[6n") {
            let (row, column) = self.screen.screen().cursor_position();
            let _ = replies.send(format!("\x1b[{};{}R", row + 1, column + 1).into());
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.stop(Stop::Force);
    }
}

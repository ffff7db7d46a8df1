//! `yam` on a real pseudo-terminal, with what a person would see on it.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::Project;

const ROWS: u16 = 400;
const COLUMNS: u16 = 200;

pub(crate) struct Pty {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
    /// How much of the screen has been waited for.
    seen: usize,
    _master: Box<dyn MasterPty + Send>,
}

impl Pty {
    pub(crate) fn start(project: &Project, arguments: &[&str]) -> Self {
        let plain = project.command(arguments);
        let mut command = CommandBuilder::new(plain.get_program());
        command.args(plain.get_args());
        command.cwd(plain.get_current_dir().unwrap());
        for (name, value) in plain.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            }
        }
        command.env("TERM", "xterm");
        let pair = native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() }).unwrap();
        if !plain.get_envs().any(|(name, _)| name == "DISPLAY") {
            ["DISPLAY", "WAYLAND_DISPLAY"].iter().for_each(|name| command.env_remove(name));
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let screen = Arc::new(Mutex::new(vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0)));
        let (mut output, drawn) = (pair.master.try_clone_reader().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                drawn.lock().unwrap().process(&bytes[..count]);
            }
        });
        Self { child, keys: pair.master.take_writer().unwrap(), screen, seen: 0, _master: pair.master }
    }

    pub(crate) fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    /// Waits for the text, further on than the last that was waited for.
    #[track_caller]
    pub(crate) fn shows(&mut self, wanted: &str) -> &mut Self {
        let started = Instant::now();
        loop {
            let text = self.text();
            if let Some(at) = text.get(self.seen..).and_then(|rest| rest.find(wanted)) {
                self.seen += at + wanted.len();
                return self;
            }
            assert!(started.elapsed() < Duration::from_secs(40), "no {wanted:?} after byte {} of\n{text}", self.seen);
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub(crate) fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the prompt, and types a line at it.
    #[track_caller]
    pub(crate) fn answer(&mut self, prompt: &str, line: &str) -> &mut Self {
        self.shows(prompt).press(line).press("\r")
    }

    #[track_caller]
    pub(crate) fn exits(&mut self, code: u32) {
        let started = Instant::now();
        while self.child.try_wait().unwrap().is_none() && started.elapsed() < Duration::from_secs(40) {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(self.child.try_wait().unwrap().map(|status| status.exit_code()), Some(code), "{}", self.text());
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

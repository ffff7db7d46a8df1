//! A virtual screen with a real pointer and keyboard. Things on it are found by their colour, as they are drawn.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::{Project, eventually};

pub(crate) struct Desktop {
    pub display: String,
    server: Child,
    screen: PathBuf,
}

impl Desktop {
    pub(crate) fn new(project: &Project) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-fbdir"])
            .arg(project.home());
        let mut server =
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("run `scripts/setup tests`");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), server, screen: project.home().join("Xvfb_screen0") }
    }

    /// The middle of each patch of the colour along the first line that is well inside one, from left to right.
    fn patches(&self, colour: u32) -> Vec<(usize, usize)> {
        let dump = std::fs::read(&self.screen).unwrap();
        let header = |at: usize| u32::from_be_bytes(dump[at..at + 4].try_into().unwrap()) as usize;
        for (y, line) in dump[header(0) + 12 * header(76)..].chunks(header(48)).enumerate().step_by(2) {
            let is_it: Vec<bool> = line.chunks(4).map(|pixel| pixel[..3] == colour.to_le_bytes()[..3]).collect();
            let (mut x, mut found) = (0, Vec::new());
            for run in is_it.chunk_by(|a, b| a == b) {
                found.extend((run[0] && run.len() >= 14).then_some((x + run.len() / 2, y + 6)));
                x += run.len();
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    pub(crate) fn await_patches(&self, colour: u32, count: usize) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        eventually(&format!("{count} patches of #{colour:06x} are on the screen"), || {
            found = self.patches(colour);
            found.len() == count
        });
        found
    }

    pub(crate) fn input(&self, arguments: &[&str]) {
        assert!(Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).status().unwrap().success());
    }

    pub(crate) fn hover_at(&self, (x, y): (usize, usize)) {
        self.input(&["mousemove", &x.to_string(), &y.to_string()]);
    }

    pub(crate) fn click_at(&self, point: (usize, usize)) {
        self.hover_at(point);
        self.input(&["click", "1", "mousemove", "1390", "500"]);
    }

    pub(crate) fn click(&self, colour: u32) {
        self.click_at(self.await_patches(colour, 1)[0]);
    }

    /// Leaves a copy of the screen in the folder that `SCREENS` names, for a person to look at.
    pub(crate) fn keep(&self, name: &str) {
        if let Some(folder) = std::env::var_os("SCREENS") {
            std::fs::copy(&self.screen, PathBuf::from(folder).join(format!("{name}.xwd"))).unwrap();
        }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.keep("failure");
        }
        super::kill(self.server.id(), rustix::process::Signal::TERM);
        let _ = self.server.wait();
    }
}

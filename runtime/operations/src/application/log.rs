//! `.yam/app.log`: what the application of `app.start` prints, without the secrets that it was sent.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use parking_lot::Mutex;
use yam_executor::Secrets;
use yam_formats::disk::{self, Keep};
use yam_formats::shortened;

pub(crate) const LOG_PATH: &str = ".yam/app.log";
const LONGEST_LINE: u64 = 16 << 20;
/// How long the rest of the output is waited for. A process that has left the application's group may hold the pipe
/// open for good.
const TIME_TO_DRAIN: Duration = Duration::from_secs(1);

/// The application's log file. Drop it after the application has ended.
pub struct AppLog {
    path: PathBuf,
    /// The [version](Secrets::version) of the secrets before the first line.
    first_version: usize,
    /// Disconnects once the pipe has closed and all of it is written.
    drained: Mutex<Receiver<()>>,
}

impl AppLog {
    /// Creates the log, and gives it with the pipe that the application prints to.
    pub(crate) fn create(root: &Path) -> io::Result<(Self, PipeWriter)> {
        let path = root.join(LOG_PATH);
        fs::create_dir_all(root.join(".yam"))?;
        let mut file = File::create(&path)?;
        let first_version = Secrets::of_process().version();
        let (mut output, pipe) = io::pipe()?;
        let (draining, drained) = mpsc::channel();
        std::thread::spawn(move || {
            // A full disk must not stop the application, so the rest is read even if it cannot be kept.
            let _ = copy_redacted(&mut output, &mut file).or_else(|_| io::copy(&mut output, &mut io::sink()).map(drop));
            drop(draining);
        });
        Ok((Self { path, first_version, drained: Mutex::new(drained) }, pipe))
    }

    fn await_the_end(&self) {
        let _ = self.drained.lock().recv_timeout(TIME_TO_DRAIN);
    }

    /// The last thing that the application said before it ended.
    pub(crate) fn last_line(&self) -> Option<String> {
        self.await_the_end();
        let bytes = fs::read(&self.path).ok()?;
        String::from_utf8_lossy(&bytes)
            .lines()
            .map(str::trim)
            .rfind(|line| !line.is_empty())
            .map(|line| shortened(line, 200))
    }
}

/// Redacts the log again, since an application may print a token before any step has captured it.
impl Drop for AppLog {
    fn drop(&mut self) {
        self.await_the_end();
        if Secrets::of_process().version() != self.first_version {
            let rewritten =
                disk::replace_with(&self.path, Keep::Shared, |new| copy_redacted(File::open(&self.path)?, new));
            if rewritten.is_err() {
                let _ = fs::remove_file(&self.path);
            }
        }
    }
}

fn copy_redacted(from: impl Read, to: &mut impl Write) -> io::Result<()> {
    let secrets = Secrets::of_process();
    let mut lines = BufReader::new(from);
    let mut line = Vec::new();
    while lines.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        to.write_all(secrets.prose(&String::from_utf8_lossy(&line), &[]).as_bytes())?;
        line.clear();
    }
    Ok(())
}

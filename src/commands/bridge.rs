//! The commands that a Playwright test starts. `yam bridge` joins its standard input and output to the run that started
//! Playwright, and `yam fixture` serves the npm package's fixtures on them.

use std::io::{self, Write};
use std::net::Shutdown;
use std::path::Path;

use yam_formats::{Exit, Problem};
use yam_operations::{FixtureRequest, serve_fixture};
use yam_os::socket::connect_blocking;

use super::Ending;

/// Standard output waits for a line's end, and these messages have none.
struct Unbuffered;

impl Write for Unbuffered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes).and_then(|()| self.flush()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

pub(super) fn bridge(socket: &Path) -> Ending {
    let relay = || {
        let mut from_run = connect_blocking(socket)?;
        let mut to_run = from_run.try_clone()?;
        std::thread::spawn(move || (io::copy(&mut io::stdin(), &mut to_run), to_run.shutdown(Shutdown::Both)));
        io::copy(&mut from_run, &mut Unbuffered)
    };
    let next = "start the tests with `yam run --host playwright`";
    relay().map_err(|error| Problem::new(Exit::FAILED, "no-run", format!("cannot reach the run: {error}"), next))?;
    Ok(Exit::SUCCESS)
}

pub(super) fn fixture(request: &FixtureRequest) -> Ending {
    super::replay::supervise(serve_fixture(request), &Default::default(), || false)?;
    Ok(Exit::SUCCESS)
}

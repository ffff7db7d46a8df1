//! Hears the requests to stop that reach Yam itself.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use tokio::signal::unix::{Signal, SignalKind, signal};

/// A signal to a process group comes twice when a launcher in that group, such as npx, passes it on.
const ECHO: Duration = Duration::from_millis(200);

/// Listens for Ctrl-C, `kill` and a terminal that is closed. Once one has been made, those no longer end the process by themselves.
pub struct StopSignals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
    last_heard: Option<Instant>,
}

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        // `nohup` takes the output off the terminal, and a listener would undo the rest of its work.
        let hangup = io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup,
            last_heard: None,
        })
    }

    pub async fn next(&mut self) {
        self.any().await;
        while self.last_heard.is_some_and(|last| last.elapsed() < ECHO) {
            self.any().await;
        }
        self.last_heard = Some(Instant::now());
    }

    async fn any(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
            Some(()) = async { self.hangup.as_mut()?.recv().await } => {}
        }
    }
}

/// Returns when the process is hung up on. From its first poll, that no longer ends the process by itself.
pub async fn hangup() -> io::Result<()> {
    signal(SignalKind::hangup())?.recv().await;
    Ok(())
}

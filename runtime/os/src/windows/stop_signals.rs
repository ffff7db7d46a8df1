//! Hears the requests to stop that reach Yam itself.

use std::io;

use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c, ctrl_close};

pub struct StopSignals {
    interrupt: CtrlC,
    interrupt_of_a_group: CtrlBreak,
}

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self { interrupt: ctrl_c()?, interrupt_of_a_group: ctrl_break()? })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.interrupt_of_a_group.recv() => {}
        }
    }
}

pub async fn hangup() -> io::Result<()> {
    ctrl_close()?.recv().await;
    Ok(())
}

//! Runs or records a story for a code lens, as a `yam` process of its own.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::process::Command;
use tower_lsp::Client;
use tower_lsp::lsp_types::MessageType;

pub(crate) const RUN: &str = "yam.run";
pub(crate) const RECORD: &str = "yam.record";

/// The argument of both commands.
#[derive(Serialize, Deserialize)]
pub(crate) struct Chosen {
    pub root: PathBuf,
    /// The whole flow runs unless a story is named.
    pub flow: String,
    pub story: Option<String>,
}

/// The projects in which a command is running, so that a double click does not act twice.
#[derive(Clone, Default)]
pub(crate) struct Running(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Running {
    fn change<T>(&self, change: impl FnOnce(&mut BTreeSet<PathBuf>) -> T) -> T {
        change(&mut self.0.lock())
    }

    pub(crate) fn start(&self, verb: &'static str, chosen: Chosen, client: Client) -> Result<(), String> {
        if !self.change(|running| running.insert(chosen.root.clone())) {
            return Err("a story of this project is still running".to_owned());
        }
        let running = self.clone();
        tokio::spawn(async move {
            let name = chosen.story.as_ref().unwrap_or(&chosen.flow);
            let (kind, outcome) =
                perform(verb, &chosen).await.unwrap_or_else(|why| (MessageType::ERROR, why.to_string()));
            running.change(|running| running.remove(&chosen.root));
            client.show_message(kind, format!("{name}: {outcome}")).await;
        });
        Ok(())
    }
}

async fn perform(verb: &str, chosen: &Chosen) -> std::io::Result<(MessageType, String)> {
    let selection =
        chosen.story.as_ref().map_or_else(|| format!("--flow={}", chosen.flow), |it| format!("--story={it}"));
    let mut command = Command::new(std::env::current_exe()?);
    command.args([verb, &selection]).current_dir(&chosen.root).env("NO_COLOR", "1").stdin(Stdio::null());
    let output = command.output().await?;
    // What a command prints last is its summary, or its problem.
    let printed = String::from_utf8_lossy(&output.stderr);
    let ending = printed.trim().rsplit("\n\n").next().unwrap_or_default();
    let kind = if output.status.success() { MessageType::INFO } else { MessageType::ERROR };
    Ok((kind, yam_formats::shortened(&yam_formats::collapsed(ending), 400)))
}

//! A hold on a session. For an attached browser it is a file lock, which other Yam processes see and which dies with
//! its holder.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};
use yam_formats::Time;
use yam_os::files::users_own_folder;

use crate::envelope::Refusal;

pub(super) struct Hold {
    path: Option<PathBuf>,
    /// `{holder, since}` and the lock, while this process has it.
    own: Option<(Value, Option<File>)>,
}

fn busy(holder: Value) -> Refusal {
    let name = holder["holder"].as_str().unwrap_or("another client");
    Refusal::refused("CONTROL_BUSY", format!("{name} holds this target; you can look, and act once it is released"))
        .with_details(holder.clone())
}

impl Hold {
    pub(super) fn on(target_id: Option<&str>) -> Self {
        Self { path: target_id.map(|id| users_own_folder().join(format!("{}.lock", id.replace(':', "-")))), own: None }
    }

    fn other_holder(&self) -> Option<Value> {
        if self.own.is_some() {
            return None;
        }
        let path = self.path.as_ref()?;
        File::open(path).ok()?.try_lock_shared().err()?;
        Some(
            fs::read(path)
                .ok()
                .and_then(|bytes| serde_json::from_slice(&bytes).ok())
                .filter(Value::is_object)
                .unwrap_or(json!({})),
        )
    }

    pub(super) fn ensure_free(&self) -> Result<(), Refusal> {
        self.other_holder().map_or(Ok(()), |holder| Err(busy(holder)))
    }

    pub(super) fn take(&mut self, holder: &str) -> Result<(), Refusal> {
        if self.own.is_none() {
            let claim = json!({"holder": holder, "since": Time::now()});
            let lock = |path: &PathBuf| {
                let mut file = File::options().create(true).append(true).open(path)?;
                file.try_lock()?;
                file.set_len(0).and_then(|()| file.write_all(claim.to_string().as_bytes())).map(|()| file)
            };
            let file =
                self.path.as_ref().map(lock).transpose().map_err(|_| busy(self.other_holder().unwrap_or(json!({}))))?;
            self.own = Some((claim, file));
        }
        Ok(())
    }

    pub(super) fn release(&mut self) -> Result<(), Refusal> {
        self.ensure_free().map(|()| self.own = None)
    }

    pub(super) fn status(&self) -> Value {
        let mut status =
            self.own.as_ref().map(|(claim, _)| claim.clone()).or_else(|| self.other_holder()).unwrap_or(json!({}));
        status["heldByYou"] = self.own.is_some().into();
        status
    }
}

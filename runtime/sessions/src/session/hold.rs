//! A hold on a session, which keeps other callers from acting on it. For an attached browser it is a file lock too,
//! which other Yam processes see and which dies with its process.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yam_formats::Time;
use yam_os::files::users_own_folder;

use crate::answer::{Answer, Code, Refusal};

/// The extension of the file that names the holder. On Windows, nobody else could read the locked file.
const CLAIM: &str = "claim";

pub(crate) struct Hold {
    pub target_id: Option<String>,
    /// The claim that a caller of this process has, with its lock.
    own: Option<(Claim, Option<File>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Claim {
    holder: String,
    since: Time,
}

impl Claim {
    fn of(holder: &str) -> Self {
        Self { holder: holder.to_owned(), since: Time::now() }
    }

    fn refusal(&self) -> Refusal {
        let message = format!("{} holds this session; you can look, and act once it is released", self.holder);
        Refusal::refused(Code::ControlBusy, message).with_details(json!(self))
    }
}

fn lock_file(target_id: &str) -> io::Result<PathBuf> {
    Ok(users_own_folder()?.join(format!("{}.lock", target_id.replace(':', "-"))))
}

impl Hold {
    pub(crate) fn on(target_id: Option<String>) -> Self {
        Self { target_id, own: None }
    }

    fn claim(&self) -> Option<Claim> {
        if let Some((claim, _)) = &self.own {
            return Some(claim.clone());
        }
        let path = lock_file(self.target_id.as_ref()?).ok()?;
        File::open(&path).ok()?.try_lock_shared().err()?;
        let written = fs::read(path.with_extension(CLAIM)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Some(written.unwrap_or_else(|| Claim::of("another client")))
    }

    fn is_held_by(&self, caller: &str) -> bool {
        self.own.as_ref().is_some_and(|(claim, _)| claim.holder == caller)
    }

    pub(crate) fn ensure_free_for(&self, caller: &str) -> Answer<()> {
        match self.claim() {
            Some(claim) if !self.is_held_by(caller) => Err(claim.refusal()),
            _ => Ok(()),
        }
    }

    pub(super) fn take(&mut self, caller: &str) -> Answer<()> {
        self.ensure_free_for(caller)?;
        if self.own.is_some() {
            return Ok(());
        }
        let claim = Claim::of(caller);
        let lock = |target_id: &str| -> io::Result<File> {
            let path = lock_file(target_id)?;
            let file = File::create(&path)?;
            file.try_lock()?;
            fs::write(path.with_extension(CLAIM), json!(claim).to_string()).map(|()| file)
        };
        let not_taken = |error| Refusal::refused(Code::ControlBusy, format!("the hold cannot be taken: {error}"));
        let file = self.target_id.as_deref().map(lock).transpose().map_err(not_taken)?;
        self.own = Some((claim, file));
        Ok(())
    }

    pub(super) fn let_go(&mut self) {
        self.own = None;
    }

    pub(super) fn status_for(&self, caller: &str) -> Value {
        let mut status = self.claim().map_or(json!({}), |claim| json!(claim));
        status["heldByYou"] = self.is_held_by(caller).into();
        status
    }
}

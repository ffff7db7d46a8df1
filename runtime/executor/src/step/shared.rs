//! What all the sessions of a run have in common.

use std::collections::HashMap;

use parking_lot::Mutex;
use yam_formats::plan::Story;

use crate::hooks::Hooks;
use crate::log::journal::Journal;
use crate::project::Project;
use crate::resolve::entries::Entries;
use crate::resolve::heal::RepairAttempt;
use crate::resolve::withholding::Withheld;
use crate::secrets::{SecretUse, Secrets};

pub(crate) struct Shared<'a> {
    pub project: &'a Project,
    pub hooks: &'a Hooks,
    pub stories: HashMap<&'a str, &'a Story>,
    /// The names of the inputs that the run's caller gave.
    pub supplied: &'a [String],
    pub secrets: Secrets,
    pub secret_use: SecretUse,
    pub withheld: Withheld,
    pub journal: Journal,
    pub entries: Entries<'a>,
    pub repair_attempts: Mutex<Vec<RepairAttempt>>,
}

impl<'a> Shared<'a> {
    /// For steps that belong to no story and have no inputs. A run fills those in.
    pub(crate) fn new(project: &'a Project, hooks: &'a Hooks, secrets: Secrets, journal: Journal) -> Self {
        Self {
            project,
            hooks,
            stories: HashMap::new(),
            supplied: &[],
            withheld: Withheld::new(secrets.clone()),
            secrets,
            secret_use: SecretUse::default(),
            journal,
            entries: Entries::new(&project.bindings),
            repair_attempts: Mutex::default(),
        }
    }
}

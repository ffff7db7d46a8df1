//! What all the sessions of a run have in common.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use yam_formats::plan::Story;
use yam_formats::run::storage::Storage;
use yam_formats::run::{Failure, FailureClass};
use yam_matching::Vocabulary;

use crate::Failed;
use crate::bindings::entries::Entries;
use crate::bindings::repairs::Repairs;
use crate::bindings::withholding::Withheld;
use crate::hooks::Hooks;
use crate::log::journal::Journal;
use crate::project::Project;
use crate::secrets::{SecretUse, Secrets};
use crate::traces::TraceFolder;
use crate::traffic::{Access, Har};

/// How long a failure's picture may take. A page that has just failed a step may not answer at all.
pub(crate) const TIME_FOR_A_PICTURE: Duration = Duration::from_secs(3);

pub(crate) struct Shared {
    pub project: Arc<Project>,
    pub hooks: Hooks,
    stories: HashMap<String, Arc<Story>>,
    /// The versions of stories that a debugger has brought in, oldest first. Older ones stay, since a flow may be in them.
    revisions: boxcar::Vec<Arc<Story>>,
    /// The names of the inputs that the run's caller gave.
    pub supplied: Vec<String>,
    pub secrets: Secrets,
    pub secret_use: SecretUse,
    pub withheld: Withheld,
    pub journal: Journal,
    pub traces: TraceFolder,
    pub vocabulary: Arc<Vocabulary>,
    pub entries: Entries,
    pub repairs: Repairs,
    pub access: Arc<Access>,
    pub har: Option<Arc<Har>>,
    /// What each user's sign-in has left, or `None` if it did not pass.
    signed_in: Mutex<HashMap<String, Option<Arc<Storage>>>>,
}

impl Shared {
    /// The shared state for steps that have no inputs. A run then fills in its own.
    pub(crate) fn new(project: Arc<Project>, hooks: Hooks, secrets: Secrets, journal: Journal) -> Self {
        Self {
            stories: project.plan.stories.iter().map(|story| (story.name.clone(), story.clone())).collect(),
            revisions: boxcar::Vec::new(),
            vocabulary: Vocabulary::with(&project.config.bindings.vocabulary),
            entries: Entries::new(project.clone()),
            project,
            hooks,
            supplied: Vec::new(),
            traces: TraceFolder::new(&journal.directory, secrets.clone()),
            withheld: Withheld::new(secrets.clone()),
            secrets,
            secret_use: SecretUse::default(),
            journal,
            repairs: Repairs::default(),
            access: Arc::default(),
            har: None,
            signed_in: Mutex::default(),
        }
    }

    pub(crate) fn story(&self, name: &str) -> Option<&Story> {
        let mut revisions = (0..self.revisions.count()).rev().filter_map(|place| self.revisions.get(place));
        revisions.find(|story| story.name == name).or(self.stories.get(name)).map(|story| &**story)
    }

    /// Makes this the version that its name stands for.
    pub(crate) fn revise(&self, story: Arc<Story>) -> &Story {
        match self.story(&story.name) {
            Some(current) if std::ptr::eq(current, &*story) => current,
            _ => &self.revisions[self.revisions.push(story)],
        }
    }

    pub(crate) fn has_tried_signing_in(&self, user: &str) -> bool {
        self.signed_in.lock().contains_key(user)
    }

    pub(crate) fn note_sign_in(&self, user: &str, storage: Option<Storage>) {
        self.signed_in.lock().insert(user.to_owned(), storage.map(Arc::new));
    }

    /// What a user starts with: what their sign-in has left, or else their storage state.
    pub(crate) fn storage_of(&self, user: &str) -> Result<Option<Arc<Storage>>, Failed> {
        match self.signed_in.lock().get(user) {
            Some(None) => Err(Failure::new(FailureClass::Data, format!("\"{user}\" could not sign in"))),
            Some(storage) => Ok(storage.clone()),
            None => {
                let path = self.project.config.users.get(user).and_then(|user| user.storage_state.as_ref());
                let storage = path.map(|path| self.project.storage_state(path).map(Arc::new)).transpose();
                storage.map_err(|problem| Failure::new(FailureClass::Data, problem.message).next(problem.next))
            }
        }
    }

    /// The path as results show it: relative to the project, if it lies inside.
    pub(crate) fn shown_path(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.root).unwrap_or(path).to_string_lossy().into_owned()
    }
}

//! Reports what changes on disk where a project looks. The rest of its folder may be a whole application.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use yam_formats::run::directory::LAST_RUN_PATH;
use yam_formats::{Exit, Problem};

use crate::Compiler;

pub struct Watch {
    watcher: RecommendedWatcher,
    /// Each with whether all below it is watched too.
    folders: BTreeMap<PathBuf, bool>,
}

fn cannot_watch(error: notify::Error) -> Problem {
    let next = "on Linux, raise fs.inotify.max_user_watches and fs.inotify.max_user_instances";
    Problem::new(Exit::FAILED, "cannot-watch", format!("cannot watch the project for changes: {error}"), next)
}

impl Watch {
    /// `report` is called on another thread, with paths for [`Compiler::notice`].
    pub fn new(root: &Path, report: impl Fn(Vec<PathBuf>) + Send + 'static) -> Result<Self, Problem> {
        let root = root.to_owned();
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => report(event.paths),
            _ => report(vec![root.clone()]),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self { watcher: RecommendedWatcher::new(handle, config).map_err(cannot_watch)?, folders: BTreeMap::new() })
    }

    /// Takes in the changes, and then watches the places that the project has now. Says whether any concerns it.
    pub fn follow(&mut self, compiler: &mut Compiler, changed: &[PathBuf]) -> Result<bool, Problem> {
        // A folder that was removed took its watch with it.
        self.folders.retain(|folder, _| !changed.iter().any(|path| folder.starts_with(path)));
        let mut has_changed = compiler.notice(changed);
        let places = compiler.places().into_iter().map(|(place, _)| place).chain([compiler.absolute(LAST_RUN_PATH)]);
        let mut begun = Vec::new();
        for place in places {
            let Some(folder) = place.ancestors().find(|folder| folder.is_dir()) else { continue };
            let is_deep = folder == place;
            if self.folders.get(folder).is_none_or(|was_deep| is_deep && !was_deep) {
                let mode = if is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
                match self.watcher.watch(folder, mode) {
                    Err(error) if folder.is_dir() => return Err(cannot_watch(error)),
                    _ => self.folders.insert(folder.to_owned(), is_deep),
                };
                begun.push(folder.to_owned());
            }
        }
        // What was written there before the watch began raised no event.
        has_changed |= compiler.notice(&begun);
        Ok(has_changed)
    }
}

//! Trying a proposal out, and moving it into the project.

use std::fs;

use serde_json::{Value, json};
use yam_executor::{Allowances, Project, Unapproved};
use yam_formats::{Exit, Problem, Time, canonical};

use super::review::Review;
use crate::project::change;
use crate::project::workspace::Workspace;
use crate::recording::store;
use crate::running::selection::Selection;

impl Review {
    pub fn ensure_it_can_be_applied(&self, approved_hash: &str) -> Result<(), Problem> {
        if !self.sha256.eq_ignore_ascii_case(approved_hash.trim()) {
            let message =
                "the approval is for another hash: the proposal, or a file that it changes, is not as it was reviewed";
            return Err(Problem::new(
                Exit::FAILED,
                "stale-approval",
                message,
                "review it again, and have that approved",
            ));
        }
        self.ensure_it_compiles()
    }

    fn ensure_it_compiles(&self) -> Result<(), Problem> {
        let why = self
            .diagnostics
            .first()
            .map_or("it has no story".to_owned(), |first| format!("{}:{}: {}", first.file, first.line, first.message));
        let broken = Problem::new(
            Exit::COMPILE_ERRORS,
            "bad-proposal",
            format!("with this proposal the project does not compile: {why}"),
            "mend it, and review it again",
        );
        if self.ok { Ok(()) } else { Err(broken) }
    }
}

impl Workspace {
    /// The project as the proposal would leave it, and what to run of it. Nothing is written.
    pub fn with_proposal(&self, path: &str, allowances: Allowances) -> Result<(Project, Selection, Review), Problem> {
        let review = self.review(path)?;
        review.ensure_it_compiles()?;
        let project = review.applied.project_with(review.applied.compiler.plan());
        let flow_file = review.files.last().cloned().unwrap_or_default();
        let proposed = project.plan.stories.iter().filter(|story| story.file == flow_file);
        for rows in proposed.filter_map(|story| story.meta.file_path.as_ref()) {
            self.contained(&rows.replace('\\', "/"))?;
        }
        let has_several_stories = project.plan.stories.iter().filter(|story| story.file == flow_file).count() > 1;
        let selection = match project.plan.runs.get(&flow_file) {
            Some(run) if has_several_stories && !run.is_empty() => {
                Selection { flows: vec![flow_file.clone()], ..Selection::default() }
            }
            _ => Selection { stories: vec![review.story.clone()], ..Selection::default() },
        };
        let approved = self.compiler.requests();
        let requests = project.requests.iter().filter(|(name, request)| approved.get(*name) != Some(request));
        let unapproved = Unapproved { flow_file, requests: requests.map(|(name, _)| name.clone()).collect() };
        Ok((Project { is_draft: true, allowances: Some(allowances), unapproved, ..project }, selection, review))
    }

    /// Moves the proposal into the project, all or nothing, if both are still what `approved_hash` was given for.
    pub fn apply(&mut self, path: &str, approved_hash: &str) -> Result<Value, Problem> {
        let _lock = store::lock(self.root())?;
        self.compiler.sync();
        let review = self.review(path)?;
        review.ensure_it_can_be_applied(approved_hash)?;
        change::make(self.root(), review.changes.iter())?;
        for source in
            review.sources.keys().filter(|source| !review.files.contains(source)).map(|source| self.root().join(source))
        {
            let _ = fs::remove_file(&source);
            // Only folders that are now empty go.
            let _ = source.ancestors().skip(1).take_while(|folder| *folder != self.root()).try_for_each(fs::remove_dir);
        }
        self.compiler.sync();
        let hashes: serde_json::Map<_, _> = review
            .changes
            .iter()
            .map(|change| (change.path.clone(), canonical::sha256(&change.after).into()))
            .collect();
        let approval =
            json!({"proposal": review.proposal, "sha256": review.sha256, "files": hashes, "at": Time::now()});
        Ok(
            json!({"ok": true, "story": review.story, "files": review.files, "verified": review.verdict(), "approval": approval}),
        )
    }
}

//! Holds what an agent supplies to the allowances. Each rule is asked where a value is used, so it holds however the value
//! got there.

use crate::Failed;
use crate::allowances::{Permits, contained};
use crate::step::session::Session;
use crate::values::ValueReader;
use url::Url;
use yam_formats::plan::step::Step;
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{Problem, SortedMap};

fn refusal(problem: Problem) -> Failed {
    Failure::new(FailureClass::Data, problem.message).next(problem.next)
}

/// Whether the address is part of the application. If the base URL is a file, all of that file's folder is.
fn is_in_the_application(address: &str, base_url: Option<&str>) -> bool {
    let path_of = |url: &str| Url::parse(url).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    let folder = base_url.and_then(|base| Url::parse(base).ok()?.join(".").ok());
    let folder = folder.and_then(|folder| path_of(folder.as_str())?.canonicalize().ok());
    folder.zip(path_of(address)).is_some_and(|(folder, path)| contained(&folder, &path.to_string_lossy()).is_ok())
}

impl Session {
    /// Checks that the step may open `address`, which is its `written` value filled in.
    pub(crate) fn permit_address(&self, written: &ValueRef, address: &str) -> Result<(), Failed> {
        let project = &self.shared.project;
        let Some(Permits { allowances, .. }) = &self.permits else { return Ok(()) };
        if self.is_approved(written) || is_in_the_application(address, project.config.app.base_url.as_deref()) {
            return Ok(());
        }
        allowances.permit_address(address).map_err(refusal)
    }

    /// Checks that the step may upload `path`, which is its `written` value filled in.
    pub(crate) fn permit_upload(&self, written: &ValueRef, path: &str) -> Result<(), Failed> {
        self.permit_file(self.is_approved(written), path)
    }

    /// Checks that each file of the named request may be sent. `values` has the call's `inputs` in it.
    pub(crate) fn permit_request_files(
        &self,
        name: &str,
        inputs: &SortedMap<ValueRef>,
        values: ValueReader,
    ) -> Result<(), Failed> {
        let project = &self.shared.project;
        let Some(request) = project.requests.get(name) else { return Ok(()) };
        let is_proposed = project.unapproved.requests.iter().any(|proposed| proposed == name);
        for written in request.files.values().map(|text| values.template(text)) {
            let is_approved = !is_proposed
                && self.has_approved_values(&written, self.frames.len())
                && inputs.values().all(|input| self.is_approved(input));
            self.permit_file(is_approved, &values.text(&written)?)?;
        }
        let tls = [&request.tls.ca_file, &request.tls.cert_file, &request.tls.key_file];
        tls.into_iter().flatten().try_for_each(|path| self.permit_file(!is_proposed, path))
    }

    fn permit_file(&self, is_approved: bool, path: &str) -> Result<(), Failed> {
        let Some(Permits { allowances, root }) = &self.permits else { return Ok(()) };
        if is_approved || self.is_own_download(path) {
            return Ok(());
        }
        // The path starts from the session's project, which in a shared session need not be the agent's.
        let whole = self.shared.project.root.join(path);
        let path = if root.as_ref() == Some(&self.shared.project.root) { path.into() } else { whole.to_string_lossy() };
        allowances.permit_file(root.as_deref(), &path).map_err(refusal)
    }

    fn is_own_download(&self, path: &str) -> bool {
        let folder = self.shared.journal.directory.join("downloads").canonicalize();
        let file = self.shared.project.root.join(path).canonicalize();
        folder.is_ok_and(|folder| file.is_ok_and(|file| file.starts_with(folder)))
    }

    /// Whether all of a value of the current step comes from the project's approved files, or from the person.
    fn is_approved(&self, written: &ValueRef) -> bool {
        self.is_approved_at(written, self.frames.len())
    }

    /// As [`is_approved`](Self::is_approved). `depth` counts the running stories up to the one in which the value is
    /// written.
    fn is_approved_at(&self, written: &ValueRef, depth: usize) -> bool {
        self.is_approved_story(depth) && self.has_approved_values(written, depth)
    }

    fn is_approved_story(&self, depth: usize) -> bool {
        let frame = self.frames[..depth].last();
        let story = frame.and_then(|frame| self.shared.story(&frame.story));
        story.is_some_and(|story| story.file != self.shared.project.unapproved.flow_file)
    }

    fn has_approved_values(&self, written: &ValueRef, depth: usize) -> bool {
        let Some(frame) = self.frames[..depth].last() else { return false };
        written.parts().iter().all(|part| match part {
            ValueRef::Literal { .. } | ValueRef::Data { .. } => true,
            ValueRef::Input { name } => self.is_approved_input(name, depth),
            ValueRef::Var { name, story: None } => {
                self.scope.captured(&frame.story, name).is_none() && self.is_approved_input(name, depth)
            }
            // An agent can put anything on a page for a later step to capture.
            _ => false,
        })
    }

    /// Follows an input back through the stories that handed it over.
    fn is_approved_input(&self, name: &str, depth: usize) -> bool {
        if !self.is_approved_story(depth) {
            return false;
        }
        let [.., caller, callee] = &self.frames[..depth] else {
            return !self.shared.supplied.iter().any(|supplied| supplied == name);
        };
        let step = self.shared.story(&caller.story).and_then(|story| story.steps.get(caller.next));
        let calls = step.into_iter().flat_map(Step::with_parts).filter_map(|step| step.story_call());
        let mut given = calls.filter(|call| call.story == callee.story).filter_map(|call| call.inputs.get(name));
        given.all(|value| self.is_approved_at(value, depth - 1))
    }
}

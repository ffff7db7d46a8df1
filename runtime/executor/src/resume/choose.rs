//! Where an earlier run goes on from, and whether it safely can.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;

use yam_formats::plan::Story;
use yam_formats::plan::step::{Action, Step, StepKind};
use yam_formats::run::Behavior;
use yam_formats::run::checkpoint::{
    Checkpoint, Cleanup, Fill, Flow, Frame, MAIN_USER, Position, ResumeManifest, Scope, Unsaved, Values,
};
use yam_formats::{Exit, Problem};

use super::in_flight::{InFlight, step_id, story_and_index};
use super::remaining::user_of;
use super::steps_hash::steps_hash;
use super::store::{FOLDER, MANIFEST, damaged};
use super::tracker::can_be_redone;
use super::{older, store};
use crate::inputs::Inputs;
use crate::project::Project;

pub struct Resume {
    id: String,
    folder: PathBuf,
    manifest: ResumeManifest,
    /// The checkpoints that the new run inherits. Each flow goes on from its last.
    pub(crate) checkpoints: Vec<Checkpoint>,
    flows: Vec<Flow>,
    _lock: File,
}

fn refusal(message: String, next: impl Into<String>) -> Problem {
    Problem::new(Exit::CANNOT_RESUME, "cannot-resume", message, next)
}

fn misuse(message: String, next: impl Into<String>) -> Problem {
    Problem::usage("cannot-resume", message, next)
}

/// How deep the story is in the checkpoint, if it is running there and has not passed the step.
fn depth_before(checkpoint: &Checkpoint, story: &str, index: usize) -> Option<usize> {
    let frames = &checkpoint.position.frames;
    let depth = frames.iter().position(|frame| frame.story == story)?;
    (frames[depth].next + usize::from(depth + 1 < frames.len()) <= index).then_some(depth)
}

/// Whether the checkpoint follows the last step of one of the flow's own stories.
fn has_finished(checkpoint: &Checkpoint, project: &Project) -> bool {
    let [frame] = &checkpoint.position.frames[..] else { return false };
    project.stories().get(frame.story.as_str()).is_some_and(|story| frame.next >= story.steps.len())
}

fn may_change_the_page(step: &Step) -> bool {
    use Action::*;
    let only_looks = matches!(step.action(), Expect | WaitFor | Read | Screenshot);
    !step.is_cleanup() && (step.action() == Invoke || (step.needs_a_page() && !only_looks))
}

/// `Story#3.2` is the second turn of the loop `Story#3`.
fn without_turn(step_id: &str) -> (&str, Option<usize>) {
    match step_id.rsplit_once('.').map(|(step, turn)| (step, turn.parse())) {
        Some((step, Ok(turn))) => (step, Some(turn)),
        _ => (step_id, None),
    }
}

/// Passes over the turns before this one, in the loop that `steps` start with.
fn move_to_turn(checkpoint: &mut Checkpoint, steps: &[Step], turn: usize) -> Option<()> {
    let turns = checkpoint.position.frames.last_mut()?.turns.as_mut()?;
    let done = turn.checked_sub(1).filter(|done| (turns.done..=turns.count).contains(done))?;
    let step = steps.first()?;
    if done > turns.done && may_change_the_page(step) {
        for session in [&mut checkpoint.session].into_iter().chain(checkpoint.users.values_mut()) {
            session.unsaved.obstacle.get_or_insert_with(|| step.id.clone());
        }
    }
    turns.done = done;
    Some(())
}

impl Resume {
    pub fn open(project: &Project, id: &str, from: Option<&str>) -> Result<Self, Problem> {
        let directory = project.root.join(&project.config.run.output_dir).join(id);
        let folder = directory.join(FOLDER);
        if !folder.join(MANIFEST).exists() {
            return Err(if directory.exists() {
                misuse(
                    format!("the run {id} has no checkpoints"),
                    "start it again; a test keeps them with `run.checkpoints: true`",
                )
            } else {
                misuse(
                    format!("there is no run {id}"),
                    format!("runs are the folders in {}", project.config.run.output_dir),
                )
            });
        }
        let _lock = store::lock(&folder).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => refusal(format!("the run {id} is still going on"), "wait for it to end"),
            _ => damaged(&folder, error),
        })?;
        let manifest: ResumeManifest = store::read(&folder.join(MANIFEST))?;
        let flows = manifest.flows.clone();
        let mut checkpoints = store::read_all(&folder)?;
        older::name_obstacles(project, &mut checkpoints);
        let mut resume = Self { id: id.to_owned(), folder, manifest, checkpoints, flows, _lock };
        let in_flight = InFlight::find(&directory.join("audit.jsonl"), &resume.flows, &resume.checkpoints);
        let in_flight = in_flight.map(|actions| resume.first_outside_cleanups(actions));
        match (from, &resume.manifest.resumed_by) {
            // With a step named, the run goes on even if the audit is damaged.
            (Some(step), _) => resume.start_from(project, step, in_flight.ok().flatten())?,
            (None, Some(heir)) => {
                return Err(refusal(
                    format!("the run {id} was resumed already, as {heir}"),
                    format!("pass `--resume {heir}`"),
                ));
            }
            (None, None) if resume.flows.iter().all(|flow| resume.has_cleaned_up(flow)) => {
                return Err(resume.cleaned_up());
            }
            (None, None) => in_flight?.map_or(Ok(()), |action| Err(resume.in_doubt(&action)))?,
        }
        Ok(resume)
    }

    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }

    pub fn behavior(&self) -> Behavior {
        self.manifest.behavior
    }

    pub(crate) fn is_set_up(&self) -> bool {
        self.manifest.is_set_up
    }

    /// Marks each clean-up that was in flight, so that the others can still run. Gives the first other action.
    fn first_outside_cleanups(&mut self, mut actions: Vec<InFlight>) -> Option<InFlight> {
        actions.retain(|action| {
            let last = self.checkpoints.iter_mut().rfind(|checkpoint| checkpoint.flow == action.flow);
            let cleaning = last.filter(|last| last.position.cleaning.is_some());
            let Some(cleanup) = cleaning.and_then(|last| last.position.cleanups.last_mut()) else { return true };
            cleanup.is_in_doubt = true;
            false
        });
        actions.into_iter().next()
    }

    fn has_cleaned_up(&self, flow: &Flow) -> bool {
        let position = self.checkpoint_of(&flow.name).map(|last| &last.position);
        position.is_some_and(|position| position.cleaning.is_some() && position.cleanups.is_empty())
    }

    fn cleaned_up(&self) -> Problem {
        refusal(
            format!("the run {} has cleaned up after itself, so its steps cannot go on", self.id),
            "start a new run",
        )
    }

    /// The saved inputs beneath those given now.
    pub(crate) fn inputs(&self, given: Values) -> Values {
        self.manifest.inputs.clone().into_iter().chain(given).collect()
    }

    /// The flows of the earlier run, even if only one of them goes on.
    pub(crate) fn all_flows(&self) -> &[Flow] {
        &self.manifest.flows
    }

    pub(crate) fn ensure_same_job(&self, project: &Project, inputs: &Inputs) -> Result<(), Problem> {
        if steps_hash(project, &self.manifest.flows, inputs) != self.manifest.steps_hash {
            return Err(refusal(
                format!("the steps or data rows have changed since the run {}", self.id),
                "undo the change, or start a new run",
            ));
        }
        let then = self.manifest.base_url.as_ref().map(|url| crate::Secrets::apart().text(url));
        match then.filter(|then| store::base_url(project).as_ref() != Some(then)) {
            Some(then) => {
                Err(refusal(format!("the run {} was against {then}", self.id), format!("pass `--base-url {then}`")))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn checkpoint_of(&self, flow: &str) -> Option<&Checkpoint> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.flow == flow)
    }

    pub(crate) fn hand_over(&self, heir: &str) -> Result<(), Problem> {
        store::write_manifest(
            &self.folder,
            &ResumeManifest { resumed_by: Some(heir.to_owned()), ..self.manifest.clone() },
        )
    }

    /// The last checkpoint before the action, if it lies outside the run of the story that sent it. A step of that
    /// story would then be taken for one of an earlier run.
    fn checkpoint_outside(&self, action: &InFlight) -> Option<&Checkpoint> {
        self.checkpoint_of(&action.flow).filter(|last| depth_before(last, &action.story, action.index).is_none())
    }

    fn in_doubt(&self, action: &InFlight) -> Problem {
        let step = step_id(&action.story, action.index);
        let frame = self.checkpoint_of(&action.flow).and_then(|last| last.position.frames.last());
        let turns = frame.filter(|frame| frame.story == action.story && frame.next == action.index);
        let after = match turns.and_then(|frame| frame.turns.as_ref()) {
            Some(turns) => format!("{step}.{}", turns.done + 2),
            None => step_id(&action.story, action.index + 1),
        };
        if let Some(last) = action.later.last() {
            let count = action.later.len() + 1;
            return refusal(
                format!(
                    "the run {} sent {count} side effects after its last checkpoint, from {step} to {last}",
                    self.id
                ),
                "see in its audit.jsonl and the application what is done, and name with `--from` the step to start at",
            );
        }
        let advice = match self.checkpoint_outside(action).and_then(|last| last.position.frames.last()) {
            Some(frame) => {
                let earlier = step_id(&frame.story, frame.next);
                format!("add `--from \"{earlier}\"` if it did not, or else a later step of \"{}\"", frame.story)
            }
            None => {
                format!("add `--from \"{step}\"` if it did not, and `--from \"{after}\"` or a later step if it did")
            }
        };
        refusal(
            format!("the run {} ended with {step} sent but not finished, so it may have happened", self.id),
            format!("look at the application; {advice}"),
        )
    }

    fn start_from(&mut self, project: &Project, step_id: &str, in_flight: Option<InFlight>) -> Result<(), Problem> {
        let stories = project.stories();
        let (step_id, turn) = without_turn(step_id);
        let named = story_and_index(step_id).and_then(|(name, index)| Some((*stories.get(name)?, index)));
        // One past the last step goes on after the story.
        let (story, index) = named.filter(|(story, index)| *index <= story.steps.len()).ok_or_else(|| {
            misuse(
                format!("there is no step \"{step_id}\""),
                "name it as in results.jsonl: the story, `#`, and its number from 1",
            )
        })?;
        if let Some(action) = in_flight {
            let is_open = |last: &Checkpoint| depth_before(last, &story.name, index).is_some();
            if action.story == story.name && self.checkpoint_outside(&action).is_some_and(|last| !is_open(last)) {
                return Err(self.in_doubt(&action));
            }
            // Several flows may have run the story, and this one is meant.
            self.checkpoints.sort_by_key(|checkpoint| checkpoint.flow == action.flow);
        }
        let mut chosen = self.nearest(project, story, index).ok_or_else(|| {
            misuse(
                format!("the run {} has no checkpoint before {step_id}", self.id),
                "choose a step of a story that it had started",
            )
        })?;
        let is_its_cleanup = |other: &Checkpoint| {
            let place = |checkpoint: &Checkpoint| (checkpoint.position.story, checkpoint.position.row);
            other.flow == chosen.flow && other.position.cleaning.is_some() && place(other) == place(&chosen)
        };
        if self.checkpoints.iter().any(is_its_cleanup) {
            return Err(self.cleaned_up());
        }
        if let Some(turn) = turn {
            move_to_turn(&mut chosen, &story.steps[index..], turn).ok_or_else(|| {
                misuse(format!("{step_id} is no loop that has turn {turn} to come"), "name a turn as in `Story#3.2`")
            })?;
        }
        self.flows.retain(|flow| flow.name == chosen.flow);
        self.checkpoints.retain(|other| other.flow == chosen.flow && other.seq <= chosen.seq);
        chosen.seq += 1;
        self.checkpoints.push(chosen);
        Ok(())
    }

    /// The latest checkpoint before the step, moved on to it.
    fn nearest(&self, project: &Project, story: &Story, index: usize) -> Option<Checkpoint> {
        let mut latest_first = self.checkpoints.iter().rev().filter(|it| it.position.cleaning.is_none());
        let within =
            latest_first.find_map(|checkpoint| Some((checkpoint, depth_before(checkpoint, &story.name, index)?)));
        let Some((checkpoint, depth)) = within else { return self.before_story(project, story, index) };
        let mut moved = checkpoint.clone();
        moved.position.frames.truncate(depth + 1);
        // What is passed over is taken to have happened, and a new page has lost it.
        let Position { frames, cleanups, .. } = &mut moved.position;
        if let Some(user) = frames[depth].user_after.take() {
            moved.user = user;
        }
        for (at, step) in story.steps.iter().enumerate().take(index).skip(frames[depth].next) {
            let inputs = frames[depth].inputs.clone();
            let acting = user_of(step.performer(), &moved.user)?;
            let unsaved = match moved.users.get_mut(&acting) {
                Some(session) => &mut session.unsaved,
                None if acting == MAIN_USER => &mut moved.session.unsaved,
                // A user with no session yet has lost nothing that a checkpoint could bring back.
                None => &mut Unsaved::default(),
            };
            if step.is_cleanup() {
                cleanups.push(Cleanup::at(frames.clone(), &moved.user));
            } else if let StepKind::SwitchUser(user) = &step.kind {
                moved.user = user_of(Some(user), &moved.user)?;
            } else if can_be_redone(step.action()) && step.is_plain() {
                let scope = Scope { story: story.name.clone(), inputs: inputs.clone(), ..moved.scope.clone() };
                unsaved.fills.push(Fill { step: at, scope, changed: BTreeMap::new() });
            } else if may_change_the_page(step) {
                unsaved.obstacle.get_or_insert_with(|| step.id.clone());
            }
            frames[depth] = Frame::new(story.name.clone(), at + 1, inputs);
        }
        Some(moved)
    }

    /// For a story of a flow that the run never reached.
    fn before_story(&self, project: &Project, story: &Story, index: usize) -> Option<Checkpoint> {
        self.flows.iter().find_map(|flow| {
            let last = self.checkpoint_of(&flow.name)?;
            let place =
                (last.position.story.checked_add(1)?..flow.stories.len()).find(|at| flow.stories[*at] == story.name)?;
            let at = |next: usize| vec![Frame::new(story.name.clone(), next, Values::new())];
            let put_off = (0..index)
                .filter(|earlier| story.steps[*earlier].is_cleanup())
                .map(|earlier| Cleanup::at(at(earlier), MAIN_USER));
            let cleanups = last.position.cleanups.iter().cloned().chain(put_off).collect();
            let position = Position { story: place, row: 0, frames: at(index), cleanups, cleaning: None };
            let mut moved = Checkpoint { position, user: MAIN_USER.to_owned(), ..last.clone() };
            let earlier = &flow.stories[last.position.story..place];
            let passed_over = story.steps[..index].iter().find(|step| may_change_the_page(step));
            moved.session.unsaved.obstacle = match passed_over {
                Some(step) => Some(step.id.clone()),
                None if earlier.len() > 1 || !has_finished(last, project) => {
                    Some(format!("the story \"{}\"", earlier.last()?))
                }
                None => moved.session.unsaved.obstacle,
            };
            Some(moved)
        })
    }
}

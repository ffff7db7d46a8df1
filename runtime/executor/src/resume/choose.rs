//! Where an earlier run goes on from, and whether it safely can.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::Value;
use yam_formats::checkpoint::{Checkpoint, Fill, Flow, Frame, Position, Undertaking, Values};
use yam_formats::plan::Story;
use yam_formats::run::Behavior;
use yam_formats::{Exit, Problem};

use super::meaning::steps_hash;
use super::store::{self, FOLDER, UNDERTAKING, damaged};
use crate::inputs::Inputs;
use crate::run::Project;

pub struct Resume {
    id: String,
    folder: PathBuf,
    undertaking: Undertaking,
    /// Those that the new run inherits. Each flow goes on from its last.
    pub(super) checkpoints: Vec<Checkpoint>,
    flows: Vec<Flow>,
    _lock: File,
}

fn refusal(message: String, next: impl Into<String>) -> Problem {
    Problem::new(Exit::CANNOT_RESUME, "cannot-resume", message, next)
}

fn misuse(message: String, next: impl Into<String>) -> Problem {
    Problem::usage("cannot-resume", message, next)
}

impl Resume {
    pub fn open(project: &Project, id: &str, from: Option<&str>) -> Result<Self, Problem> {
        let directory = project.root.join(&project.config.run.output_dir).join(id);
        let folder = directory.join(FOLDER);
        if !folder.join(UNDERTAKING).exists() {
            return Err(match directory.exists() {
                true => misuse(
                    format!("the run {id} has no checkpoints"),
                    "start it again; a test keeps them with `run.checkpoints: true`",
                ),
                false => misuse(
                    format!("there is no run {id}"),
                    format!("runs are the folders in {}", project.config.run.output_dir),
                ),
            });
        }
        let _lock = store::lock(&folder).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => refusal(format!("the run {id} is still going on"), "wait for it to end"),
            _ => damaged(&folder, error),
        })?;
        let undertaking: Undertaking = store::read(&folder.join(UNDERTAKING))?;
        let (flows, checkpoints) = (undertaking.flows.clone(), store::read_all(&folder)?);
        let mut resume = Self { id: id.to_owned(), folder, undertaking, checkpoints, flows, _lock };
        match (from, &resume.undertaking.resumed_by) {
            (Some(step), _) => resume.start_from(project, step)?,
            (None, Some(heir)) => {
                return Err(refusal(
                    format!("the run {id} was resumed already, as {heir}"),
                    format!("pass `--resume {heir}`"),
                ));
            }
            (None, None) => resume.ensure_nothing_in_flight(&directory.join("audit.jsonl"))?,
        }
        Ok(resume)
    }

    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }

    pub fn behavior(&self) -> Behavior {
        self.undertaking.behavior
    }

    /// The saved inputs beneath those given now.
    pub(crate) fn inputs(&self, given: Values) -> Values {
        self.undertaking.inputs.clone().into_iter().chain(given).collect()
    }

    /// The flows of the earlier run, even if only one of them goes on.
    pub(crate) fn all_flows(&self) -> &[Flow] {
        &self.undertaking.flows
    }

    pub(crate) fn ensure_same_job(&self, project: &Project, inputs: &Inputs) -> Result<(), Problem> {
        if steps_hash(project, &self.undertaking.flows, inputs) != self.undertaking.steps_hash {
            return Err(refusal(
                format!("the steps or data rows have changed since the run {}", self.id),
                "undo the change, or start a new run",
            ));
        }
        match self.undertaking.base_url.as_ref().filter(|then| store::base_url(project).as_ref() != Some(then)) {
            Some(then) => {
                Err(refusal(format!("the run {} was against {then}", self.id), format!("pass `--base-url {then}`")))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn checkpoint_of(&self, flow: &str) -> Option<&Checkpoint> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.flow == flow)
    }

    pub(super) fn hand_over(&self, heir: &str) -> Result<(), Problem> {
        store::write_undertaking(
            &self.folder,
            &Undertaking { resumed_by: Some(heir.to_owned()), ..self.undertaking.clone() },
        )
    }

    /// A side effect that was announced after its flow's last checkpoint may or may not have happened.
    fn ensure_nothing_in_flight(&self, audit: &Path) -> Result<(), Problem> {
        let saved: BTreeMap<&str, u64> =
            self.checkpoints.iter().map(|checkpoint| (checkpoint.flow.as_str(), checkpoint.audit_seq)).collect();
        let mut lines =
            BufReader::new(File::open(audit).map_err(|error| damaged(audit, error))?).split(b'\n').peekable();
        let (mut sent, mut count): (Vec<Value>, u64) = (Vec::new(), 0);
        while let Some(line) = lines.next() {
            let line: Value = match serde_json::from_slice(&line.map_err(|error| damaged(audit, error))?) {
                Ok(line) => line,
                // A line that a crash cut short was never followed by its action.
                Err(_) if lines.peek().is_none() => break,
                Err(error) => return Err(damaged(audit, error)),
            };
            let flow = line["flow"].as_str().unwrap_or_default();
            let is_unsaved =
                self.flows.iter().any(|own| own.name == flow) && count >= saved.get(flow).copied().unwrap_or_default();
            count += 1;
            if is_unsaved && line["sideEffect"] == true {
                sent.push(line);
            } else if line["delivered"] == false {
                let own = sent.iter().rposition(|sending| sending["flow"] == flow);
                own.filter(|at| sent[*at]["call"] == line["call"]).map(|at| sent.remove(at));
            }
        }
        if saved.values().any(|seq| *seq > count) {
            return Err(damaged(audit, "it is shorter than it was"));
        }
        let Some(step) = sent.first().and_then(|line| line["stepId"].as_str()) else { return Ok(()) };
        let (story, number) = step.rsplit_once('#').unwrap_or_default();
        let after = format!("{story}#{}", number.parse::<u32>().unwrap_or_default().saturating_add(1));
        Err(refusal(
            format!("the run {} ended with {step} sent but not finished, so it may have happened", self.id),
            format!(
                "look at the application; add `--from \"{step}\"` if it did not, and `--from \"{after}\"` or a later step if it did"
            ),
        ))
    }

    fn start_from(&mut self, project: &Project, step_id: &str) -> Result<(), Problem> {
        let stories = project.stories();
        let named = step_id
            .rsplit_once('#')
            .and_then(|(name, number)| Some((*stories.get(name)?, number.parse::<usize>().ok()?.checked_sub(1)?)));
        // One past the last step goes on after the story.
        let (story, index) = named.filter(|(story, index)| *index <= story.steps.len()).ok_or_else(|| {
            misuse(
                format!("there is no step \"{step_id}\""),
                "name it as in results.jsonl: the story, `#`, and its number from 1",
            )
        })?;
        let mut chosen = self.nearest(story, index).ok_or_else(|| {
            misuse(
                format!("the run {} has no checkpoint before {step_id}", self.id),
                "choose a step of a story that it had started",
            )
        })?;
        self.flows.retain(|flow| flow.name == chosen.flow);
        self.checkpoints.retain(|other| other.flow == chosen.flow && other.seq <= chosen.seq);
        chosen.seq += 1;
        self.checkpoints.push(chosen);
        Ok(())
    }

    /// The latest checkpoint before the step, moved on to it.
    fn nearest(&self, story: &Story, index: usize) -> Option<Checkpoint> {
        let within = self.checkpoints.iter().rev().find_map(|checkpoint| {
            let frames = &checkpoint.position.frames;
            let depth = frames.iter().position(|frame| frame.story == story.name)?;
            (frames[depth].next + usize::from(depth + 1 < frames.len()) <= index).then_some((checkpoint, depth))
        });
        let Some((checkpoint, depth)) = within else { return self.before_story(story, index) };
        let mut moved = checkpoint.clone();
        moved.position.frames.truncate(depth + 1);
        let frame = &mut moved.position.frames[depth];
        // What is passed over is taken to have happened, and a new page has lost it.
        for step in (frame.next..index).filter(|at| story.steps[*at].action.fills_a_field()) {
            let unsaved = &mut moved.session.unsaved;
            let mut scope = moved.scope.clone();
            (scope.story, scope.inputs) = (story.name.clone(), frame.inputs.clone());
            unsaved.since.get_or_insert(story.steps[step].id.clone());
            match story.steps[step].guard {
                None => unsaved.fills.push(Fill { step, scope, changed: BTreeMap::new() }),
                Some(_) => unsaved.obstacle = Some(story.steps[step].id.clone()),
            }
        }
        frame.next = index;
        Some(moved)
    }

    /// For a story of a flow that the run never reached.
    fn before_story(&self, story: &Story, index: usize) -> Option<Checkpoint> {
        self.flows.iter().find_map(|flow| {
            let last = self.checkpoint_of(&flow.name)?;
            let place =
                (last.position.story.checked_add(1)?..flow.stories.len()).find(|at| flow.stories[*at] == story.name)?;
            let frames = vec![Frame { story: story.name.clone(), next: index, inputs: Values::new() }];
            let mut moved = Checkpoint { position: Position { story: place, row: 0, frames }, ..last.clone() };
            if let Some(fill) = story.steps[..index].iter().find(|step| step.action.fills_a_field()) {
                (moved.session.unsaved.obstacle, moved.session.unsaved.since) = (Some(fill.id.clone()), None);
            }
            Some(moved)
        })
    }
}

//! Where in its stories a session is, and the values that it has there. A flow runner moves it along.

use yam_formats::run::checkpoint::{Frame, Scope, Values};

use super::session::Session;

/// What a story's caller had, to be put back when the story ends.
pub(crate) struct CallerState {
    story: String,
    inputs: Values,
    depth: usize,
}

/// Where a session was before a clean-up took it elsewhere.
pub(crate) struct Whereabouts {
    frames: Vec<Frame>,
    scope: Scope,
}

impl Session {
    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    pub(crate) fn replace_scope(&mut self, scope: Scope) -> Scope {
        std::mem::replace(&mut self.scope, scope)
    }

    /// The stories that are running, outermost first.
    pub(crate) fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub(crate) fn set_in_last_story(&mut self, is_last: bool) {
        self.is_in_last_story = is_last;
    }

    /// Makes the story the current one. It has no inputs until it is [started](Self::start_story).
    pub(crate) fn enter_story(&mut self, name: &str) -> CallerState {
        CallerState {
            story: std::mem::replace(&mut self.scope.story, name.to_owned()),
            inputs: std::mem::take(&mut self.scope.inputs),
            depth: self.frames.len(),
        }
    }

    /// Gives the current story its inputs. It keeps its earlier captures only if it is resumed.
    pub(crate) fn start_story(&mut self, inputs: Values, resumed: Option<&Frame>) {
        if resumed.is_none() {
            self.scope.captures.remove(&self.scope.story);
        }
        self.frames.push(match resumed {
            Some(frame) => Frame { inputs: inputs.clone(), ..frame.clone() },
            None => Frame::new(self.scope.story.clone(), 0, inputs.clone()),
        });
        self.scope.inputs = inputs;
    }

    /// Sets which step of the innermost story comes next.
    pub(crate) fn move_to_step(&mut self, next: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.next = next;
        }
    }

    /// Goes back into the stories that were running at an `Afterwards` line, with the captures of the innermost.
    pub(crate) fn return_to(&mut self, mut frames: Vec<Frame>, captures: Option<Values>) -> Whereabouts {
        // A line that a resumed run passed over has no inputs of its own.
        if let ([own], [first, ..]) = (&self.frames[..], &mut frames[..])
            && own.story == first.story
        {
            first.inputs.clone_from(&own.inputs);
        }
        let own = Whereabouts { frames: std::mem::replace(&mut self.frames, frames), scope: self.scope.clone() };
        if let Some(frame) = self.frames.last() {
            self.scope.story.clone_from(&frame.story);
            self.scope.inputs.clone_from(&frame.inputs);
            self.scope.captures.extend(captures.map(|captures| (frame.story.clone(), captures)));
        }
        own
    }

    pub(crate) fn come_back(&mut self, Whereabouts { frames, scope }: Whereabouts) {
        self.frames = frames;
        self.scope = scope;
    }

    pub(crate) fn leave_story(&mut self, caller: CallerState) {
        self.frames.truncate(caller.depth);
        self.scope.story = caller.story;
        self.scope.inputs = caller.inputs;
    }

    /// Tells the repairs that were used whether their story passed. Call it at the end of each of the flow's own
    /// stories.
    pub(crate) fn judge_repairs(&mut self, story_passed: bool) {
        self.shared.repairs.judge(&self.resolver.take_repairs_in_use(), story_passed);
    }
}

//! Whether the steps that a resumed flow has left need the page that it was on.

use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::step::Step;
use yam_formats::run::checkpoint::{Cleaning, Frame};

use super::runner::FlowRunner;

impl<'a> FlowRunner<'a> {
    pub(super) fn next_step_on_the_page(&self) -> Option<&'a Step> {
        let steps_of = |name: &str| self.shared.story(name).map_or(&[][..], |story| &story.steps);
        let innermost = self.resuming.len().saturating_sub(1);
        let rest = |(depth, frame): (usize, &Frame)| {
            // The step that is running an inner story is over with that story, unless it has more turns.
            let has_more_turns = frame.turns.as_ref().is_some_and(|turns| turns.done + 1 < turns.count);
            steps_of(&frame.story).iter().skip(frame.next + usize::from(depth < innermost && !has_more_turns))
        };
        let has_more_rows = |name: &&String| self.state.run.inputs.rows(name).len() > self.row_index + 1;
        let again = self.flow.stories.get(self.story_index).filter(has_more_rows);
        let later = again
            .into_iter()
            .chain(self.flow.stories.iter().skip(self.story_index + 1))
            .flat_map(|name| steps_of(name));
        let has_failed = self.cleaning == Some(Cleaning::AfterFailing);
        let own = self.resuming.iter().enumerate().rev().flat_map(rest);
        let (own_cleanups, own): (Vec<_>, Vec<_>) =
            if has_failed { Default::default() } else { own.partition(|step| step.is_cleanup()) };
        let put_off = self.cleanups.iter().rev().filter_map(|cleanup| {
            let frame = cleanup.frames.last()?;
            steps_of(&frame.story).get(frame.next)
        });
        own.into_iter()
            .chain(own_cleanups.into_iter().rev())
            .chain(put_off)
            .chain(later)
            .find_map(|step| self.first_on_the_page(step, 0))
    }

    fn first_on_the_page(&self, step: &'a Step, depth: usize) -> Option<&'a Step> {
        let callee = step.story_call().and_then(|invoke| self.shared.story(&invoke.story));
        match (callee, &step.guard) {
            (_, Some(guard)) if guard.check.needs_a_page() || callee.is_some() => Some(step),
            (Some(story), _) if depth < MAX_DEPTH => {
                story.steps.iter().find_map(|step| self.first_on_the_page(step, depth + 1))
            }
            _ => step.needs_a_page().then_some(step),
        }
    }
}

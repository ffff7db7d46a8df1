//! What a session gathers for its flow's trace, if that keeps one.

use tokio::time::timeout;
use yam_driver::Ref;
use yam_formats::plan::step::Step;
use yam_formats::run::trace::View;
use yam_formats::run::{Status, StepResult};

use super::session::Session;
use crate::attempt::Memo;
use crate::shared::TIME_FOR_A_PICTURE;
use crate::traces::{Sight, Tracer};

impl Session {
    /// It must come before the session opens.
    pub(crate) fn start_trace(&mut self) {
        self.history = Some(self.tracer.insert(Tracer::new()).history.clone());
    }

    pub(crate) fn tracer(&mut self) -> &mut Option<Tracer> {
        &mut self.tracer
    }

    pub(super) async fn copy_page(&mut self, element: Option<Ref>, is_before: bool) -> Option<View> {
        let tracer = if self.is_lost { None } else { self.tracer.as_mut() }?;
        let secrets = self.shared.secrets.spelled_out();
        let copying = self.seat.surface.as_mut()?.documents()?.copy(element, &secrets, &tracer.known_files);
        let copy = timeout(TIME_FOR_A_PICTURE, copying).await.ok()?.ok()?;
        Some(tracer.keep_page(copy, is_before))
    }

    /// A page that is being left cannot be copied, and a failure is worth the wait for the next.
    async fn copy_page_of_failure(&mut self, element: Option<Ref>) -> Option<View> {
        if let Some(view) = self.copy_page(element, false).await {
            return Some(view);
        }
        timeout(TIME_FOR_A_PICTURE, self.screen().ok()?.page()).await.ok()?.ok()?;
        self.copy_page(element, false).await
    }

    /// Notes what there is to see at the end of a step, or of something that has failed outside all steps.
    pub(crate) async fn keep_sight(&mut self, result: &StepResult, step: Option<&Step>, memo: &mut Memo) {
        if self.tracer.is_none() {
            return;
        }
        let view = match memo.view_before.take() {
            _ if result.status == Status::Failed => self.copy_page_of_failure(memo.handle).await,
            Some(view) => Some(view),
            None if step.is_some_and(Step::needs_a_page) => self.copy_page(memo.handle, false).await,
            None => None,
        };
        let references = step.into_iter().flat_map(Step::references);
        let values = references.filter_map(|it| Some((it.to_string(), self.values().text(&it).ok()?))).collect();
        if let Some(tracer) = &mut self.tracer {
            tracer.keep_sight(result, Sight { view, values, request: memo.request.take() });
        }
    }
}

//! Captures and screenshots.

use std::time::Duration;

use serde_json::Value;
use yam_driver::{Probe, Ref};
use yam_formats::plan::step::{Capture, CaptureSource, Step};
use yam_formats::run::{Failure, FailureClass};
use yam_matching::ground::Use;

use crate::Failed;
use crate::resolve::Sought;
use crate::step::Trace;
use crate::step::quiet::Awaited;
use crate::step::retry::{Attempt, Retry, Wait};
use crate::step::session::Session;

const TIME_BEFORE_A_PICTURE: Duration = Duration::from_secs(2);

struct Observe<'a> {
    step: &'a Step,
    sought: Option<Sought<'a>>,
}

impl Attempt for Observe<'_> {
    async fn attempt(&mut self, session: &mut Session<'_>, trace: &mut Trace, wait: Wait) -> Result<Value, Retry> {
        let element = match &self.sought {
            Some(sought) => Some(session.find(sought, trace, wait).await?.handle),
            None => None,
        };
        match &self.step.capture {
            Some(capture) => capture_from(session, capture, element).await,
            None => take_screenshot(session, self.step, element, trace).await,
        }
    }
}

async fn capture_from(session: &mut Session<'_>, capture: &Capture, element: Option<Ref>) -> Result<Value, Retry> {
    let Some(element) = element else {
        let page = session.surface()?.page().await?;
        return Ok(if capture.from == CaptureSource::Title { page.title } else { page.url }.into());
    };
    let probe = Probe { text: capture.attribute.is_none(), attribute: capture.attribute.clone(), style: None };
    let reading = session.read(element, &probe).await?;
    let text = reading.text.into_iter().next();
    Ok(match capture.from {
        CaptureSource::Attribute => reading.attribute,
        CaptureSource::Value => reading.value.or(text),
        _ => text,
    }
    .into())
}

async fn take_screenshot(
    session: &mut Session<'_>,
    step: &Step,
    element: Option<Ref>,
    trace: &mut Trace,
) -> Result<Value, Retry> {
    let name = step.value("name").map(|name| session.values().text(name)).transpose()?;
    let name = name.map_or_else(|| step.id.clone(), |name| session.shared.secrets.text(name.trim_end_matches(".png")));
    let secrets = session.shared.secrets.spelled_out();
    let picture = session.surface()?.picture(element, &secrets).await?;
    let saved = session.shared.journal.attach("screenshots", &name, picture.extension, &picture.bytes);
    let path =
        saved.map_err(|problem| Failure::new(FailureClass::Infrastructure, problem.message).next(problem.next))?;
    trace.screenshot = Some(session.shown_path(&path));
    Ok(Value::Null)
}

impl Session<'_> {
    pub(super) async fn observe(&mut self, step: &Step, trace: &mut Trace) -> Result<Value, Failed> {
        let reads_text = step.capture.as_ref().is_some_and(|capture| capture.attribute.is_none());
        let purpose = if reads_text { Use::Read } else { Use::Look };
        let sought = step.target.as_ref().map(|target| self.seek(step, target, purpose, false)).transpose()?;
        let limit = Duration::from_millis(step.timeout_ms);
        // A picture concludes nothing, so it is taken whatever is still going on.
        let waited = match step.capture {
            Some(_) => self.require_quiet(limit, trace).await,
            None => self.wait_for_quiet(Awaited::Answers, TIME_BEFORE_A_PICTURE).await.map(drop),
        };
        if let Err(reason) = waited {
            return Err(self.give_up(reason, trace, limit).await);
        }
        self.retry(step, trace, limit, Observe { step, sought }).await
    }
}

//! Captures and screenshots.

use std::time::Duration;

use serde_json::Value;
use yam_driver::Probe;
use yam_formats::number;
use yam_formats::plan::step::{ReadSource, Step, Target};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::quiet::Awaited;
use crate::attempt::{Retry, Wait};
use crate::resolve::Sought;
use crate::step::purpose_of;
use crate::step::retry::Attempt;
use crate::step::session::Session;
use crate::values::data_failure;

const TIME_BEFORE_A_PICTURE: Duration = Duration::from_secs(2);

struct Read<'a> {
    source: &'a ReadSource,
    sought: Option<Sought<'a>>,
}

impl Attempt for Read<'_> {
    type Output = Value;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Value, Retry> {
        if let ReadSource::Count(set) = self.source {
            let members = session.contents_of(set, None, self.sought.as_ref(), memo, wait).await?;
            return Ok(session.count_of(&members).await?.into());
        }
        let Some(sought) = &self.sought else {
            let page = session.screen()?.page().await?;
            return Ok(if *self.source == ReadSource::Title { page.title } else { page.url }.into());
        };
        let element = session.find(sought, memo, wait).await?.handle;
        if let ReadSource::Attribute(_, name) = self.source {
            let probe = Probe { attribute: Some(name.clone()), ..Probe::default() };
            return Ok(session.read(element, &probe).await?.attribute.into());
        }
        let notation = matches!(self.source, ReadSource::Number(_));
        let reading = session.read(element, &Probe { text: true, notation, ..Probe::default() }).await?;
        if notation {
            let unclear = |why| Retry::Again(data_failure(format!("{} {why}", sought.target.phrase)));
            return Ok(number::read(&session.values().number_in(&reading).map_err(unclear)?).unwrap_or_default());
        }
        let text = reading.text.into_iter().next();
        Ok(if let ReadSource::Value(_) = self.source { reading.value.or(text) } else { text }.into())
    }
}

struct Photograph<'a> {
    /// The name of the picture's file.
    name: String,
    sought: Option<Sought<'a>>,
}

impl Attempt for Photograph<'_> {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<(), Retry> {
        let element = match &self.sought {
            Some(sought) => Some(session.find(sought, memo, wait).await?.handle),
            None => None,
        };
        let secrets = session.shared.secrets.spelled_out();
        let picture = session.screen()?.picture(element, &secrets).await?;
        let saved = session.shared.journal.attach("screenshots", &self.name, picture.extension, &picture.bytes);
        let path =
            saved.map_err(|problem| Failure::new(FailureClass::Infrastructure, problem.message).next(problem.next))?;
        memo.screenshot = Some(session.shared.shown_path(&path));
        Ok(())
    }
}

impl Session {
    pub(super) async fn read_value(
        &mut self,
        step: &Step,
        source: &ReadSource,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let sought = source.target().map(|target| self.seek(step, target, purpose_of(step), false)).transpose()?;
        self.pause_for_quiet(Awaited::Everything, step.limit(), memo).await?.conclude_for_a_value(memo)?;
        self.retry(step, memo, step.limit(), Read { source, sought }).await
    }

    pub(super) async fn take_screenshot(
        &mut self,
        step: &Step,
        name: Option<&ValueRef>,
        of: Option<&Target>,
        memo: &mut Memo,
    ) -> Result<Value, Failed> {
        let sought = of.map(|target| self.seek(step, target, purpose_of(step), false)).transpose()?;
        let name = match name {
            Some(name) => self.shared.secrets.text(self.values().text(name)?.trim_end_matches(".png")),
            None => step.id.clone(),
        };
        // A picture concludes nothing, so it is taken whatever is still going on.
        self.pause_for_quiet(Awaited::Answers, TIME_BEFORE_A_PICTURE, memo).await?;
        self.retry(step, memo, step.limit(), Photograph { name, sought }).await?;
        Ok(Value::Null)
    }
}

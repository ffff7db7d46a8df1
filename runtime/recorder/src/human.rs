//! Asks a person to click on each element.

use std::time::Duration;

use async_trait::async_trait;
use yam_driver::{Fault, Gesture, Prompt, Surface};
use yam_executor::{Ask, ElementPicker, Pick};
use yam_formats::bindings::Provenance;
use yam_formats::run::{Failure, FailureClass};

pub struct Human {
    /// How long the person has for each phrase.
    pub deadline: Duration,
}

pub(crate) fn prompt_for(ask: Ask) -> Prompt {
    let phrase = ask.secrets.prose(&ask.phrase.fill(&ask.target.phrase), &[&ask.target.phrase]);
    Prompt::Pick { phrase, step: ask.step.to_owned(), may_be_missing: ask.may_be_missing }
}

#[async_trait]
impl ElementPicker for Human {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault> {
        let prompt = prompt_for(ask);
        let late = |_| {
            Fault::Failed(
                FailureClass::Locator,
                format!("nobody pointed at {} within {:?}", ask.target.phrase, self.deadline),
            )
        };
        Ok(match tokio::time::timeout(self.deadline, surface.person()?.attend(&prompt)).await.map_err(late)?? {
            Gesture::Pointed { element } => Pick::Pointed(element, Provenance::free("human", "pick").into()),
            Gesture::Absent => {
                Pick::Nothing(Failure::new(FailureClass::Locator, format!("{} is not on the page", ask.target.phrase)))
            }
            _ => Pick::Stop,
        })
    }

    fn patience(&self) -> Duration {
        self.deadline
    }
}

//! Binds as the local gateway does, and asks someone instead of refusing. The page stays open meanwhile.

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{mpsc, oneshot};
use yam_driver::{Fault, Ref, Surface, Tree};
use yam_executor::{Ask, ElementPicker, Pick, Secrets};
use yam_formats::bindings::Provenance;

use crate::Local;
use crate::refusals::{candidates, final_refusal, is_unchanged};

pub struct Asking {
    pub questions: mpsc::Sender<Question>,
    /// How long an answer may take.
    pub deadline: Duration,
}

/// Which element a phrase means. Dropping the question unanswered lets the refusal stand.
pub struct Question {
    pub step: String,
    pub phrase: String,
    pub why: String,
    pub tree: Tree,
    /// The nodes that the phrase fits equally well, or else comes closest to.
    pub candidates: Vec<usize>,
    pub secrets: Secrets,
    pub answer: oneshot::Sender<Ref>,
}

#[async_trait]
impl ElementPicker for Asking {
    async fn pick(&self, ask: Ask<'_>, surface: &mut dyn Surface) -> Result<Pick, Fault> {
        let pick = Local.pick(ask, surface).await?;
        let Some(why) = final_refusal(&pick, ask).map(|failure| failure.message.clone()) else { return Ok(pick) };
        let mut tree = ask.tree.clone();
        loop {
            let Ok(Some(element)) = tokio::time::timeout(self.deadline, self.ask(ask, &why, tree.clone())).await else {
                return Ok(pick);
            };
            let now = surface.screen()?.drawn_tree().await?;
            if is_unchanged(element, &tree, &now) {
                return Ok(Pick::Pointed(element, Provenance::free("answer", "pick").into()));
            }
            // The page has moved on since the question, so the answer may be about another element by now.
            tree = now;
        }
    }

    fn patience(&self) -> Duration {
        self.deadline
    }
}

impl Asking {
    async fn ask(&self, ask: Ask<'_>, why: &str, tree: Tree) -> Option<Ref> {
        let candidates = candidates(&tree, ask);
        let (answer, answered) = oneshot::channel();
        let phrase = ask.target.phrase.clone();
        let why = ask.secrets.prose(why, &[&phrase]);
        let question =
            Question { step: ask.step.to_owned(), phrase, why, tree, candidates, secrets: ask.secrets.clone(), answer };
        self.questions.send(question).await.ok()?;
        answered.await.ok()
    }
}

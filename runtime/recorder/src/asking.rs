//! Binds as the local gateway does, and asks someone instead of refusing. The page stays open meanwhile.

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{mpsc, oneshot};
use yam_driver::{Fault, Ref, Surface, Tree};
use yam_executor::{Ask, ElementPicker, Pick, Secrets};
use yam_formats::bindings::Provenance;
use yam_matching::describe::naming;
use yam_matching::ground::{Grounding, ground};

use crate::Local;

const MOST_CANDIDATES: usize = 8;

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
        let why = match &pick {
            Pick::Unsure(failure) if ask.is_last => failure.message.clone(),
            Pick::Nothing(failure) if ask.is_last && !ask.may_be_missing => failure.message.clone(),
            _ => return Ok(pick),
        };
        let mut tree = ask.tree.clone();
        loop {
            let Ok(Some(element)) = tokio::time::timeout(self.deadline, self.ask(ask, &why, tree.clone())).await else {
                return Ok(pick);
            };
            let now = surface.screen()?.drawn_tree().await?;
            let label_in = |tree: &Tree| tree.find(element).map(|at| tree[at].label().to_owned());
            if label_in(&now).is_some() && label_in(&now) == label_in(&tree) {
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
        let mut candidates = match ground(&tree, ask.phrase, ask.purpose) {
            Grounding::Several(tied) => tied,
            _ => naming::closest(&tree, ask.phrase, MOST_CANDIDATES),
        };
        candidates.truncate(MOST_CANDIDATES);
        let (answer, answered) = oneshot::channel();
        let phrase = ask.target.phrase.clone();
        let why = ask.secrets.prose(why, &[&phrase]);
        let question =
            Question { step: ask.step.to_owned(), phrase, why, tree, candidates, secrets: ask.secrets.clone(), answer };
        self.questions.send(question).await.ok()?;
        answered.await.ok()
    }
}

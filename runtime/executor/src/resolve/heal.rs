//! Repairs an entry that no longer finds its element. The step then goes through the new entry as any replay would.

use std::time::Instant;

use yam_driver::{Located, Quiet, Tree};
use yam_formats::bindings::healing::{Outcome, Repair};
use yam_formats::bindings::{Entry, Provenance};
use yam_formats::run::audit::{AuditEvent, HealAttempt};
use yam_matching::describe::naming;
use yam_matching::ground::pointed_at;
use yam_matching::heal::{Bar, Lost, Relocalized, Verdict, relocalize};
use yam_matching::locate::pattern;

use super::by_entry::is_only_hidden;
use super::finder::{Finder, TIME_TO_SETTLE};
use super::sought::Sought;
use crate::Failed;
use crate::attempt::{Memo, Retry};
use crate::bindings::entries::{Recorded, filled};
use crate::blocking::off_thread;
use crate::hooks::{Ask, Pick};
use crate::log::journal::About;

fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}

/// Why no element was chosen.
fn doubt(tree: &Tree, found: &Relocalized, bar: Bar) -> (Outcome, String) {
    let [best, next] = [found.best, found.runner_up].map(|ranked| ranked.map(|it| naming::describe(&tree[it.node])));
    match (found.verdict, best.zip(found.best), next) {
        (Verdict::Ambiguous, Some((best, _)), Some(next)) => {
            (Outcome::Ambiguous, format!("{best} and {next} are both like it"))
        }
        (Verdict::Neighbour, Some((best, _)), _) => {
            (Outcome::NotFound, format!("{best} is like it, but may be another element that stood beside it"))
        }
        (_, Some((best, ranked)), _) => (
            Outcome::NotFound,
            format!("the closest is {best}, at {:.2} of the {} needed", ranked.score, bar.threshold),
        ),
        _ => (Outcome::NotFound, "nothing on the page is enough like it".to_owned()),
    }
}

impl Finder<'_> {
    /// Gives [`Retry::Afresh`] when there is a new entry to try, and otherwise the failure with the reason added.
    pub(crate) async fn heal(
        &mut self,
        sought: &Sought<'_>,
        broken: &Entry,
        located: &Located,
        failure: Failed,
        memo: &mut Memo,
    ) -> Result<Failed, Retry> {
        if is_only_hidden(broken, located) || self.shared.entries.is_repair(&sought.target.id, broken, &memo.pending) {
            return Ok(failure);
        }
        self.surface.settle(Quiet::Page, TIME_TO_SETTLE).await;
        let clock = Instant::now();
        let tree = self.screen()?.drawn_tree().await?;
        let config = &self.shared.project.config.heal;
        let bar = Bar { threshold: config.relocalize_threshold.0, margin: config.margin.0 };
        let entry = filled(broken, &sought.phrase);
        let phrase = sought.phrase.clone();
        let purpose = sought.purpose;
        let others = self.shared.entries.beside(&sought.target.id, broken);
        let search = move || {
            let lost = Lost { entry: &entry, phrase: &phrase, purpose, others: &others };
            let found = relocalize(&phrase.page(&tree), &lost, bar);
            (found, tree)
        };
        let (found, tree) = off_thread(search).await;
        let took = clock.elapsed();
        let (outcome, why) = doubt(&tree, &found, bar);
        let clean = |text: &str| self.shared.secrets.prose(text, &[&sought.target.phrase]);
        let mut repair = Repair {
            url: Some(self.shared.secrets.text(&tree.url)),
            score: found.best.map(|best| rounded(best.score)),
            runner_up_score: found.runner_up.map(|next| rounded(next.score)),
            runner_up: found.runner_up.map(|next| clean(&naming::describe(&tree[next.node]))),
            message: Some(clean(&why)),
            ..Repair::new(&sought.target.id, Some(&sought.target.phrase), outcome)
        };
        let chosen = match found.best {
            Some(best) if found.verdict == Verdict::Found => {
                Some((best.node, Outcome::Repaired, broken.provenance.clone()))
            }
            _ => self.reground(sought, &tree).await?.map(|(node, by)| (node, Outcome::Regrounded, by)),
        };
        let mut replacement = None;
        if let Some((node, outcome, provenance)) = chosen {
            let element = self.shared.secrets.prose(&naming::mention(&tree, node, sought.purpose), &[]);
            let found = pointed_at(&sought.phrase.page(&tree), &sought.phrase, sought.purpose, node);
            replacement = self.make_entry(sought.wanted(), &tree, &found, provenance).await?;
            (repair.outcome, repair.message) = match &mut replacement {
                Some(Recorded { entry, .. }) => {
                    inherit_from(broken, entry, &tree.url);
                    entry.verified = true;
                    repair.candidates = entry.candidates.iter().map(|candidate| candidate.by).collect();
                    (outcome, None)
                }
                None => (Outcome::Unverified, Some(format!("nothing about {element} would find it again"))),
            };
            repair.picture =
                self.portray(tree[node].handle.unwrap_or_default(), &format!("healed-{}", sought.target.id)).await;
            repair.element = Some(element);
        }
        let duration_ms = took.as_millis() as u64;
        let detail =
            HealAttempt { element: repair.id.clone(), outcome: repair.outcome, score: repair.score, duration_ms };
        self.shared.journal.audit(About { step_id: &sought.step.id, ..self.about }, &AuditEvent::Heal { detail });
        let why = repair.message.clone();
        self.shared.repairs.add(repair, broken.clone(), replacement.clone());
        match replacement {
            Some(recorded) => {
                memo.pending.push(Recorded { is_repair: true, ..recorded });
                Err(Retry::Afresh)
            }
            None => Ok(failure
                .finding("healing", why.unwrap_or_default())
                .next("if it is still there, call it what the page does, and run `yam record --all --rebind`")),
        }
    }

    async fn reground(&mut self, sought: &Sought<'_>, tree: &Tree) -> Result<Option<(usize, Provenance)>, Retry> {
        let Some(model) = self.shared.hooks.regrounder.as_deref() else { return Ok(None) };
        let ask =
            Ask { may_infer: true, has_waited: true, is_last: true, ..sought.question(tree, &self.shared.secrets) };
        Ok(match self.stop.run_until_cancelled(model.pick(ask, self.surface)).await.ok_or(Retry::Stopped)?? {
            Pick::Element(found, provenance) => Some((found.node, *provenance)),
            _ => None,
        })
    }

    /// Marks the step as healed, and the story as one that the repair must see through.
    pub(super) fn note_use_of_repair(&mut self, sought: &Sought<'_>, memo: &mut Memo) {
        for (index, repair) in self.shared.repairs.serving(&sought.target.id, &self.resolver.url) {
            let how = match (repair.outcome, repair.score) {
                (Outcome::Repaired, Some(score)) => format!("score {score:.2}"),
                _ => "chosen by the model".to_owned(),
            };
            memo.note(format!(
                "healed: {} is now {} ({how})",
                sought.target.phrase,
                repair.element.unwrap_or_default()
            ));
            memo.screenshot = memo.screenshot.take().or(repair.picture);
            self.resolver.repairs_in_use.push(index);
        }
        memo.is_healed = true;
    }
}

/// Makes the new entry the successor of the broken one. One that was only borrowed from a page like this one stays.
fn inherit_from(broken: &Entry, new: &mut Entry, url: &str) {
    new.context.late_scripts = broken.context.late_scripts;
    if pattern::fits(&broken.context.pattern, url) {
        new.context.pattern.clone_from(&broken.context.pattern);
        new.context.signs.clone_from(&broken.context.signs);
        new.succeed(broken.clone());
    }
}

//! The clauses before a sentence, as a [`LeadIn`].

use yam_formats::plan::step::{LeadIn, MOST_TURNS, Repetition, User};
use yam_formats::{Code, Diagnostic};

use super::{Lowered, Lowering};

impl Lowering<'_> {
    /// Adds what this clause says to those before it.
    pub(crate) fn add_to(&self, lead_in: &mut LeadIn) -> Lowered<()> {
        let was_said = match (self.repetition()?, self.user()?) {
            (Some(repetition), _) => lead_in.repetition.replace(repetition).is_some(),
            (_, Some(user)) => lead_in.user.replace(user).is_some(),
            _ => std::mem::replace(&mut lead_in.is_cleanup, true),
        };
        if was_said {
            let error = Diagnostic::new(Code::Syntax, self.words.span(), "a step takes one clause of this kind");
            return Err(error
                .label("this is a second one")
                .help("move the inner one into a story, and run that")
                .into());
        }
        Ok(())
    }

    pub(super) fn user(&self) -> Lowered<Option<User>> {
        if self.part("mainUser").is_some() {
            return Ok(Some(User::Main));
        }
        Ok(self.optional_value("user")?.map(User::Named))
    }

    fn repetition(&self) -> Lowered<Option<Repetition>> {
        if self.part("times").is_some() {
            return Ok(Some(Repetition::Times(self.count("times", 1..=MOST_TURNS)?)));
        }
        let Some(item) = self.name("item")? else { return Ok(None) };
        Ok(Some(Repetition::ForEach { item, list: self.value("list")? }))
    }
}

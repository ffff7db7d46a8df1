//! Finds the entries of the table that a step was written from.

use yam_formats::plan::step::Step;

use crate::grammar::{FORM, Part};
use crate::sentence::{fit, sentence_start};
use crate::table::{Clause, Form, LEAD_INS, PREDICATES, forms};
use crate::token;
use crate::token::Words;

pub struct Explanation {
    pub form: &'static Form,
    /// What it says of an element.
    pub predicate: Option<&'static Clause>,
    pub lead_ins: Vec<&'static Clause>,
}

/// `None` for a custom step.
pub fn explain(step: &Step) -> Option<Explanation> {
    let tokens = token::tokens(&step.text, &step.text);
    let words = Words { source: &step.text, tokens: &tokens };
    let sentence = words.slice(sentence_start(words)..);
    let (_, facts) = fit(sentence).ok()?;
    let is_its_own = |form: &&Form| {
        facts.iter().any(|fact| matches!(fact.part, Part::Stated(text) if fact.key == FORM && text == form.example))
    };
    let form = forms().filter(|form| form.action == step.action()).find(is_its_own)?;
    let claim = step.check().filter(|check| check.element_test().is_some());
    let stating = claim.map(|check| format!("{{kind={}}}", check.written().predicate.kind));
    let predicate = stating.and_then(|fact| PREDICATES.iter().find(|clause| clause.pattern.contains(&fact)));
    let written = step.written();
    let is_said = |clause: &&Clause| {
        written
            .lead_in
            .iter()
            .any(|(key, _)| clause.pattern.contains(&format!("{key}>")) || clause.pattern.contains(&format!("{key}=")))
    };
    Some(Explanation { form, predicate, lead_ins: LEAD_INS.iter().filter(is_said).collect() })
}

#[cfg(test)]
mod tests {
    use crate::table::forms;

    #[test]
    fn every_example_is_explained_by_its_own_form() {
        for form in forms() {
            let story = crate::parse_story(&format!("story: A\nUnless the tip is hidden, {}", form.example), &[]);
            assert_eq!(super::explain(&story.steps[0].step).map(|found| found.form.doc), Some(form.doc));
        }
    }
}

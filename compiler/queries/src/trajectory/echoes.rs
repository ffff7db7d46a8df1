//! Notices a number that an agent read from the page and then used, such as that of the ticket it has just made. A
//! replay would read a new one and go on with the old. Only a reviewer can tell that from a coincidence.

use std::collections::HashMap;

use serde_json::Value;
use yam_formats::plan::step::Step;
use yam_formats::plan::value::text_of;

const LONGEST_VALUE: usize = 60;

/// Each number that has been read, with the capture that holds it.
#[derive(Default)]
pub(super) struct Echoes(HashMap<String, String>);

/// The words with a digit in them.
fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| word.contains(char::is_numeric))
}

impl Echoes {
    pub(super) fn hear(&mut self, capture: &str, value: Option<&Value>) {
        let text = value.map(text_of).filter(|text| text.len() <= LONGEST_VALUE).unwrap_or_default();
        self.0.extend(numbers(&text).map(|number| (number.to_owned(), capture.to_owned())));
    }

    pub(super) fn doubt_about(&self, step: &Step) -> Option<String> {
        // A check of the very value is what the agent meant.
        if step.asserts() {
            return None;
        }
        let sentence = yam_syntax::print(step)?;
        let (number, capture) = numbers(&sentence).find_map(|number| self.0.get_key_value(number))?;
        Some(format!(
            "the next step has the {number} that was read above; if that changes from run to run, write {{{capture}}}"
        ))
    }
}

//! Tells a name that was reworded from one that now means something else.

use super::known::Vocabulary;
use super::words::{self, has};

/// Words that say nothing of what an action is aimed at.
const FILLER: [&str; 13] =
    ["change", "changes", "now", "here", "it", "please", "to", "and", "of", "for", "in", "on", "selected"];
/// Words that make an action a lesser one, as in `Save draft`.
const LESSER_ACTS: [&str; 5] = ["draft", "later", "copy", "as", "template"];

/// `follow` for `unfollow`.
fn undone(word: &str) -> Option<&str> {
    ["un", "de", "dis"].iter().find_map(|prefix| word.strip_prefix(prefix))
}

impl Vocabulary {
    pub(crate) fn has_an_opposite(&self, word: &str) -> bool {
        self.opposites.iter().any(|(own, _)| own == word)
    }

    /// Whether one has a word, and the other its opposite instead.
    pub(crate) fn are_opposed(&self, old: &[String], new: &[String]) -> bool {
        self.opposites.iter().any(|(a, b)| has(old, a) && !has(old, b) && has(new, b) && !has(new, a))
    }

    /// Whether the second text has a word that undoes the first, or a decisive one that the first lacks.
    pub(crate) fn adds_meaning(&self, from: &[String], to: &[String]) -> bool {
        let undoes = |word: &str| {
            undone(word).is_some_and(|rest| has(from, rest)) || from.iter().any(|other| undone(other) == Some(word))
        };
        // `Log out` may become `Logout`.
        let is_implied = |word: &str| {
            from.iter().any(|other| self.say_the_same(other, word))
                || from.windows(2).any(|pair| self.say_the_same(&pair.concat(), word))
                || to
                    .windows(2)
                    .any(|pair| pair[1] == word && from.iter().any(|it| self.say_the_same(it, &pair.concat())))
        };
        let mut added = to.iter().filter(|word| !from.contains(word));
        added.any(|word| undoes(word) || (self.decisive.contains(word) && !is_implied(word)))
    }

    /// Whether a control whose name went from one text to the other may now do something else.
    pub(crate) fn changes_meaning(&self, old: &[String], new: &[String]) -> bool {
        self.adds_meaning(old, new) || self.adds_meaning(new, old)
    }

    /// Whether a name keeps its verb but aims it elsewhere, as from `Add to cart` to `Add to wishlist`, or from
    /// `Cancel` to `Cancel subscription`. Each name comes with all the words that its element is known by.
    pub(crate) fn changes_object(&self, (old, was): (&[String], &[String]), (new, is): (&[String], &[String])) -> bool {
        let strange = |name: &[String], known: &[String]| -> Vec<String> {
            let is_telling =
                |word: &&String| !FILLER.contains(&word.as_str()) && !words::is_slight(word) && !words::is_number(word);
            let is_known =
                |word: &String| known.iter().any(|it| self.say_the_same(it, word) || words::share_a_stem(it, word));
            name.iter().skip(1).filter(is_telling).filter(|word| !is_known(word)).cloned().collect()
        };
        let Some((verb, _)) = old.first().zip(new.first()).filter(|(a, b)| self.say_the_same(a, b)) else {
            return false;
        };
        let dropped = strange(old, is);
        let is_grave = self.decisive.contains(verb);
        strange(new, was).iter().any(|word| !dropped.is_empty() || is_grave || LESSER_ACTS.contains(&word.as_str()))
    }

    /// Whether a heading or message still says what a phrase's `words` named it for. `the Welcome heading` may welcome
    /// someone else, but it may not say "Sign in", and `the Order confirmed heading` may not say "Order not confirmed".
    pub(crate) fn still_says(&self, words: &[String], old: &[String], new: &[String]) -> bool {
        let mut naming = words.iter().filter(|word| has(old, word)).peekable();
        naming.peek().is_none() || self.denies(old) == self.denies(new) && naming.all(|word| has(new, word))
    }

    pub(crate) fn denies(&self, text: &[String]) -> bool {
        text.iter().any(|word| self.denials.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::words::of;

    #[test]
    fn rewording_is_not_reversal() {
        let changes = |old, new| Vocabulary::built_in().changes_meaning(&of(old), &of(new));
        assert!(!changes("Sign in", "Log in") && !changes("Log out", "Logout") && !changes("Remove", "Delete"));
        assert!(changes("Follow", "Unfollow") && changes("Save", "Delete") && changes("Log in", "Log out"));
    }

    #[test]
    fn a_verb_keeps_its_object() {
        let changes = |old, new| Vocabulary::built_in().changes_object((&of(old), &of(old)), (&of(new), &of(new)));
        for (old, new) in [("Delete user", "Delete team"), ("Pay now", "Pay later"), ("Save", "Save draft")] {
            assert!(changes(old, new), "{new}");
        }
        for (old, new) in [("Save", "Save profile"), ("Add to cart", "Add to bag"), ("Submit order", "Place order")] {
            assert!(!changes(old, new), "{new}");
        }
    }
}

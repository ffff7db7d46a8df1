//! Tells a name that was reworded from one that now means something else.

use super::synonyms::say_the_same;
use super::words;
use super::words::has;

/// Words that make a control do something else, or something grave, when a name gains or loses them.
const DECISIVE: &str = "delete remove cancel discard destroy erase reset clear reject decline deny pay buy purchase \
    order publish deploy refund transfer not no dont all out off back previous prev stop disable deactivate hide close \
    logout up down less undo old confirm retype repeat last decrease revoke block \
    löschen entfernen abbrechen nicht alle supprimer annuler pas tout eliminar borrar excluir cancelar não todo \
    elimina annulla non удалить отменить не все 削除 取消 ない 删除 刪除 全部 삭제 취소";

const OPPOSITES: &str = "left/right up/down plus/minus next/previous next/prev above/below before/after first/last \
    start/end from/to import/export upload/download";

fn opposites() -> impl Iterator<Item = (&'static str, &'static str)> {
    OPPOSITES.split(' ').filter_map(|pair| pair.split_once('/')).flat_map(|(a, b)| [(a, b), (b, a)])
}

pub(crate) fn has_an_opposite(word: &str) -> bool {
    opposites().any(|(one, _)| one == word)
}

/// Whether one has a word, and the other its opposite instead.
pub(crate) fn are_opposed(old: &[String], new: &[String]) -> bool {
    opposites().any(|(a, b)| has(old, a) && !has(old, b) && has(new, b) && !has(new, a))
}

/// Whether the second text has a word that undoes the first, or a decisive one that the first lacks.
pub(crate) fn adds_meaning(from: &[String], to: &[String]) -> bool {
    fn family(word: &str) -> &str {
        match word {
            "remove" | "erase" | "destroy" | "trash" => "delete",
            "logout" => "out",
            "prev" | "previous" => "back",
            "retype" | "repeat" => "confirm",
            "buy" | "purchase" | "order" => "pay",
            other => other,
        }
    }
    let stem =
        |word: &'_ String| ["un", "de", "dis"].iter().find_map(|prefix| word.strip_prefix(prefix)).map(str::to_owned);
    to.iter().filter(|word| !from.contains(word)).any(|word| {
        let undoes = stem(word).is_some_and(|rest| has(from, &rest))
            || from.iter().any(|other| stem(other).as_ref() == Some(word));
        undoes || (is_among(word, DECISIVE) && from.iter().all(|other| family(other) != family(word)))
    })
}

/// Whether a control whose name went from one text to the other may now do something else.
pub(crate) fn changes_meaning(old: &[String], new: &[String]) -> bool {
    adds_meaning(old, new) || adds_meaning(new, old)
}

/// Whether a name keeps its verb but aims it elsewhere, as from `Add to cart` to `Add to wishlist`, or from `Cancel` to
/// `Cancel subscription`. Each name comes with all the words that its element is known by.
pub(crate) fn changes_object((old, was): (&[String], &[String]), (new, is): (&[String], &[String])) -> bool {
    const FILLER: &str = "change changes now here it please to and of for in on selected";
    const LESSER_ACTS: &str = "draft later copy as template";
    let strange = |name: &[String], known: &[String]| -> Vec<String> {
        let is_telling = |word: &&String| !is_among(word, FILLER) && !words::is_slight(word) && !words::is_number(word);
        let is_known = |word: &String| known.iter().any(|it| say_the_same(it, word) || words::share_a_stem(it, word));
        name.iter().skip(1).filter(is_telling).filter(|word| !is_known(word)).cloned().collect()
    };
    let Some((verb, _)) = old.first().zip(new.first()).filter(|(a, b)| say_the_same(a, b)) else { return false };
    let (dropped, added) = (strange(old, is), strange(new, was));
    added.iter().any(|word| !dropped.is_empty() || is_among(verb, DECISIVE) || is_among(word, LESSER_ACTS))
}

/// Whether a heading or message still says what a phrase's `words` named it for. `the Welcome heading` may welcome
/// someone else, but it may not say "Sign in", and `the Order confirmed heading` may not say "Order not confirmed".
pub(crate) fn still_says(words: &[String], old: &[String], new: &[String]) -> bool {
    const DENIALS: &str = "not no never cannot cant couldnt wont didnt isnt wasnt arent dont doesnt hasnt unable failed \
        fail failure error declined denied rejected invalid cancelled canceled nicht kein keine pas non não не нет";
    let denies = |text: &[String]| text.iter().any(|word| is_among(word, DENIALS));
    let mut naming = words.iter().filter(|word| has(old, word)).peekable();
    naming.peek().is_none() || denies(old) == denies(new) && naming.all(|word| has(new, word))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::words::of;

    #[test]
    fn rewording_is_not_reversal() {
        let changes = |old, new| changes_meaning(&of(old), &of(new));
        assert!(!changes("Sign in", "Log in") && !changes("Log out", "Logout") && !changes("Remove", "Delete"));
        assert!(changes("Follow", "Unfollow") && changes("Save", "Delete") && changes("Log in", "Log out"));
    }

    #[test]
    fn a_verb_keeps_its_object() {
        let changes = |old, new| changes_object((&of(old), &of(old)), (&of(new), &of(new)));
        for (old, new) in [("Delete user", "Delete team"), ("Pay now", "Pay later"), ("Save", "Save draft")] {
            assert!(changes(old, new), "{new}");
        }
        for (old, new) in [("Save", "Save profile"), ("Add to cart", "Add to bag"), ("Submit order", "Place order")] {
            assert!(!changes(old, new), "{new}");
        }
    }
}

//! Knows the elements that were on the page beside a recorded one. An element that was already there, as something
//! else, is hardly the recorded one in a new guise.
//!
//! A fingerprint has no room for them all, so it keeps a digest of three characters for each.

use yam_formats::bindings::{Trait, Traits};
use yam_formats::canonical;

use crate::vocabulary::words;

const DIGEST_LENGTH: usize = 3;
const DIGITS: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

/// What an element says and shows, and then where it is.
const KEYS: [Trait; 6] = [Trait::Name, Trait::Caption, Trait::Label, Trait::Icon, Trait::Record, Trait::Section];
const KEYS_OF_ITSELF: usize = 4;

/// Numbers are left out, since they change and may be secret.
fn said(traits: &Traits, keys: &[Trait]) -> Vec<String> {
    let gist = |text: &String| match words::gist(&words::of(text)) {
        // A sign, or a character of an icon font.
        none if none.is_empty() => text.replace(|letter: char| letter.is_numeric() || " .,:".contains(letter), ""),
        words => words,
    };
    keys.iter().map(|key| traits.get(key).map(gist).unwrap_or_default()).collect()
}

/// By what the element says and shows, if that sets it apart from the recorded one, and otherwise by its place too.
fn digest(other: &Traits, own: &Traits) -> Option<String> {
    let keys = [&KEYS[..KEYS_OF_ITSELF], &KEYS].into_iter().find(|keys| said(other, keys) != said(own, keys))?;
    // Many elements say nothing at all, and are not one element for that.
    if said(other, keys).iter().all(String::is_empty) {
        return None;
    }
    let hash = canonical::sha256(said(other, keys).join("\n"));
    let digit = |place: usize| {
        Some(char::from(DIGITS[usize::from_str_radix(hash.get(2 * place..2 * place + 2)?, 16).ok()? % DIGITS.len()]))
    };
    (0..DIGEST_LENGTH).map(digit).collect()
}

pub(crate) fn written<'a>(others: impl Iterator<Item = &'a Traits>, own: &Traits) -> String {
    let mut digests: Vec<String> = others.filter_map(|other| digest(other, own)).collect();
    digests.sort_unstable();
    digests.dedup();
    digests.concat()
}

/// `live` has the traits as a fingerprint would keep them.
pub(crate) fn was_there(live: &Traits, own: &Traits) -> bool {
    let (Some(kept), Some(digest)) = (own.get(&Trait::Bystanders), digest(live, own)) else { return false };
    kept.as_bytes().chunks(DIGEST_LENGTH).any(|other| other == digest.as_bytes())
}

/// Whether it was there as the recorded element's twin, in another row or section.
pub(crate) fn was_its_twin(live: &Traits, own: &Traits) -> bool {
    said(live, &KEYS[..KEYS_OF_ITSELF]) == said(own, &KEYS[..KEYS_OF_ITSELF]) && was_there(live, own)
}

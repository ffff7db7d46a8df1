//! The grammar of phrases. `the Sign in button in the header` can be cut at either `in`, so it has several readings.

use yam_formats::plan::noun::Noun;
use yam_formats::plan::phrase::is_article;

use super::nouns::Nouns;
use super::pieces::{Piece, Pieces, Text};
use super::reading::{Name, Place, Reading, Relation, Side, is_a_code};

/// These limits are far above what a person writes. They keep a phrase of 400 words cheap.
const MOST_PLACES: usize = 4;
const MOST_READINGS: usize = 300;
const MOST_WORDS_IN_A_NOUN: usize = 2;
const MOST_WORDS_IN_AN_IMPLIED_PLACE: usize = 3;

#[rustfmt::skip]
const RELATIONS: [(&str, Relation); 29] = [
    ("to the left of", Relation::LeftOf), ("left of", Relation::LeftOf),
    ("to the right of", Relation::RightOf), ("right of", Relation::RightOf),
    ("at the end of", Relation::Inside), ("inside of", Relation::Inside), ("inside", Relation::Inside),
    ("in", Relation::Inside), ("within", Relation::Inside), ("of", Relation::Inside), ("on", Relation::Inside),
    ("from", Relation::For), ("for", Relation::For), ("by", Relation::For),
    ("next to", Relation::Beside), ("beside", Relation::Beside), ("near", Relation::Beside),
    ("shown for", Relation::For), ("shown under", Relation::Below),
    ("under", Relation::Below), ("underneath", Relation::Below), ("below", Relation::Below), ("beneath", Relation::Below),
    ("above", Relation::Above), ("over", Relation::Above),
    ("after", Relation::After), ("following", Relation::After),
    ("in front of", Relation::Before), ("before", Relation::Before),
];

#[rustfmt::skip]
const CONTAINING: [&str; 13] = [
    "containing the text", "containing", "that contains", "which contains", "with the text", "with text", "that says",
    "that reads", "that shows", "saying", "showing", "about", "with",
];

#[rustfmt::skip]
const COLOURS: [(&str, (u16, u16)); 8] = [
    ("red", (335, 22)), ("orange", (14, 48)), ("yellow", (36, 70)), ("green", (70, 178)), ("teal", (155, 200)),
    ("blue", (180, 255)), ("purple", (235, 315)), ("pink", (295, 355)),
];

pub fn readings(phrase: &Pieces, nouns: Nouns) -> Vec<Reading> {
    Parser { nouns }.placed(&phrase.pieces, MOST_PLACES)
}

struct Parser<'a> {
    nouns: Nouns<'a>,
}

/// How many pieces the keywords take, if the pieces start with them and go on after them.
fn starts_with(pieces: &[Piece], keywords: &str) -> Option<usize> {
    let length = keywords.split(' ').count();
    let is_said = pieces.len() > length && keywords.split(' ').zip(pieces).all(|(word, piece)| piece.word() == word);
    is_said.then_some(length)
}

/// The longest keywords that fit.
fn relation(pieces: &[Piece]) -> Option<(Relation, usize)> {
    let fitting = RELATIONS.iter().filter_map(|(keywords, relation)| Some((*relation, starts_with(pieces, keywords)?)));
    fitting.max_by_key(|(_, length)| *length)
}

fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(Piece::word).collect::<Vec<_>>().join(" ")
}

fn without_article(pieces: &[Piece]) -> &[Piece] {
    match pieces {
        // A capital `A` is a name, as in `the A to Z button`.
        [first, rest @ ..] if !rest.is_empty() && is_article(first.word()) && first.word() != "A" => rest,
        _ => pieces,
    }
}

/// `None` where words and quoted texts are mixed.
fn name_of(pieces: &[Piece]) -> Option<Name> {
    match pieces {
        [Piece::Quoted(text)] => Some(Name::Quoted(text.clone())),
        _ if pieces.is_empty() || pieces.iter().any(|piece| matches!(piece, Piece::Quoted(_))) => None,
        _ => Some(Name::Words(joined(pieces))),
    }
}

fn ordinal(word: &str) -> Option<i32> {
    const WORDS: [&str; 10] =
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
    if word == "last" {
        return Some(-1);
    }
    let spelt = WORDS.iter().position(|other| *other == word).map(|place| place as i32);
    let numbered = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse::<i32>().ok());
    spelt.or(numbered.filter(|number| *number > 0).map(|number| number - 1))
}

/// The sides that one word gives: `top-right` gives two.
fn sides(word: &str) -> Option<Vec<Side>> {
    let side = |part: &str| match part {
        "top" | "upper" | "topmost" => Some(Side::Top),
        "bottom" | "lower" => Some(Side::Bottom),
        "left" | "leftmost" => Some(Side::Left),
        "right" | "rightmost" => Some(Side::Right),
        "middle" | "centre" | "center" => Some(Side::Middle),
        _ => None,
    };
    word.split('-').map(side).collect()
}

/// `at the top right corner of the page`. Gives the sides, and how many pieces they take.
fn corner(pieces: &[Piece]) -> Option<(Vec<Side>, usize)> {
    let mut at = ["at the", "in the", "on the"].iter().find_map(|keywords| starts_with(pieces, keywords))?;
    let mut found = Vec::new();
    while let Some(more) = pieces.get(at).and_then(|piece| sides(piece.word())) {
        found.extend(more);
        at += 1;
    }
    let is_a_corner = pieces.get(at).is_some_and(|piece| matches!(piece.word(), "corner" | "side"));
    at += usize::from(is_a_corner);
    if matches!(joined(&pieces[at..]).as_str(), "of the page" | "of the screen") {
        at = pieces.len();
    }
    (is_a_corner || !found.is_empty()).then_some((found, at))
}

fn in_place(head: &Reading, relation: Relation, place: &Reading) -> Reading {
    let mut placed = head.clone();
    placed.is_implied |= place.is_implied;
    placed.places.push(Place { relation, reading: place.clone() });
    placed
}

impl Parser<'_> {
    fn placed(&self, pieces: &[Piece], places_left: usize) -> Vec<Reading> {
        let mut all = self.unplaced(pieces);
        let mut cuts = 0;
        for at in 1..pieces.len() {
            if cuts >= places_left {
                break;
            }
            let (before, rest) = pieces.split_at(at);
            // `in the top bar` starts as `in the top right corner` does, so both are tried.
            let mut ways = vec![(Vec::new(), rest)];
            ways.extend(corner(rest).map(|(sides, length)| (sides, &rest[length..])));
            for (sides, rest) in ways {
                let heads = || {
                    self.unplaced(before)
                        .into_iter()
                        .map(|head| Reading { sides: [head.sides.clone(), sides.clone()].concat(), ..head })
                };
                if rest.is_empty() {
                    all.extend(heads());
                }
                let Some((relation, length)) = relation(rest).or_else(|| clause(rest)) else { continue };
                cuts += 1;
                let places = self.placed(&rest[length..], places_left - 1);
                for head in heads() {
                    all.extend(places.iter().map(|place| in_place(&head, relation, place)));
                    if relation == Relation::For {
                        all.extend(with_its_object(&head, &rest[length..]));
                    }
                }
            }
        }
        // Implied readings are the first to go.
        all.sort_by_key(|reading| reading.is_implied);
        all.truncate(MOST_READINGS);
        all
    }

    /// With `containing TEXT` or an owner, as in `Ann's row`.
    fn unplaced(&self, pieces: &[Piece]) -> Vec<Reading> {
        let pieces = without_article(pieces);
        let mut all = self.modified(pieces);
        for at in 1..pieces.len() {
            let (before, rest) = pieces.split_at(at);
            if let Some(length) = CONTAINING.iter().find_map(|keywords| starts_with(rest, keywords)) {
                all.extend(self.holding(before, &rest[length..]));
            }
            if let Some(owner) = owner(before) {
                // `Ann's comment` is a thing of a kind that Yam may not know, and it says "Ann".
                if let [word] = rest
                    && self.nouns.kind(word.word()).is_none()
                    && owner.is_verbatim()
                {
                    all.push(Reading {
                        name: Some(owner.clone()),
                        noun_words: word.word().to_lowercase(),
                        is_implied: true,
                        ..Reading::default()
                    });
                }
                for head in self.modified(rest) {
                    all.push(match head.noun {
                        Some(Noun::Row | Noun::Item | Noun::Card) if head.name.is_none() => {
                            Reading { containing: Some(text_of(owner.clone())), ..head }
                        }
                        _ => {
                            in_place(&head, Relation::For, &Reading { name: Some(owner.clone()), ..Reading::default() })
                        }
                    });
                }
            }
        }
        all
    }

    fn holding(&self, head: &[Piece], held: &[Piece]) -> Vec<Reading> {
        let heads = self.modified(head);
        // `the button with the trash icon` is `the trash button`.
        if let [name @ .., last] = without_article(held)
            && self.nouns.kind(last.word()) == Some(Noun::Icon)
            && let Some(name) = name_of(name)
        {
            let unnamed = heads.into_iter().filter(|head| head.name.is_none());
            return unnamed.map(|head| Reading { name: Some(name.clone()), ..head }).collect();
        }
        let Some(text) = name_of(without_article(held)).map(text_of) else { return Vec::new() };
        heads.into_iter().map(|head| Reading { containing: Some(text.clone()), ..head }).collect()
    }

    /// With a count, a side or a colour in front. `the first name field` has a reading with one and a reading without.
    fn modified(&self, pieces: &[Piece]) -> Vec<Reading> {
        let mut all = self.with_implied_places(pieces);
        let [first, rest @ ..] = pieces else { return all };
        if rest.is_empty() {
            return all;
        }
        let word = first.word();
        if let Some(nth) = ordinal(word) {
            // In `the first item`, `first` is a position and never the name of a link.
            all.retain(|reading| reading.name != Some(Name::Words(word.to_owned())));
            // In `the last comment`, `comment` is a kind of thing and never the Comment button.
            let is_a_kind = matches!(rest, [only] if only.word().starts_with(char::is_lowercase));
            let counted =
                self.with_implied_places(rest).into_iter().filter(|reading| !is_a_kind || reading.name.is_none());
            all.extend(counted.map(|reading| Reading { nth: Some(nth), ..reading }));
        } else if let Some(sides) = sides(word) {
            for mut reading in self.coloured(rest) {
                reading.sides.extend(&sides);
                all.push(Reading { is_implied: true, ..reading });
            }
        } else {
            all = self.coloured(pieces);
        }
        all
    }

    fn coloured(&self, pieces: &[Piece]) -> Vec<Reading> {
        let mut all = self.with_implied_places(pieces);
        if let [first, rest @ ..] = pieces
            && let Some((_, hues)) = COLOURS.iter().find(|(colour, _)| *colour == first.word())
        {
            all.extend(self.with_implied_places(rest).into_iter().map(|it| Reading { hues: Some(*hues), ..it }));
        }
        all
    }

    /// The first words may say where it is, as in `the sidebar search box`. So may a noun between the name and the
    /// last noun, as in `the Home sidebar link`.
    fn with_implied_places(&self, pieces: &[Piece]) -> Vec<Reading> {
        let mut all = self.named(pieces);
        for at in 1..pieces.len().min(MOST_WORDS_IN_AN_IMPLIED_PLACE + 1) {
            for place in self.named(&pieces[..at]).iter().filter(|place| !place.has_unknown_noun()) {
                let place = Reading { is_implied: true, ..place.clone() };
                let heads = self.named(&pieces[at..]).into_iter().filter(|head| head.noun.is_some());
                all.extend(heads.map(|head| in_place(&head, Relation::Inside, &place)));
            }
        }
        all.extend(self.with_a_word_between(pieces));
        all
    }

    /// The word before the last noun may say where the element is (`the Home sidebar link`), or only what sort it is
    /// (`the mobile number field`, `the "Find" search box`).
    fn with_a_word_between(&self, pieces: &[Piece]) -> Vec<Reading> {
        let [name @ .., between, last] = pieces else { return Vec::new() };
        let Some(noun) = self.nouns.kind(last.word()) else { return Vec::new() };
        let heads =
            self.named(&[name, std::slice::from_ref(last)].concat()).into_iter().filter(|head| head.noun.is_some());
        let as_it_is = |head: Reading| Reading { is_implied: true, ..head };
        match self.nouns.kind(between.word()) {
            Some(sort) if sort.is_value() && (!name.is_empty() || noun == Noun::Badge) => heads.map(as_it_is).collect(),
            Some(region) if !region.is_control() && !name.is_empty() => {
                let noun_words = between.word().to_lowercase();
                let place = Reading { noun: Some(region), noun_words, is_implied: true, ..Reading::default() };
                heads.map(|head| in_place(&head, Relation::Inside, &place)).collect()
            }
            None if matches!(name, [Piece::Quoted(_)]) && between.word().starts_with(char::is_lowercase) => {
                heads.map(as_it_is).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `NAME noun`, `noun NAME`, `noun named NAME`, or only one of the two.
    fn named(&self, pieces: &[Piece]) -> Vec<Reading> {
        let mut all = Vec::new();
        let with_noun = |name: &[Piece], noun: &[Piece]| {
            let noun_words = joined(noun).to_lowercase();
            let reading =
                Reading { name: name_of(name), noun: self.nouns.kind(&noun_words), noun_words, ..Reading::default() };
            let is_whole = reading.name.is_some() || name.is_empty();
            (is_whole && noun.iter().all(|piece| !piece.word().is_empty())).then_some(reading)
        };
        let is_small = |piece: &Piece| piece.word().starts_with(char::is_lowercase) && !is_a_code(piece.word());
        for length in 1..=pieces.len().min(MOST_WORDS_IN_A_NOUN) {
            let (name, noun) = pieces.split_at(pieces.len() - length);
            // In `the Text field` and `the Select dropdown`, the capital makes the first word a name.
            let is_a_name = !is_small(&noun[0]) && name.is_empty() && noun[0].word().starts_with(char::is_uppercase);
            all.extend(
                with_noun(name, noun).filter(|it| it.noun.is_some()).map(|it| Reading { is_implied: is_a_name, ..it }),
            );
        }
        let last_noun = if pieces.last().is_some_and(is_small) { all.first().and_then(|it| it.noun) } else { None };
        for length in 1..pieces.len().min(MOST_WORDS_IN_A_NOUN + 1) {
            let (noun, rest) = pieces.split_at(length);
            let linked = ["named", "labelled", "labeled", "called", "titled", "to", "for"].contains(&rest[0].word());
            let name = if linked { without_article(&rest[1..]) } else { rest };
            let (Some(reading), true) = (with_noun(name, noun), noun.iter().all(is_small)) else { continue };
            let is_verbatim = reading.name.as_ref().is_some_and(Name::is_verbatim);
            let is_known = reading.noun.is_some() && reading.name.is_some() && (linked || is_verbatim);
            if is_known || (length == 1 && is_verbatim && last_noun.is_none() && (!linked || rest[0].word() != "for")) {
                all.push(reading);
            }
        }
        // What ends in `button` or `heading` is one. Other nouns, such as `status` or `number`, may be part of a name.
        if last_noun.is_some_and(|noun| (noun.is_control() && noun != Noun::Box) || noun == Noun::Heading) {
            return all;
        }
        if let Some(name) = name_of(pieces) {
            all.push(Reading { name: Some(name), ends_in_a_noun: last_noun.is_some(), ..Reading::default() });
        }
        if let [name @ .., last] = pieces
            && is_small(last)
            && last_noun.is_none()
        {
            all.extend(with_noun(name, std::slice::from_ref(last)));
        }
        all
    }
}

/// `that closes the dialog` and `to remove Ann` say what the element is for. The verb is passed over.
fn clause(pieces: &[Piece]) -> Option<(Relation, usize)> {
    let is_clause = matches!(pieces, [that, verb, _, ..] if that.word() == "that" && verb.word().ends_with('s'));
    let is_a_verb = |word: &str| word.starts_with(char::is_lowercase) && !is_article(word);
    let is_purpose = matches!(pieces, [to, verb, _, ..] if to.word() == "to" && is_a_verb(verb.word()));
    let is_containing = CONTAINING.iter().any(|keywords| starts_with(pieces, keywords).is_some());
    (is_purpose || (is_clause && !is_containing)).then_some((Relation::For, 2))
}

/// `Ann's` or `"Ann"'s`
fn owner(pieces: &[Piece]) -> Option<Name> {
    match pieces {
        [Piece::Quoted(text), Piece::Word(mark)] if mark == "'s" => Some(Name::Quoted(text.clone())),
        _ => Some(Name::Words(name_of(pieces)?.text().strip_suffix("'s")?.to_owned())),
    }
}

fn text_of(name: Name) -> Text {
    match name {
        Name::Quoted(text) => text,
        Name::Words(text) => Text { text, is_value: false },
    }
}

/// `the Delete button for Ann` may be the button that says "Delete Ann".
fn with_its_object(head: &Reading, object: &[Piece]) -> Option<Reading> {
    let (Some(Name::Words(name)), Some(Name::Words(object))) = (&head.name, name_of(without_article(object))) else {
        return None;
    };
    Some(Reading { name: Some(Name::Words(format!("{name} {object}"))), is_implied: true, ..head.clone() })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::convert::Infallible;

    use super::*;

    fn read(phrase: &str) -> Vec<Reading> {
        let Ok(pieces) = Pieces::new(phrase, |_| Ok::<_, Infallible>("in the first row".to_owned()));
        readings(&pieces, Nouns(&BTreeMap::from([(Noun::Button, vec!["Knopf".to_owned()])])))
    }

    fn has(phrase: &str, is_it: impl Fn(&Reading) -> bool) -> bool {
        read(phrase).iter().any(is_it)
    }

    fn is_named(reading: &Reading, name: &str) -> bool {
        reading.name.as_ref().map(Name::text) == Some(name)
    }

    #[test]
    fn a_lone_ordinal_is_a_position_and_a_longer_name_may_start_with_one() {
        assert!(!has("the first item", |it| is_named(it, "first")));
        assert!(has("the first name field", |it| is_named(it, "first name") && it.nth.is_none()));
        assert!(has("the first name field", |it| is_named(it, "name") && it.nth == Some(0)));
    }

    #[test]
    fn a_corner_is_a_side_and_the_top_bar_is_a_place() {
        assert!(has("the X at the top right of the dialog", |it| {
            it.sides == [Side::Top, Side::Right] && it.places[0].reading.noun == Some(Noun::Dialog)
        }));
        assert!(has("the bell in the top bar", |it| it.places.iter().any(|it| it.reading.noun == Some(Noun::TopBar))));
    }

    #[test]
    fn a_value_is_never_read_as_keywords() {
        assert!(!has("the {name} button", |it| it.noun == Some(Noun::Row) || it.nth.is_some()));
    }

    #[test]
    fn a_project_adds_nouns() {
        assert!(has("Speichern Knopf", |it| is_named(it, "Speichern") && it.noun == Some(Noun::Button)));
    }

    #[test]
    fn the_longest_phrase_has_few_readings() {
        assert!(read(&"the row in ".repeat(133)).len() <= MOST_READINGS);
    }
}

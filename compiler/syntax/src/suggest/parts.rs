//! Takes any line apart into its values, numbers, noun phrases and remaining words, with no grammar.

use crate::phrase::{is_element_noun, stored};
use crate::token::{Kind, Words, is_key};

const DETERMINERS: &str = "the a an my this our its";
/// These end a noun phrase, unless a noun follows that only a name could lead up to.
const BOUNDARIES: &str = "to into onto in on of with from for under over at by as is are be should must ought needs has \
    have and then , so until up down off out away again twice shows says reads contains appears disappears becomes \
    go goes gone exists displays equals does doesn't isn't shouldn't will can not no called named a an the pressed \
    held visible clicked once please now lists mentions includes loads holds stays remains vanishes turns gets ends";
const TELLING: &str = "containing for named called labelled labeled titled";
/// A phrase made only of these is about the browser or the action, not about an element.
const AMBIENT: &str = "page browser browser's mouse cursor pointer keyboard way word words text value values click tap \
    double right left address bar url title alert dialog popup pop-up prompt confirm confirmation screenshot picture \
    image snapshot photo capture back forward previous next history top bottom very end start beginning screen window \
    windows tab tabs new newly opened main original first other key app application current whole entire option file \
    script response result contents content user moment second seconds while size viewport context frame selection \
    selections name attribute api story view following string refresh reload last";

#[derive(Default)]
pub(super) struct Parts {
    /// The words outside names and values, in lower case and in order.
    pub cues: Vec<String>,
    /// As a sentence would spell them.
    pub values: Vec<String>,
    pub numbers: Vec<String>,
    pub phrases: Vec<Phrase>,
    /// What the line would call a capture.
    pub name: Option<String>,
}

pub(super) struct Phrase {
    pub text: String,
    /// The last word, in lower case.
    pub noun: String,
    /// The word before it, in lower case.
    pub joint: String,
    pub is_ambient: bool,
}

impl Parts {
    pub(super) fn of(words: Words) -> Self {
        let mut parts = Self::default();
        let mut at = 0;
        while at < words.len() {
            at = parts.take(words, at);
        }
        let last = words.len().saturating_sub(1);
        if words.is(last.wrapping_sub(1), "as into in to under variable") && !words.is(last, AMBIENT) {
            let name = if words.is_value(last) { words.inside(last) } else { words.text(last) };
            parts.name = Some(name.to_owned()).filter(|name| yam_formats::plan::value::is_name(name));
        }
        parts
    }

    /// Takes the part that starts at `at`, and says where the next one starts.
    fn take(&mut self, words: Words, at: usize) -> usize {
        let text = words.text(at);
        if let Some(end) = phrase_end(words, at) {
            let noun = words.text(end - 1).to_lowercase();
            // A value that tells the element apart belongs to its phrase.
            let telling = (end - 1..=end).find(|at| words.is(*at, TELLING) && words.is_value(at + 1));
            let end = telling.map_or(end, |at| at + 2);
            let phrase = words.slice(at..end);
            let is_ambient = (1..phrase.len())
                .all(|index| phrase.is(index, AMBIENT) || (index > 1 && phrase.is(index, "button")))
                && (phrase.is(0, DETERMINERS) || phrase.is(0, AMBIENT));
            if is_ambient {
                self.cues.extend((0..phrase.len()).map(|index| phrase.text(index).to_lowercase()));
            }
            let text = if phrase.is(0, DETERMINERS) {
                format!("the {}", phrase.slice(1..).clean())
            } else {
                format!("the {}", stored(phrase))
            };
            let joint = words.text(at.wrapping_sub(1)).to_lowercase();
            self.phrases.push(Phrase { text, noun, joint, is_ambient });
            return end;
        }
        if let Some(end) = single_quoted_end(words, at) {
            self.values.push(format!("\"{}\"", words.slice(at..end).clean().trim_matches(['\'', '‘', '`'])));
            return end;
        }
        let is_address = text.starts_with('/') || text.contains("://") || text.contains('@');
        match words.kind(at) {
            Some(Kind::Quoted | Kind::Reference) => self.values.push(words.slice(at..=at).clean()),
            Some(Kind::Number) => self.numbers.push(text.to_owned()),
            _ if is_address || (at > 0 && is_key(text) && names_key(words, at)) => {
                self.values.push(format!(
                    "\"{}\"",
                    super::capitalised(text)
                        .chars()
                        .take(usize::from(!is_address))
                        .chain(text.chars().skip(usize::from(!is_address)))
                        .collect::<String>()
                ));
            }
            _ => {
                if let Some(end) = bare_value_end(words, at) {
                    self.values.push(format!("\"{}\"", words.slice(at..end).clean()));
                    return end;
                }
                let word = text.to_lowercase().replace('’', "'");
                self.cues.extend(word.split('-').map(|piece| piece.trim_matches(['!', '?', ':', ';']).to_owned()));
            }
        }
        at + 1
    }
}

fn names_key(words: Words, at: usize) -> bool {
    words.is(at + 1, "key") || words.is(0, "press hit tap push hold release strike presses") && !words.is(0, "switch")
}

fn phrase_end(words: Words, at: usize) -> Option<usize> {
    let has_determiner = words.is(at, DETERMINERS);
    let starts_another =
        |index: &usize| words.is(*index, "the my should must ought") || words.is_value(*index) && *index > at + 1;
    let limit = (at + 1..words.len()).find(starts_another).unwrap_or(words.len());
    let is_noun = |index: &usize| is_element_noun(words.text(*index));
    if words.is_value(at + usize::from(has_determiner)) {
        let noun = at + usize::from(has_determiner) + 1;
        return (is_noun(&noun) && !words.is(noun, "option")).then_some(noun + 1);
    }
    let boundary = (at + 2..limit).find(|index| {
        words.text(*index).starts_with(char::is_lowercase) && words.is(*index, BOUNDARIES) || words.is(*index, ",")
    });
    let boundary = boundary.unwrap_or(limit);
    if !has_determiner {
        // Without an article, only a noun shows that these words are a name.
        let may_start = at > 0
            && words.kind(at) == Some(Kind::Word)
            && !words.is(at, BOUNDARIES)
            && !super::intents::is_cue(words.text(at));
        if !may_start {
            return None;
        }
        return (at + 1..boundary).rfind(is_noun).map(|noun| noun + 1);
    }
    if at + 1 >= limit || (is_key(words.text(at + 1)) && words.is(at + 2, "key")) {
        return None;
    }
    let is_ambient = (at + 1..boundary).all(|index| words.is(index, AMBIENT));
    let noun = (at + 1..limit).find(is_noun).filter(|noun| *noun < boundary || !is_ambient || *noun == boundary + 1);
    let end = noun.map(|noun| (noun..limit).take_while(is_noun).count() + noun);
    Some(
        end.filter(|end| {
            *end > boundary || words.is(*end, MANNER_AFTER_NOUN) || super::intents::is_cue(words.text(*end))
        })
        .unwrap_or(boundary),
    )
}

const MANNER_AFTER_NOUN: &str = "quickly slowly first";

fn single_quoted_end(words: Words, at: usize) -> Option<usize> {
    if !words.text(at).starts_with(['\'', '‘', '`']) {
        return None;
    }
    (at..words.len()).find(|index| words.text(*index).ends_with(['\'', '’', '`'])).map(|index| index + 1)
}

/// Text that lacks its quotes, as in `Type Oslo into …` and `… should say Saved`.
fn bare_value_end(words: Words, at: usize) -> Option<usize> {
    if at == 0 || (0..words.len()).any(|index| words.is_value(index)) || words.is(at, BOUNDARIES) {
        return None;
    }
    if at == 1
        && words.is(0, "type enter select choose pick upload attach types enters")
        && !words.is(1, "option everything all")
    {
        return (2..words.len()).find(|index| words.is(*index, "into in from to") && words.is(index + 1, "the"));
    }
    let ends_line =
        words.is(at - 1, "say says contain contains read reads") || words.is(at - 1, "with") && words.is(0, "fill");
    ends_line.then_some(words.len())
}

//! Writes a step as a sentence, by running the table backwards: the first form that uses up exactly the step's
//! facts is the one.

use serde_json::Number;
use yam_formats::SortedMap;
use yam_formats::plan::phrase::without_article;
use yam_formats::plan::step::written::{Arg, Args, WrittenCheck};
use yam_formats::plan::step::*;
use yam_formats::plan::value::ValueRef;

use crate::parse_sentence;
use crate::pattern::{CONDITION, KEYS, LEAD_IN_CLAUSES, Pattern, SENTENCES};
use crate::suggest::capitalised;

/// Each fact with its text as a sentence would spell it.
pub(crate) type Facts = Vec<(&'static str, String)>;

/// The sentence for a step, or `None` when the language has none.
pub fn print(step: &Step) -> Option<String> {
    let guard = step.guard.as_deref().map_or(Some(String::new()), guard_clause)?;
    let lead_ins = lead_in_clauses(step)?;
    let guard_comes_first = step.lead_in.as_ref().is_some_and(|lead_in| lead_in.guard_comes_first);
    let opening = if guard_comes_first { guard + &lead_ins } else { lead_ins + &guard };
    // After a phrase with a comma in it, some wordings read as two sentences.
    let reads_back = |sentence: &str| parse_sentence(&format!("{opening}{sentence}")).is_ok();
    let sentence = first_sentence(step.action(), &step_facts(step)?, &reads_back)?;
    Some(opening_with_a_capital(opening + &sentence))
}

/// Each with its comma and a space.
fn lead_in_clauses(step: &Step) -> Option<String> {
    let mut args = step.written().lead_in;
    args.retain(|(name, _)| *name != "guardFirst");
    let facts = arg_facts(&args)?;
    let clause = |pattern: &Pattern| {
        let own: Vec<_> = facts.iter().filter(|(key, _)| pattern.keys().contains(key)).collect();
        Some(spell("", &[pattern], &own, &|_| true)?.trim_end_matches(',').to_owned() + ", ")
    };
    Some(LEAD_IN_CLAUSES.iter().filter_map(clause).collect())
}

/// With its comma and a space.
fn guard_clause(guard: &Guard) -> Option<String> {
    let mut facts = check_facts(&guard.check.written());
    facts.extend(guard.check.target().map(|target| ("guarded", target.phrase.clone())));
    let opening = if guard.mode == GuardMode::OnlyIf { "only if" } else { "unless" };
    Some(format!("{opening} {}, ", condition(&facts)?))
}

/// A phrase with no article keeps its small letter, since a capital would make it a name: `box should be visible`.
fn opening_with_a_capital(sentence: String) -> String {
    let capital = capitalised(&sentence);
    if parse_sentence(&capital).ok() == parse_sentence(&sentence).ok() { capital } else { sentence }
}

/// The language has no exponents, which JSON uses for very large and very small numbers.
fn in_digits(number: &Number) -> String {
    match number.as_f64() {
        Some(double) if number.is_f64() => double.to_string(),
        _ => number.to_string(),
    }
}

/// Starts in lower case, unless a phrase says otherwise.
pub(crate) fn sentence(action: Action, facts: &Facts) -> Option<String> {
    first_sentence(action, facts, &|_| true)
}

fn first_sentence(action: Action, facts: &Facts, will_do: &dyn Fn(&str) -> bool) -> Option<String> {
    let unused: Vec<_> = facts.iter().collect();
    let mut forms = SENTENCES.iter().filter(|(form, _)| form.action == action);
    forms.find_map(|(_, pattern)| spell("", &[pattern], &unused, will_do))
}

pub(crate) fn condition(facts: &Facts) -> Option<String> {
    spell("", &[&CONDITION], &facts.iter().collect::<Vec<_>>(), &|_| true)
}

fn followed_by(text: &str, word: &str) -> String {
    let is_tight = text.is_empty() || text.ends_with('=') || word == "," || word == "=";
    if is_tight { format!("{text}{word}") } else { format!("{text} {word}") }
}

/// The first way to go on from `text` that uses up the patterns and the facts, and will do. `pending` is a stack.
fn spell(
    text: &str,
    pending: &[&Pattern],
    unused: &[&(&str, String)],
    will_do: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let Some((next, later)) = pending.split_last() else {
        return (unused.is_empty() && will_do(text)).then(|| text.to_owned());
    };
    let then = |patterns: &[&Pattern]| spell(text, &[later, patterns].concat(), unused, will_do);
    let without = |index: usize| [&unused[..index], &unused[index + 1..]].concat();
    match next {
        Pattern::Word(spellings) => {
            let is_acronym = spellings[0].ends_with(char::is_uppercase);
            let word = if is_acronym { spellings[0].clone() } else { spellings[0].to_lowercase() };
            spell(&followed_by(text, &word), later, unused, will_do)
        }
        Pattern::Slot(_, key) => {
            let index = unused.iter().position(|(other, _)| other == key)?;
            spell(&followed_by(text, &unused[index].1), later, &without(index), will_do)
        }
        Pattern::Fact(key, value) => {
            // Facts with one key are used in their order, as the signs of a calculation must be.
            let index = unused.iter().position(|(other, _)| other == key).filter(|first| unused[*first].1 == *value)?;
            spell(text, later, &without(index), will_do)
        }
        Pattern::Yields | Pattern::Unoffered => then(&[]),
        Pattern::Sequence(parts) => then(&parts.iter().rev().collect::<Vec<_>>()),
        Pattern::Choice(parts) => {
            // Synonyms all fare alike, so only the first is tried.
            let first_synonym = parts.iter().position(is_only_words);
            let mut tried =
                parts.iter().enumerate().filter(|(at, part)| Some(*at) == first_synonym || !is_only_words(part));
            tried.find_map(|(_, part)| then(&[part]))
        }
        Pattern::Optional(inner) => then(&[]).or_else(|| (!is_only_words(inner)).then(|| then(&[inner]))?),
        Pattern::Repeated(inner) => then(&[]).or_else(|| then(&[next, inner])),
    }
}

fn is_only_words(pattern: &Pattern) -> bool {
    let mut only_words = true;
    pattern.walk(&mut |part| only_words &= !matches!(part, Pattern::Slot(..) | Pattern::Fact(..)));
    only_words
}

fn quoted(text: &str) -> String {
    ValueRef::literal(text).to_string()
}

fn step_facts(step: &Step) -> Option<Facts> {
    let written = step.written();
    let mut facts = Facts::new();
    match &step.kind {
        StepKind::SiteTool { name, inputs, .. } => {
            facts.push(("tool", format!("\"{name}\"")));
            facts.extend(argument_facts(inputs));
            return Some(facts);
        }
        StepKind::Element { target, action: ElementAction::EnterFrame } => {
            return Some(frame_facts(without_article(&target.phrase)));
        }
        StepKind::Element { action: ElementAction::Tap, .. } => facts.push(("tap", "true".to_owned())),
        StepKind::CallStory(call) => {
            facts.push(("story", quoted(&call.story)));
            facts.extend(argument_facts(&call.inputs));
        }
        _ => {}
    }
    facts.extend(written.target.map(|target| ("target", target.phrase.clone())));
    facts.extend(written.target2.map(|target| ("target2", target.phrase.clone())));
    facts.extend(arg_facts(&written.args)?);
    if let Some(capture) = &written.capture {
        facts.extend([("capture", capture.name.to_owned()), ("from", capture.from.to_owned())]);
        facts.extend(capture.secret.then(|| ("secret", "true".to_owned())));
        facts.extend(capture.attribute.map(|name| ("attribute", quoted(name))));
        facts.extend(capture.json_path.map(|path| ("pick", quoted(path))));
        facts.extend(capture.output.map(|name| ("output", name.to_owned())));
    }
    facts.extend(written.expect.iter().flat_map(check_facts));
    Some(facts)
}

fn frame_facts(described: &str) -> Facts {
    if let Some(name) = described.strip_suffix(" frame").filter(|name| !name.contains('"')) {
        return vec![("frame", format!("\"{name}\""))];
    }
    let (frame, holder) = described.split_once("frame in ").unwrap_or((described.trim_end_matches("frame"), ""));
    let facts = [("which", "described"), ("frameName", frame.trim()), ("holder", holder)];
    facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, text.to_owned())).collect()
}

/// An argument fills the slot, or states the fact, of its own name.
fn arg_facts(args: &Args) -> Option<Facts> {
    let mut facts = Facts::new();
    for (name, arg) in args {
        if let Arg::Named(inputs) = arg {
            facts.extend(argument_facts(inputs));
            continue;
        }
        let key = match *name {
            "withSessionCookies" => "cookies",
            "action" => "answer",
            _ => *KEYS.get(*name)?,
        };
        facts.extend(spelt(arg).into_iter().map(|text| (key, text)));
    }
    Some(facts)
}

fn spelt(arg: &Arg) -> Vec<String> {
    vec![match arg {
        Arg::Flag(flag) => flag.to_string(),
        Arg::Number(number) => in_digits(number),
        Arg::Value(value) => value.to_string(),
        Arg::Count(count) => count.as_literal().map_or_else(|| count.to_string(), str::to_owned),
        Arg::Text(text) => quoted(text),
        Arg::Word(word) | Arg::Name(word) => (*word).to_owned(),
        Arg::Target(target) => target.phrase.clone(),
        Arg::Named(_) => return Vec::new(),
        Arg::List(items) => return items.iter().flat_map(spelt).collect(),
    }]
}

fn argument_facts(inputs: &SortedMap<ValueRef>) -> Facts {
    inputs.iter().flat_map(|(name, value)| [("argument", name.to_owned()), ("given", value.to_string())]).collect()
}

fn check_facts(WrittenCheck { args, predicate, set, subject }: &WrittenCheck) -> Facts {
    let mut facts = arg_facts(args).unwrap_or_default();
    facts.push(("subject", (*subject).to_owned()));
    // The table has `titleContains` as `textContains`, about the title.
    match ["title", "url"].into_iter().find(|about| predicate.kind.starts_with(about)) {
        Some(about) => facts.extend([("kind", predicate.kind.replace(about, "text")), ("about", about.to_owned())]),
        None => facts.push(("kind", predicate.kind.to_owned())),
    }
    match predicate.op {
        Some("ne") => facts.extend([("op", "eq".to_owned()), ("negate", "true".to_owned())]),
        Some(op) => facts.push(("op", op.to_owned())),
        None => {}
    }
    if predicate.negate {
        facts.push(("negate", "true".to_owned()));
    }
    facts.extend(predicate.name.map(|name| ("property", quoted(name))));
    facts.extend(predicate.numbers.iter().map(|number| ("n", in_digits(number))));
    for (key, value) in [("left", predicate.left), ("right", predicate.right), ("expected", predicate.value)] {
        // In quotes, a number would be compared as text.
        let is_a_number = value.and_then(ValueRef::as_literal).is_some_and(|text| text.parse::<Number>().is_ok());
        let as_written = if predicate.kind == "number" && is_a_number { Arg::Count } else { Arg::Value };
        facts.extend(value.into_iter().flat_map(|value| spelt(&as_written(value))).map(|text| (key, text)));
    }
    if let Some(set) = set {
        facts.extend([("of", set.of.to_string()), ("quantifier", set.quantifier.to_owned())]);
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Slot;
    use crate::table::{CONDITIONS, Form, PREDICATES, forms};

    #[test]
    fn every_example_compiles_to_its_form_and_prints_as_written() {
        // A number that stands for a value is printed in quotes.
        let has_a_bare_value = |example: &str| example.contains(" 0") || example.contains(" 404");
        for form in forms().filter(|form| !has_a_bare_value(form.example)) {
            let step = parse_sentence(form.example).unwrap();
            assert_eq!(step.action(), form.action, "{}", form.example);
            // An earlier form may be another wording of the same step.
            let is_printed_by_it = |(other, pattern): &&(&Form, Pattern)| {
                other.action == form.action
                    && spell("", &[pattern], &step_facts(&step).unwrap().iter().collect::<Vec<_>>(), &|_| true)
                        .is_some()
            };
            if SENTENCES.iter().find(is_printed_by_it).unwrap().0.example == form.example {
                assert_eq!(print(&step).unwrap(), form.example);
            }
        }
        let claims = PREDICATES.iter().map(|clause| format!("The box should {}", clause.example));
        for text in claims.chain(CONDITIONS.iter().map(|clause| format!("Unless {}, go back", clause.example))) {
            let step = parse_sentence(&text).unwrap();
            assert_eq!(parse_sentence(&print(&step).unwrap()).unwrap(), step);
        }
    }

    #[test]
    fn awkward_sentences_print_as_the_same_step() {
        for text in [
            "box should be visible",
            "The box should be 100000000000000000000000 by 36",
            "The 40, box should have a name",
        ] {
            let step = parse_sentence(text).unwrap();
            assert_eq!(parse_sentence(&print(&step).unwrap()).unwrap(), step, "{text}");
        }
    }

    fn generate(
        pattern: &Pattern,
        random: &mut fastrand::Rng,
        words: &mut Vec<String>,
        kinds: &mut Option<&'static str>,
    ) {
        match pattern {
            Pattern::Word(spellings) => words.push(random.choice(spellings).unwrap().clone()),
            Pattern::Slot(slot, key) => {
                let samples: &[&str] = match slot {
                    _ if matches!(*key, "pick" | "jsonPath") => &["\"$.a[0]\""],
                    _ if *key == "format" => &["\"DD.MM.YYYY\""],
                    _ if *key == "status" => &["201"],
                    _ if *key == "expected"
                        && words.iter().any(|word| word.starts_with("look") || word.starts_with("match")) =>
                    {
                        &["\"a\"", "{b}"]
                    }
                    _ if *key == "device" => &["\"Pixel 7\"", "{a}"],
                    Slot::Name if *key == "permission" => &["camera"],
                    _ if matches!(*key, "language" | "timeZone" | "clock" | "permission") => &["{a}"],
                    _ if matches!(*key, "operand" | "latitude" | "longitude") => &["2.5", "{a}"],
                    Slot::Target if let Some(kinds) = kinds.take() => match kinds {
                        "choice" => &["the Country select"],
                        "tickable" => &["the Terms checkbox"],
                        "field" => &["the City field"],
                        "closable" => &["the Settings modal"],
                        "plain" => &["Billing link"],
                        "section" => &["the Shipping section"],
                        "opener" | "namedTab" => &["the Settings tab"],
                        _ => &["the Save button"],
                    },
                    Slot::Target => {
                        &["the Save button", "the \"Go to top\" link in the row containing \"{id}\"", "the 送信 tab"]
                    }
                    Slot::Words => &["Name", "\"Due date\"", "unit price"],
                    Slot::Key => &["Enter", "Ctrl+A"],
                    Slot::Address => &["/a/b", "\"/a?{b}\""],
                    Slot::Value | Slot::Operand => {
                        &["\"a \\\"b\\\" \\{c}\"", "{input.x}", "\"n: {data.a.b}\\n\"", "\"\""]
                    }
                    Slot::Quoted => &["\"Sign in\""],
                    Slot::Reference => &["{Some story.total}"],
                    Slot::Number => &["3", "12"],
                    Slot::Count => &["3", "two", "{n}"],
                    Slot::Name => return words.push(format!("name{}", words.len())),
                };
                words.push(random.choice(samples).unwrap().to_string());
            }
            Pattern::Fact("noun", wanted) => *kinds = Some(wanted),
            Pattern::Fact(..) | Pattern::Yields | Pattern::Unoffered => {}
            Pattern::Sequence(parts) => parts.iter().for_each(|part| generate(part, random, words, kinds)),
            Pattern::Choice(parts) => generate(&parts[random.usize(..parts.len())], random, words, kinds),
            Pattern::Optional(inner) => (0..random.usize(..2)).for_each(|_| generate(inner, random, words, kinds)),
            Pattern::Repeated(inner) => (0..random.usize(..3)).for_each(|_| generate(inner, random, words, kinds)),
        }
    }

    /// The table allows these, and their meaning does not.
    const REFUSED_ON_PURPOSE: &[&str] = &[
        "a clean-up cannot capture",
        "each of several elements",
        "this line repeats",
        "a picture cannot be checked",
        "only a story that is run until it passes",
    ];

    #[test]
    fn any_sentence_of_the_table_parses_and_survives_printing() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut faults = Vec::new();
        for (form, pattern) in SENTENCES.iter().cycle().take(SENTENCES.len() * 40) {
            let mut words = Vec::new();
            let lead_in = random.choice(LEAD_IN_CLAUSES.iter()).filter(|_| random.u8(..4) == 0);
            if let Some(lead_in) = lead_in {
                generate(lead_in, &mut random, &mut words, &mut None);
            }
            if random.u8(..4) == 0 {
                words.push("Only if".to_owned());
                generate(&CONDITION, &mut random, &mut words, &mut None);
                words.push(",".to_owned());
            }
            generate(pattern, &mut random, &mut words, &mut None);
            let text = words.join(" ");
            let step = match parse_sentence(&text) {
                Err(error) if REFUSED_ON_PURPOSE.iter().any(|start| error.message.starts_with(start)) => continue,
                // A statement with no `should` has to start with an article or the like.
                Err(_) if pattern.keys().contains(&"isStatement") => continue,
                Err(error) => {
                    faults.push(format!("{text}: {}", error.message));
                    continue;
                }
                Ok(step) => step,
            };
            let printed = print(&step).unwrap_or_default();
            if step.action() != form.action {
                faults.push(format!("{text}: reads as {:?}", step.action()));
            } else if parse_sentence(&printed) != Ok(step) {
                faults.push(format!("{text}: prints as `{printed}`"));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

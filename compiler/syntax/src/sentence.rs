//! Reads one line of a story: a guard, a sentence, or both.

use std::ops::Range;

use yam_formats::plan::phrase::is_article;
use yam_formats::plan::step::{Action, Guard, GuardMode, LeadIn, Step};
use yam_formats::{Code, Diagnostic, Span};

use crate::grammar::{Fact, Part};
use crate::lower::{Lowered, Lowering, Mark};
use crate::pattern::Slot;
use crate::template::Template;
use crate::token::{Kind, Words};
use crate::{grammar, no_match, phrase, sigil, token};

/// In bytes. Scripts make the longest real lines.
pub(crate) const MAX_LINE: usize = 64 * 1024;
pub(crate) const MAX_WORDS: usize = 400;

pub(crate) enum Line {
    Guard(Box<Guard>),
    Step(Box<Step>),
}

/// Why some words are not a sentence.
pub(crate) enum Mismatch {
    NoForm,
    /// They fit a form only because a phrase swallowed the word at this index.
    StrayWord(usize),
    /// They fit a form only because the tokens in this range, which are about something else, were taken for an element.
    NoElement(Range<usize>),
    /// They fit a form, but a part of them is malformed.
    Malformed(Box<Diagnostic>),
}

/// Reads a sentence that stands alone. The step has no place in a story, and its `text` is empty.
pub fn parse_sentence(text: &str) -> Result<Step, Box<Diagnostic>> {
    let tokens = token::tokens(text, text);
    match read_line(Words { source: text, tokens: &tokens }, &[], &mut Vec::new())? {
        Line::Step(step) => Ok(Step { text: String::new(), ..*step }),
        Line::Guard(_) => {
            Err(Diagnostic::new(Code::GuardOrphan, Span::of(text, text), "this guard has no step").into())
        }
    }
}

pub(crate) fn read_line(words: Words, templates: &[Template], marks: &mut Vec<Mark>) -> Lowered<Line> {
    if let Some(error) = refusal(words) {
        return Err(error.into());
    }
    let Some((guard, sentence)) = read_guard(words, marks)? else {
        return Ok(Line::Step(read_led_step(words, templates, marks)?.into()));
    };
    let Some(sentence) = sentence else { return Ok(Line::Guard(guard.into())) };
    let step = read_led_step(sentence, templates, marks)?;
    if step.guard.is_some() {
        return Err(second_guard(sentence.span(), words.slice(..1).span()).into());
    }
    Ok(Line::Step(guarded(step, guard).into()))
}

pub(crate) fn second_guard(second: Span, first: Span) -> Diagnostic {
    let error = Diagnostic::new(Code::GuardOrphan, second, "a step takes one guard");
    error.label("this is a second one").beside(first, "the first")
}

/// The guard that the words start with, and the words after its comma, if it has one.
fn read_guard<'a>(words: Words<'a>, marks: &mut Vec<Mark>) -> Lowered<Option<(Guard, Option<Words<'a>>)>> {
    let Some((mode, start)) = guard_opening(words) else { return Ok(None) };
    let rest = words.slice(start..);
    let mut commas = (0..rest.len()).filter(|index| rest.text(*index) == ",");
    let first_comma = commas.clone().next();
    let fits = |end: &usize| condition_facts(rest.slice(..*end)).is_ok();
    let end = commas.find(fits).or(Some(rest.len()).filter(fits)).or(first_comma).unwrap_or(rest.len());
    if end == 0 {
        let error = Diagnostic::new(Code::Syntax, words.slice(..start).span(), "this guard has no condition");
        return Err(error.label("go on with something like `the banner is visible`").into());
    }
    let condition = rest.slice(..end);
    let facts = condition_facts(condition).map_err(|mismatch| no_match::condition(condition, mismatch))?;
    let lowering = Lowering::new(condition, &facts);
    let guard = lowering.guard(mode)?;
    lowering.marks(marks);
    if end == rest.len() {
        return Ok(Some((guard, None)));
    }
    let sentence = rest.slice(end + 1 + usize::from(rest.is(end + 1, "then"))..);
    if sentence.len() == 0 {
        let comma = rest.slice(end..).span();
        let error = Diagnostic::new(Code::Syntax, comma, "nothing follows this guard's comma");
        return Err(error.label("a sentence belongs here").fix("guard the next line instead", comma, "").into());
    }
    if let Some((_, length)) = guard_opening(sentence) {
        return Err(second_guard(sentence.slice(..length).span(), words.slice(..start).span()).into());
    }
    Ok(Some((guard, Some(sentence))))
}

/// Reads a sentence with its lead-ins, and with the guard that may follow those.
fn read_led_step(words: Words, templates: &[Template], marks: &mut Vec<Mark>) -> Lowered<Step> {
    let mut lead_in = LeadIn::default();
    let mut rest = words;
    let is_custom = |words| templates.iter().any(|template| template.fit(words).is_some());
    while let Some((facts, length)) = grammar::lead_in(rest.tokens)
        && !is_custom(rest)
    {
        let clause = Lowering::new(rest.slice(..length), &facts);
        clause.add_to(&mut lead_in)?;
        clause.marks(marks);
        rest = rest.slice(length..);
    }
    if rest.len() == words.len() {
        return read_step(words, templates, marks);
    }
    let (guard, sentence) = match read_guard(rest, marks)? {
        Some((guard, sentence)) => (Some(guard.into()), sentence.unwrap_or(rest.slice(..0))),
        None => (None, rest),
    };
    let refuse =
        |message: &str, label: &str| Err(Diagnostic::new(Code::Syntax, words.span(), message).label(label).into());
    if sentence.len() == 0 {
        return refuse("this line has no sentence", "one belongs after the comma, on the same line");
    }
    if grammar::lead_in(sentence.tokens).is_some() && !is_custom(sentence) {
        return refuse("this guard stands between two clauses", "put it first, or right before the sentence");
    }
    let step = read_step(sentence, templates, marks)?;
    if lead_in.is_cleanup && step.capture().is_some() {
        return refuse("a clean-up cannot capture a value", "no step comes after it that could read one");
    }
    if let Some(own) = step.repetition()
        && lead_in.repetition.replace(own.clone()).is_some()
    {
        return refuse("this line repeats its sentence in two ways", "put the inner loop in a story of its own");
    }
    Ok(Step { guard, lead_in: Some(lead_in.into()), text: words.clean(), ..step })
}

/// The step with a guard that stands before all else.
pub(crate) fn guarded(mut step: Step, guard: Guard) -> Step {
    if let Some(lead_in) = &mut step.lead_in {
        lead_in.guard_comes_first = true;
    }
    Step { guard: Some(guard.into()), ..step }
}

/// What rules a line out before the grammar sees it.
fn refusal(words: Words) -> Option<Diagnostic> {
    if words.span().range().len() > MAX_LINE || words.len() > MAX_WORDS {
        let start = words.source[words.span().range()].floor_char_boundary(20);
        let span = Span::new(0, start).shifted(words.span().start);
        let limit = format!("a line holds at most {MAX_WORDS} words and {} KB", MAX_LINE / 1024);
        return Some(Diagnostic::new(Code::Limit, span, "this line is too long").label(limit));
    }
    match words.tokens.iter().position(|token| token.kind == Kind::Unclosed) {
        Some(quote) => Some(no_match::unclosed_quote(words, quote)),
        None => sigil::find(words),
    }
}

/// The guard that the words start with, and how many of them say so.
pub(crate) fn guard_opening(words: Words) -> Option<(GuardMode, usize)> {
    if words.is(0, "unless") {
        Some((GuardMode::Unless, 1))
    } else {
        (words.is(0, "only") && words.is(1, "if")).then_some((GuardMode::OnlyIf, 2))
    }
}

/// How many words the whole guards and lead-ins take that the line starts with.
pub(crate) fn sentence_start(words: Words) -> usize {
    let after_guard = |words: Words| {
        let (_, start) = guard_opening(words)?;
        let comma =
            (start..words.len()).find(|at| words.is(*at, ",") && condition_facts(words.slice(start..*at)).is_ok())?;
        Some(comma + 1 + usize::from(words.is(comma + 1, "then")))
    };
    let mut start = 0;
    while let Some(length) =
        after_guard(words.slice(start..)).or_else(|| Some(grammar::lead_in(&words.tokens[start..])?.1))
    {
        start += length;
    }
    start
}

fn read_step(words: Words, templates: &[Template], marks: &mut Vec<Mark>) -> Lowered<Step> {
    let mut fitting = templates.iter().filter_map(|template| Some((template, template.fit(words)?)));
    if let Some((template, ranges)) = fitting.next() {
        let rival = fitting.next().map(|(other, _)| other.id.as_str());
        let is_built_in = fit(words).is_ok_and(|(_, facts)| facts.iter().all(|fact| fact.key != grammar::YIELDS));
        let Some(rival) = rival.or(is_built_in.then_some("a built-in sentence")) else {
            return Ok(Step { text: words.clean(), ..template.step(words, ranges, marks)? });
        };
        let error =
            Diagnostic::new(Code::StepAmbiguous, words.span(), format!("this fits both {} and {rival}", template.id));
        return Err(error.label("it could mean either").help("reword the template").into());
    }
    let (step, facts) =
        fit(words).map_err(|mismatch| match templates.iter().find(|template| template.starts_like(words)) {
            Some(near) => no_match::sentence(words, mismatch)
                .help(format!("{} reads `{}`", near.id, near.declaration.template))
                .into(),
            None => no_match::sentence(words, mismatch),
        })?;
    Lowering::new(words, &facts).marks(marks);
    Ok(Step { text: words.clean(), ..step })
}

/// The step that the words say, with its facts. Words such as `Then I` may come first.
pub(crate) fn fit(words: Words) -> Result<(Step, Vec<Fact>), Mismatch> {
    let mismatch = match first_sound(words, grammar::sentence(words.tokens)) {
        Err(mismatch) if !matches!(mismatch, Mismatch::Malformed(_)) => mismatch,
        fitted => return fitted,
    };
    let length = opening_filler(words);
    let Some(Ok((step, facts))) = (length > 0).then(|| fit(words.slice(length..))) else { return Err(mismatch) };
    let yields = Fact { key: grammar::YIELDS, part: Part::Stated("") };
    Ok((step, facts.into_iter().map(|fact| fact.shifted(length)).chain([yields]).collect()))
}

/// How many words at the start of a sentence say nothing that a step needs.
fn opening_filler(words: Words) -> usize {
    if words.is(0, "given when then and but now next first finally please also i we") {
        1 + usize::from(words.is(1, ","))
    } else {
        2 * usize::from(words.is(0, "the") && words.is(1, "user"))
    }
}

/// The first reading whose phrases are only names of elements. A later form may give a meaning to the words that an
/// earlier one took for part of a name.
fn first_sound(words: Words, readings: impl Iterator<Item = Vec<Fact>>) -> Result<(Step, Vec<Fact>), Mismatch> {
    let mut first_mismatch = None;
    for facts in readings.filter(|facts| may_be_meant(words, facts)) {
        let lowering = Lowering::new(words, &facts);
        match phrase_mismatch(words, &facts, lowering.action().map_err(Mismatch::Malformed)?) {
            None => return Ok((lowering.step().map_err(Mismatch::Malformed)?, facts)),
            found => first_mismatch = first_mismatch.or(found),
        }
    }
    Err(first_mismatch.unwrap_or(Mismatch::NoForm))
}

/// Whether the words meet what their form asks beyond its pattern.
fn may_be_meant(words: Words, facts: &[Fact]) -> bool {
    let target = facts.iter().find(|fact| fact.key == "target").and_then(Fact::tokens).map(|range| words.slice(range));
    facts.iter().all(|fact| match (fact.key, &fact.part) {
        ("noun", Part::Stated(kinds)) => target.is_none_or(|phrase| phrase::is_of_kinds(phrase, kinds)),
        // With no `should`, only its first word tells a statement from an order such as `Delete the row that shows "x"`.
        ("isStatement", _) => {
            is_article(words.text(0))
                || words.is_value(0)
                || words.is(0, "there every each all no none exactly only at")
        }
        _ => true,
    })
}

pub(crate) fn condition_facts(words: Words) -> Result<Vec<Fact>, Mismatch> {
    let facts = grammar::condition(words.tokens).ok_or(Mismatch::NoForm)?;
    phrase_mismatch(words, &facts, Action::Expect).map_or(Ok(facts), Err)
}

fn phrase_mismatch(words: Words, facts: &[Fact], action: Action) -> Option<Mismatch> {
    facts.iter().find_map(|fact| {
        let Part::Filled(Slot::Target, range) = &fact.part else { return None };
        let stray = phrase::stray_word(words, range.clone(), action)
            .or_else(|| range.clone().skip(1).find(|index| second_sentence(words, *index).is_some()));
        let only_looks = matches!(action, Action::Expect | Action::WaitFor | Action::Read | Action::Clear);
        let is_no_element = only_looks && phrase::is_about_no_element(words.slice(range.clone()));
        if is_no_element { Some(Mismatch::NoElement(range.clone())) } else { stray.map(Mismatch::StrayWord) }
    })
}

/// Where a whole sentence starts, if one follows the conjunction at `index`. `the Save and submit button` has none,
/// because `submit button` lacks an article or value of its own.
pub(crate) fn second_sentence(words: Words, index: usize) -> Option<usize> {
    if !matches!(words.text(index), "and" | "then" | "," | "And" | "Then") {
        return None;
    }
    let start = (index + 1..words.len()).find(|at| !words.is(*at, "and then"))?;
    let rest = words.slice(start..);
    let stands_alone = |facts: Vec<Fact>| {
        facts.iter().all(|fact| match &fact.part {
            Part::Filled(Slot::Target, range) => {
                rest.is(range.start, "the") || (0..rest.len()).any(|at| rest.is_value(at))
            }
            _ => true,
        })
    };
    grammar::sentence(rest.tokens).any(stands_alone).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::parse_sentence;

    #[test]
    fn an_everyday_wording_is_the_same_step_as_its_plain_sentence() {
        for (everyday, plain) in [
            ("Press Enter", r#"Press "Enter""#),
            ("Press the Save button", "Click the Save button"),
            ("When I press the down arrow twice", r#"Repeat 2 times, press "ArrowDown""#),
            (r#"I should see "Hi""#, r#"The page should contain "Hi""#),
            (r#"Then I shouldn't see "Hi" in the feed"#, r#"The feed should not contain "Hi""#),
            (r#"{code} should start with "BK.""#, r#"{code} should match "^BK\.""#),
            (r#"{code} should not end with "7""#, r#"{code} should not match "7$""#),
            (r#"{code} should include "7""#, r#"{code} should contain "7""#),
            ("{code} should differ from {old}", "{code} should not be {old}"),
            ("{total} should be above 3", "{total} should be greater than 3"),
            (r#""Hi" should not appear"#, r#"The page should not contain "Hi""#),
            (r#"Wait for "Hi""#, r#"Wait for the page to contain "Hi""#),
            (r#"Wait for "Hi" to appear"#, r#"Wait for the page to contain "Hi""#),
            (r#"Wait until the text "Hi" disappears"#, r#"Wait for the page to not contain "Hi""#),
            (r#""Hi" should disappear"#, r#"Wait for the page to not contain "Hi""#),
            (r#"The text "Hi" should not be visible"#, r#"Wait for the page to not contain "Hi""#),
            (r#"Unless "Hi" appears, go back"#, r#"Unless the page contains "Hi", go back"#),
            (r#"Choose "M" from the Size field"#, r#"Select "M" in the Size field"#),
            (r#"Set the Size dropdown in the top bar to "M""#, r#"Select "M" in the Size dropdown in the top bar"#),
            ("Set the Nights field to 2", r#"Type "2" into the Nights field"#),
            ("Select the Terms checkbox", "Check the Terms checkbox"),
            ("Hover the chart at 120, 40", "Hover over the chart at 120, 40"),
            ("Select the Terms tab", "Click the Terms tab"),
            ("Turn the News switch off", "Uncheck the News switch"),
            (r#"The row containing "x" should disappear"#, r#"The row containing "x" should be hidden"#),
            ("The tip appears", "The tip should be visible"),
            ("The City field should have focus", "The City field should be focused"),
            (r#"The tip should no longer show "x""#, r#"The tip should not contain "x""#),
            ("The Note dialog should close", "The Note dialog should be hidden"),
            ("The Note section should be closed", "The Note section should be collapsed"),
            ("The menu should not have a Billing link", "The Billing link in the menu should not be visible"),
            ("Wait up to 2 minutes for the tip to appear", "Wait for the tip to be visible within 120 seconds"),
            ("Wait 500ms", "Wait 0.5 seconds"),
            (r#"POST /a with {"id": {id}, "q": "\"}"}"#, r#"POST "/a" with "{\"id\": {id}, \"q\": \"\\\"}\"}""#),
        ] {
            assert_eq!(parse_sentence(everyday).unwrap(), parse_sentence(plain).unwrap(), "{everyday}");
        }
    }
}

//! What may stand in the lines that are not sentences: headers, metadata and signatures.

use yam_formats::plan::Type;

use super::offer::{Offers, Want};
use super::snippet::Snippet;
use crate::outline::{BlockKind, header};
use crate::signature::signature_line;

const BLOCKS: [(&str, &str); 4] = [
    ("scenario: ${1:Name}", "Steps that run by themselves, in the order of the file."),
    ("story: ${1:Name}", "Steps that run when something names them."),
    ("compose: ${1:Name}", "A name for several stories in a row."),
    ("test: ${1:Name}", "The stories that this file runs."),
];

const IN_A_STORY: [(&str, &str); 4] = [
    ("Only if ", "Skips the step unless the condition holds."),
    ("Unless ", "Skips the step if the condition holds."),
    ("inputs: ${1:name}: ${2:string}", "The values that the story is given."),
    ("outputs: ${1:name}: ${2:string}", "The captures that the story gives back."),
];

const METADATA: [(&str, &str); 7] = [
    ("tags=", "Names by which `--tag` chooses it."),
    ("idempotent", "Running it twice does no more than running it once."),
    ("enabled=false", "It is skipped."),
    ("onFailure=", "What follows a failure: `stop`, `continue` or `compensate:Story`."),
    ("continueOnFailure", "The flow goes on after it fails."),
    ("filePath=", "A CSV, JSON or YAML file. The story runs once for each row."),
    ("dataProvider=", "A list in the data. The story runs once for each item."),
];

const POLICIES: [(&str, &str); 3] = [
    ("stop", "The flow ends."),
    ("continue", "The flow goes on with its next story."),
    ("compensate:", "Another story runs to undo this one, and the flow ends."),
];

fn starting<'a>(typed: &str, all: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Snippet> {
    let typed = typed.to_lowercase();
    let fitting = all.into_iter().filter(|(text, _)| text.to_lowercase().starts_with(&typed));
    fitting.map(|(text, doc)| Snippet::of(text, doc)).collect()
}

/// Those that the line, so far one word at most, could become.
pub(super) fn openings(line: &str, block: Option<BlockKind>) -> Vec<Snippet> {
    let typed = line.trim_start();
    if typed.contains(' ') {
        Vec::new()
    } else if block.is_some_and(BlockKind::has_steps) {
        starting(typed, IN_A_STORY.into_iter().chain(BLOCKS))
    } else {
        starting(typed, BLOCKS)
    }
}

/// `None` if the line is neither a header nor a signature.
pub(super) fn within(line: &str) -> Option<Offers> {
    let start_of = |tail: &str| line.len() - tail.trim_start().len();
    let words = |tail: &str, all: &[(&str, &str)]| Offers {
        snippets: starting(tail.trim_start(), all.iter().copied()),
        start: start_of(tail),
        wants: Vec::new(),
    };
    let stories = |tail: &str, compositions_too| Offers {
        wants: vec![(Want::BareStory { compositions_too }, start_of(tail))],
        ..Offers::default()
    };
    let item = line.rsplit([',', '(']).next().unwrap_or_default();
    if let Some(signature) = signature_line(line.trim_start()) {
        let typed = signature.items.rsplit(',').next().and_then(|item| item.split_once(':'));
        let types = Type::ALL.iter().filter(|kind| signature.is_inputs || **kind != Type::Secret);
        let types: Vec<_> = types.map(|kind| (kind.as_str(), "")).collect();
        return Some(typed.map(|(_, tail)| words(tail, &types)).unwrap_or_default());
    }
    if let Some(header) = header(line.trim_start()).filter(|header| header.has_colon) {
        let names_a_story = matches!(header.kind, BlockKind::Test | BlockKind::Run);
        return Some(if names_a_story { stories(line.split_once(':')?.1, true) } else { Offers::default() });
    }
    let (keyword, meta) = line.split_once('(')?;
    BlockKind::parse(&keyword.trim().to_lowercase()).filter(|kind| kind.has_steps() && !meta.contains(')'))?;
    Some(match item.split_once('=') {
        None => words(item, &METADATA),
        Some((key, value)) if key.trim().eq_ignore_ascii_case("onFailure") => match value.split_once(':') {
            Some((_, story)) => stories(story, false),
            None => words(value, &POLICIES),
        },
        Some(_) => Offers::default(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_metadata_key_is_offered() {
        for key in crate::meta::KEYS {
            assert!(super::METADATA.iter().any(|(text, _)| text.starts_with(key)), "{key}");
        }
    }
}

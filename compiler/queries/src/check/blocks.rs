//! Checks the names in headers and in `compose:`, `test:` and `run:` blocks.

use rustc_hash::FxHashMap;
use yam_formats::plan::MAX_DEPTH;
use yam_formats::{Code, Diagnostic, Span};
use yam_syntax::{Block, BlockKind};

use super::{MAX_ERRORS, unknown_story};
use crate::config::{checked_config, stories_in};
use crate::db::{Db, File, Project};
use crate::graph::{Excess, MAX_EXPANSION, usages};
use crate::stories::{Named, index, named, outline};

pub(super) fn check(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut declared: FxHashMap<&str, Span> = FxHashMap::default();
    for block in outline(db, file).blocks.iter().filter(|block| !block.name.text.is_empty()) {
        if found.len() >= MAX_ERRORS {
            break;
        }
        let name = block.name.text.as_str();
        if !matches!(block.kind, BlockKind::Test | BlockKind::Run) {
            let owner = index(db).0.get(name).map_or(file, |named| named.file(db));
            let first = *declared.entry(name).or_insert(block.name.span);
            if owner != file || first != block.name.span {
                found.push(duplicate(db, block, owner));
            }
        } else if block.members.is_empty() && named(db, name).is_none() {
            let unknown = unknown_story(db, name, block.name.span, true);
            let help = unknown.help.clone().unwrap_or("name a story here, or list stories below, one to a line".into());
            let message = format!("this block lists nothing, and no story is named \"{name}\"");
            found.push(Diagnostic { code: Code::TestEmpty, message, ..unknown }.help(help));
        }
        for member in block.members.iter().filter(|member| named(db, &member.text).is_none()).take(MAX_ERRORS) {
            let error = unknown_story(db, &member.text, member.span, true);
            found.push(match yam_syntax::parse_sentence(&member.text) {
                Ok(_) if error.fixes.is_empty() => {
                    found.extend([error
                        .label("this reads like a step")
                        .help("a block with steps starts with `scenario:`")]);
                    break;
                }
                _ => error,
            });
        }
        if let Some(excess) =
            (block.kind == BlockKind::Compose).then(|| usages(db).get(name)?.excess.as_ref()).flatten()
        {
            let span_of =
                |inner: &str| block.members.iter().find(|member| member.text == inner).map(|member| member.span);
            found.push(excess_error(excess, Code::UnknownStory, name, block.name.span, span_of));
        }
    }
    found
}

fn duplicate(db: &dyn Db, block: &Block, owner: File) -> Diagnostic {
    let message = format!("the name \"{}\" is used twice", block.name.text);
    let is_first =
        |other: &&Block| other.name.text == block.name.text && !matches!(other.kind, BlockKind::Test | BlockKind::Run);
    let first = outline(db, owner).blocks.iter().find(is_first).map(|first| first.name.span).unwrap_or_default();
    Diagnostic::new(Code::DuplicateStory, block.name.span, message)
        .label("used again here")
        .elsewhere(owner.path(db), first, "first used here")
        .help("names are unique in a project, so rename one of them")
}

/// `span_of` finds where this story or composition runs another.
pub(super) fn excess_error(
    excess: &Excess,
    circle_code: Code,
    name: &str,
    header: Span,
    span_of: impl Fn(&str) -> Option<Span>,
) -> Diagnostic {
    let limit = |message: String| Diagnostic::new(Code::Limit, header, message).label("flatten it");
    match excess {
        Excess::Circle(names) => {
            let round: Vec<String> =
                [name].into_iter().chain(names.iter().map(String::as_str)).map(|n| format!("\"{n}\"")).collect();
            let span = names.first().and_then(|next| span_of(next)).unwrap_or(header);
            Diagnostic::new(circle_code, span, format!("\"{name}\" runs itself, so it would never finish"))
                .label(round.join(" → "))
                .beside(header, "the circle comes back here")
        }
        Excess::TooDeep => limit(format!("\"{name}\" nests stories more than {MAX_DEPTH} deep")),
        Excess::TooMany => limit(format!("\"{name}\" would run more than {MAX_EXPANSION} stories")),
    }
}

/// The stories that the configuration names and the project lacks.
pub(crate) fn configured_story_errors(db: &dyn Db) -> Vec<Diagnostic> {
    let Some((root, file)) = checked_config(db).value.1.as_ref().zip(Project::get(db).config(db)) else {
        return Vec::new();
    };
    let unknown = stories_in(root).filter(|name| !matches!(named(db, name.text()), Some(Named::Story(_))));
    unknown.map(|name| unknown_story(db, name.text(), name.span, false).placed(file.path(db), 0)).collect()
}

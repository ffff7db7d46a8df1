//! Says, in Markdown, what stands at a place. It never shows a secret, and the project's own text stays text.

use serde_json::Value;
use yam_formats::bindings::Entry;
use yam_formats::plan::step::{Step, Target};
use yam_formats::{Lines, Span, collapsed, counted, shortened};
use yam_syntax::Declared;

use super::mentions::{Mention, Symbol};
use crate::Compiler;
use crate::dictionary::{binding_file, dictionary};
use crate::requests::{request_file, requests};
use crate::stories::{Named, lists, named, parsed, story_at};
use crate::templates::templates;

const MOST_PAGES: usize = 12;

/// A code span, which no backtick in the text can end.
fn code(text: &str) -> String {
    let text = shortened(&collapsed(text), 200);
    let fence = "`".repeat(1 + text.split(|character| character != '`').map(str::len).max().unwrap_or(0));
    if fence.len() > 1 || text.is_empty() { format!("{fence} {text} {fence}") } else { format!("`{text}`") }
}

fn prose(text: &str) -> String {
    let escape = |character: char| "\\`*_[]<>&#|~!".contains(character).then_some('\\').into_iter().chain([character]);
    collapsed(text).chars().flat_map(escape).collect()
}

fn listed(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
}

impl Compiler {
    pub fn hover(&self, path: &str, offset: u32) -> Option<(Span, String)> {
        let (span, paragraphs) = match self.mention_at(path, offset) {
            Some(Mention { symbol, span, .. }) => (span, self.about(&symbol)?),
            None => {
                let story = story_at(&self.db, *self.files.get(path)?, offset)?;
                let placed = |span: Span| span.shifted(story.offset(&self.db));
                let step = parsed(&self.db, story).steps.iter().find(|step| placed(step.span).contains(offset))?;
                (placed(step.span), self.about_step(&step.step)?)
            }
        };
        Some((span, paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")))
    }

    fn about_step(&self, step: &Step) -> Option<Vec<String>> {
        let guard =
            step.guard.as_ref().map(|_| "Its guard looks once, and may skip it.".to_owned()).unwrap_or_default();
        if let Some(custom) = step.custom() {
            let declared = &templates(&self.db).value.iter().find(|template| template.id == custom.id)?.declaration;
            let body = declared.sentences.iter().map(|sentence| code(sentence));
            let command = (!declared.command.is_empty()).then(|| format!("runs {}", code(&declared.command.join(" "))));
            return Some(vec![
                code(&declared.template),
                prose(&declared.description),
                listed(body.chain(command)),
                guard,
            ]);
        }
        let explanation = yam_syntax::editing::explain(step)?;
        let predicate = explanation.predicate.map(|clause| clause.doc.to_owned()).unwrap_or_default();
        Some(vec![
            explanation.form.doc.to_owned(),
            predicate,
            explanation.lead_ins.iter().map(|clause| clause.doc).collect::<Vec<_>>().join(" "),
            guard,
            code(&yam_syntax::readable(explanation.form.pattern)),
        ])
    }

    fn about(&self, symbol: &Symbol) -> Option<Vec<String>> {
        let db = &self.db;
        Some(match symbol {
            Symbol::Story(name) => self.about_story(name)?,
            Symbol::Phrase(phrase) => self.about_phrase(phrase),
            Symbol::Data(path) => vec![code(&format!("data.{path}")), self.data_shape(path)?],
            Symbol::Input { story, name } => {
                let Named::Story(owner) = named(db, story)? else { return None };
                let input = parsed(db, owner).inputs.iter().find(|input| input.name == *name)?;
                vec![code(&format!("{name}: {}", input.parameter)), format!("An input of {}.", code(story))]
            }
            Symbol::Capture { story, name } => {
                let (file, declaration) = self.declarations(symbol).into_iter().next()?;
                let line = Lines::new(file.text(db)).position(declaration.span.start).0;
                vec![
                    code(name),
                    format!("Captured by {}, at {}.", code(story), code(&format!("{}:{line}", file.path(db)))),
                ]
            }
            Symbol::Request(name) => {
                let file = *requests(db).value.get(name)?;
                // A query or the part before a host may hold a key.
                let request = request_file(db, file).value.request.as_ref()?;
                let address = request.url.split('?').next()?.rsplit('@').next()?;
                vec![code(&format!("{} {address}", request.method)), code(file.path(db))]
            }
        })
    }

    fn about_story(&self, name: &str) -> Option<Vec<String>> {
        let db = &self.db;
        let named = named(&self.db, name)?;
        let path = code(named.file(db).path(db));
        let Named::Story(story) = named else {
            let (_, members) = lists(db, named.file(db)).compositions.iter().find(|(own, _)| own == name)?;
            return Some(vec![
                code(&format!("compose: {name}")),
                listed(members.iter().map(|member| code(member))),
                path,
            ]);
        };
        let parsed = parsed(db, story);
        let signature = |keyword: &str, all: &[Declared]| {
            let items: Vec<String> = all.iter().map(|one| format!("{}: {}", one.name, one.parameter)).collect();
            if all.is_empty() { String::new() } else { code(&format!("{keyword}: {}", items.join(", "))) }
        };
        let above = story.file(db).text(db)[..story.offset(db) as usize].lines().rev().map(str::trim);
        let mut comment: Vec<&str> =
            above.map_while(|line| line.strip_prefix('#').or(line.strip_prefix("//"))).collect();
        comment.reverse();
        Some(vec![
            code(&story.text(db)[story.header(db).range()]),
            signature("inputs", &parsed.inputs),
            signature("outputs", &parsed.outputs),
            prose(&comment.join(" ")),
            format!("{} in {path}", counted(parsed.steps.len(), "step")),
        ])
    }

    fn about_phrase(&self, phrase: &str) -> Vec<String> {
        let file = dictionary(&self.db).value.element(&Target::new(phrase)).and_then(|element| element.binding);
        let Some((file, (binding, _))) =
            file.and_then(|file| Some((file, binding_file(&self.db, file).value.as_ref()?)))
        else {
            return vec![code(phrase), "Not recorded. `yam record` binds it.".to_owned()];
        };
        let page = |entry: &Entry| {
            let fingerprint = &entry.fingerprint;
            let day = entry.recorded_at.to_string();
            let what = [
                fingerprint.role.as_ref().unwrap_or(&fingerprint.tag),
                fingerprint.name.as_deref().unwrap_or_default(),
            ];
            let usage = match (entry.is_phrase_only(), entry.verified) {
                (true, _) => {
                    return format!("{}: never seen, so it is looked for by its phrase", code(&entry.context.pattern));
                }
                (_, true) => "verified",
                (_, false) => "not verified",
            };
            let day = day.split('T').next().unwrap_or_default();
            format!("{}: {}, {usage}, recorded on {day}", code(&entry.context.pattern), code(&what.join(" ")))
        };
        let more = binding.entries.len().checked_sub(MOST_PAGES + 1).map(|more| format!("and {} more", more + 1));
        vec![
            code(phrase),
            listed(binding.entries.iter().take(MOST_PAGES).map(page).chain(more)),
            code(file.path(&self.db)),
        ]
    }

    /// No value is shown, because any may be typed into a password field and so be a secret that nobody listed.
    fn data_shape(&self, path: &str) -> Option<String> {
        Some(match self.data().get(path)? {
            _ if self.data().is_secret(path) => "A secret.".to_owned(),
            Value::Object(fields) => listed(fields.keys().map(|key| code(key))),
            Value::Array(items) => format!("A list of {}.", counted(items.len(), "item")),
            _ => format!("A value in {}.", code(&self.config().data.file)),
        })
    }
}

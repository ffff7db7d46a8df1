//! From a name to where it is declared, and to where else it stands.

use yam_formats::plan::step::Target;
use yam_formats::{Lines, Span};

use super::FileSpan;
use super::mentions::{Mention, Symbol, mentions};
use crate::Compiler;
use crate::db::{File, Project};
use crate::dictionary::dictionary;
use crate::stories::{named, parsed, story_at};

impl Compiler {
    /// The innermost, since a phrase may hold a reference.
    pub(super) fn mention_at(&self, path: &str, offset: u32) -> Option<Mention> {
        let all = mentions(&self.db, *self.files.get(path)?).into_iter();
        all.filter(|mention| mention.span.contains(offset)).min_by_key(|mention| mention.span.range().len())
    }

    pub(super) fn mentions_of(&self, symbol: &Symbol, files: impl IntoIterator<Item = File>) -> Vec<(File, Mention)> {
        let of_file = |file| mentions(&self.db, file).into_iter().map(move |mention| (file, mention));
        files.into_iter().flat_map(of_file).filter(|(_, mention)| mention.symbol.is(symbol)).collect()
    }

    fn place(&self, (file, mention): (File, Mention)) -> FileSpan {
        FileSpan { path: file.path(&self.db).to_owned(), span: mention.span }
    }

    pub(super) fn declarations(&self, symbol: &Symbol) -> Vec<(File, Mention)> {
        let db = &self.db;
        let project = Project::get(&self.db);
        let home = |story: &str| named(db, story).map(|named| named.file(db));
        let files: Vec<File> = match symbol {
            Symbol::Story(story) | Symbol::Input { story, .. } => home(story).into_iter().collect(),
            Symbol::Capture { story, .. } => home(story).into_iter().chain(project.steps(db).iter().copied()).collect(),
            Symbol::Data(_) => project.data(db).into_iter().collect(),
            Symbol::Request(_) => project.requests(db).to_vec(),
            Symbol::Phrase(phrase) => {
                let element = dictionary(db).value.element(&Target::new(phrase));
                element.and_then(|element| element.binding).into_iter().chain(project.targets(db)).collect()
            }
        };
        self.mentions_of(symbol, files).into_iter().filter(|(_, mention)| mention.declares).collect()
    }

    /// Of the name at the offset, or else of the custom step there.
    pub fn definitions(&self, path: &str, offset: u32) -> Vec<FileSpan> {
        if let Some(mention) = self.mention_at(path, offset) {
            return self.declarations(&mention.symbol).into_iter().map(|found| self.place(found)).collect();
        }
        let story = self.files.get(path).and_then(|file| story_at(&self.db, *file, offset));
        let customs = story.into_iter().flat_map(|story| {
            let customs = parsed(&self.db, story).customs();
            customs.filter(move |(span, _)| span.shifted(story.offset(&self.db)).contains(offset))
        });
        let paths = customs.filter_map(|(_, custom)| Some(custom.id.rsplit_once('#')?.0));
        paths.map(|path| FileSpan { path: path.to_owned(), span: Default::default() }).collect()
    }

    pub fn references(&self, path: &str, offset: u32, with_declarations: bool) -> Vec<FileSpan> {
        self.references_among(self.files.values().copied(), path, offset, with_declarations)
    }

    pub fn references_in_file(&self, path: &str, offset: u32) -> Vec<FileSpan> {
        self.references_among(self.files.get(path).copied(), path, offset, true)
    }

    fn references_among(
        &self,
        files: impl IntoIterator<Item = File>,
        path: &str,
        offset: u32,
        with_declarations: bool,
    ) -> Vec<FileSpan> {
        let Some(Mention { symbol, .. }) = self.mention_at(path, offset) else { return Vec::new() };
        let all = self.mentions_of(&symbol, files).into_iter();
        all.filter(|(_, mention)| with_declarations || !mention.declares).map(|found| self.place(found)).collect()
    }
}

impl Compiler {
    /// Where a flow's line, counted from 1, has that phrase.
    pub fn phrase_on_line(&self, path: &str, line: usize, phrase: &str) -> Option<Span> {
        let file = self.flow(path)?;
        let lines = Lines::new(file.text(&self.db));
        let wanted = Symbol::Phrase(phrase.to_owned());
        let mut all = mentions(&self.db, file).into_iter();
        Some(all.find(|it| it.symbol.is(&wanted) && lines.position(it.span.start).0 == line)?.span)
    }
}

//! Stories as salsa entities, and finding them by name.

use rustc_hash::FxHashMap;
use yam_formats::plan::{Signature, StoryKind};
use yam_formats::{Diagnostic, Span};
use yam_syntax::{Block, BlockKind, MarkKind, Outline, ParsedStory};

use crate::db::{Db, File, Project};

/// Identified by its file and name. Where it stands is tracked apart from what it says.
#[salsa::tracked(debug)]
pub(crate) struct Story<'db> {
    #[returns(copy)]
    pub file: File,
    #[returns(deref)]
    pub name: String,
    #[tracked]
    #[returns(copy)]
    pub kind: StoryKind,
    #[tracked]
    #[returns(deref)]
    pub text: String,
    #[tracked]
    #[returns(copy)]
    pub offset: u32,
    #[tracked]
    #[returns(copy)]
    pub line: u32,
}

impl<'db> Story<'db> {
    /// Points a diagnostic about another story to a place in this one. Only an error pays for knowing the offset.
    pub(crate) fn point(self, db: &'db dyn Db, diagnostic: Diagnostic, span: Span, message: &str) -> Diagnostic {
        diagnostic.elsewhere(self.file(db).path(db), span.shifted(self.offset(db)), message)
    }

    pub(crate) fn header(self, db: &'db dyn Db) -> Span {
        Span::new(0, self.text(db).find(['\r', '\n']).unwrap_or(self.text(db).len()))
    }
}

#[salsa::tracked]
pub(crate) fn outline(db: &dyn Db, file: File) -> Outline {
    yam_syntax::outline(file.text(db))
}

#[salsa::tracked(returns(deref))]
pub(crate) fn stories(db: &dyn Db, file: File) -> Vec<Story<'_>> {
    let story = |block: &Block| {
        let kind = if block.kind == BlockKind::Story { StoryKind::Story } else { StoryKind::Scenario };
        let text = file.text(db)[block.span.range()].to_owned();
        Story::new(db, file, block.name.text.clone(), kind, text, block.span.start, block.line)
    };
    outline(db, file).blocks.iter().filter(|block| block.kind.has_steps()).map(story).collect()
}

pub(crate) fn all_stories(db: &dyn Db) -> impl Iterator<Item = Story<'_>> {
    Project::get(db).flows(db).iter().flat_map(move |file| stories(db, *file)).copied()
}

/// The story of the last header before the offset, which may lie in the blank lines below it.
pub(crate) fn story_at(db: &dyn Db, file: File, offset: u32) -> Option<Story<'_>> {
    if !Project::get(db).flows(db).contains(&file) {
        return None;
    }
    let block = outline(db, file).blocks.iter().rfind(|block| block.span.start <= offset)?;
    stories(db, file).iter().copied().find(|story| story.offset(db) == block.span.start)
}

#[salsa::tracked]
pub(crate) fn parsed<'db>(db: &'db dyn Db, story: Story<'db>) -> ParsedStory {
    yam_syntax::parse_story(story.text(db), &crate::templates::templates(db).value)
}

/// All that other stories may know of a story.
#[derive(Debug, PartialEq)]
pub(crate) struct Interface {
    pub signature: Signature,
    pub captures: Vec<String>,
    /// It runs a command, which may capture anything.
    pub is_open: bool,
}

#[salsa::tracked]
pub(crate) fn interface<'db>(db: &'db dyn Db, story: Story<'db>) -> Interface {
    let parsed = parsed(db, story);
    let marks = parsed.steps.iter().flat_map(|step| &step.marks).chain(&parsed.guesses);
    let captures =
        marks.filter(|mark| mark.kind == MarkKind::Capture).map(|mark| story.text(db)[mark.span.range()].to_owned());
    let custom = parsed.customs().flat_map(|(_, custom)| custom.captures()).map(str::to_owned);
    let is_open = parsed.customs().any(|(_, custom)| !custom.body.command.is_empty());
    Interface { signature: parsed.signature(), captures: captures.chain(custom).collect(), is_open }
}

/// The names in a file's `compose:`, `test:` and `run:` blocks, without their spans.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Lists {
    pub compositions: Vec<(String, Vec<String>)>,
    /// What the file runs.
    pub runs: Vec<String>,
}

#[salsa::tracked]
pub(crate) fn lists(db: &dyn Db, file: File) -> Lists {
    let of_kind =
        |kinds: &'static [BlockKind]| outline(db, file).blocks.iter().filter(|block| kinds.contains(&block.kind));
    let members = |block: &Block| block.members.iter().map(|member| member.text.clone()).collect::<Vec<_>>();
    let members_or_name =
        |block: &Block| if block.members.is_empty() { vec![block.name.text.clone()] } else { members(block) };
    let runs: Vec<String> = of_kind(&[BlockKind::Test, BlockKind::Run]).flat_map(members_or_name).collect();
    Lists {
        compositions: of_kind(&[BlockKind::Compose]).map(|block| (block.name.text.clone(), members(block))).collect(),
        runs: if runs.is_empty() {
            of_kind(&[BlockKind::Scenario]).map(|block| block.name.text.clone()).collect()
        } else {
            runs
        },
    }
}

#[derive(Clone, Copy, Debug, PartialEq, salsa::SalsaValue)]
pub(crate) enum Named<'db> {
    Story(Story<'db>),
    Composition(File),
}

impl<'db> Named<'db> {
    pub(crate) fn file(self, db: &'db dyn Db) -> File {
        match self {
            Self::Story(story) => story.file(db),
            Self::Composition(file) => file,
        }
    }
}

#[derive(Debug, PartialEq, salsa::SalsaValue)]
pub(crate) struct Index<'db>(pub FxHashMap<String, Named<'db>>);

/// Each name's first owner. Only errors read this directly; the rest goes through [`named`].
#[salsa::tracked]
pub(crate) fn index(db: &dyn Db) -> Index<'_> {
    let mut index = FxHashMap::default();
    for file in Project::get(db).flows(db) {
        let stories = stories(db, *file).iter().map(|story| (story.name(db), Named::Story(*story)));
        let compositions =
            lists(db, *file).compositions.iter().map(|(name, _)| (name.as_str(), Named::Composition(*file)));
        for (name, named) in stories.chain(compositions) {
            index.entry(name.to_owned()).or_insert(named);
        }
    }
    Index(index)
}

#[salsa::interned]
pub(crate) struct StoryName<'db> {
    #[returns(deref)]
    pub text: String,
}

/// Callers depend on this answer instead of the whole index, so adding an unrelated story rechecks none of them.
pub(crate) fn named<'db>(db: &'db dyn Db, name: &str) -> Option<Named<'db>> {
    #[salsa::tracked(returns(copy))]
    fn look_up<'db>(db: &'db dyn Db, name: StoryName<'db>) -> Option<Named<'db>> {
        index(db).0.get(name.text(db)).copied()
    }
    look_up(db, StoryName::new(db, name))
}

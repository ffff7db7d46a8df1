//! Every place in a file that names something. Definition, references, hover and rename all start from these.

use yam_formats::plan::phrase;
use yam_formats::plan::step::{Action, Step, StepKind};
use yam_formats::plan::value::{ValueRef, unescaped};
use yam_formats::yaml::Node;
use yam_formats::{Code, Span, yaml};
use yam_syntax::{BlockKind, Mark, MarkKind, ParsedStory, clean_phrase};

use crate::config::{checked_config, data, stories_in};
use crate::db::{Db, File, Project};
use crate::dictionary::binding_file;
use crate::requests::request_file;
use crate::stories::{Story, all_stories, outline, parsed, stories};
use crate::templates::templates;

#[derive(Clone, Debug)]
pub(super) enum Symbol {
    Story(String),
    Input { story: String, name: String },
    Capture { story: String, name: String },
    Phrase(String),
    Data(String),
    Request(String),
}

impl Symbol {
    /// Phrases are the same when they would find the same entries of one binding.
    pub(super) fn is(&self, other: &Self) -> bool {
        use Symbol::*;
        match (self, other) {
            (Story(a), Story(b)) | (Data(a), Data(b)) | (Request(a), Request(b)) => a == b,
            (Input { story, name }, Input { story: other, name: its })
            | (Capture { story, name }, Capture { story: other, name: its }) => (story, name) == (other, its),
            (Phrase(a), Phrase(b)) => {
                a == b || phrase::key(a) == phrase::key(b) && phrase::signs(a) == phrase::signs(b)
            }
            _ => false,
        }
    }
}

/// How a name is written at its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelling {
    Bare,
    /// Between a flow's quotes.
    Quoted,
    /// A whole YAML scalar, with any quotes.
    Scalar,
    /// Nowhere but in the file's name.
    FileName,
    /// In a binding, which is rewritten as a whole.
    Recorded,
    /// In a way that cannot be edited piece by piece.
    Fixed,
}

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub symbol: Symbol,
    pub span: Span,
    pub declares: bool,
    pub spelling: Spelling,
}

pub(super) fn mentions(db: &dyn Db, file: File) -> Vec<Mention> {
    let project = Project::get(db);
    let mut reader =
        MentionCollector { db, text: file.text(db), found: Vec::new(), scopes: Vec::new(), holes: Vec::new() };
    match Some(file) {
        _ if project.flows(db).contains(&file) => reader.flow(file),
        own if own == project.config(db) => reader.config(),
        own if own == project.data(db) => reader.data(),
        own if own == project.targets(db) => reader.targets(),
        _ if project.requests(db).contains(&file) => reader.request(file),
        _ if project.steps(db).contains(&file) => reader.custom_step(file),
        _ => {
            for (phrase, span) in
                binding_file(db, file).value.iter().flat_map(|(it, spans)| it.phrases.iter().zip(spans))
            {
                reader.declare(Symbol::Phrase(clean_phrase(phrase)), *span, Spelling::Recorded);
            }
        }
    }
    reader.found
}

struct MentionCollector<'db> {
    db: &'db dyn Db,
    text: &'db str,
    found: Vec<Mention>,
    /// The stories whose inputs and captures a bare name may mean. A request or a custom step has all that use it.
    scopes: Vec<Story<'db>>,
    /// A custom step's placeholders or a request's path parameters, which only look like references.
    holes: Vec<&'db str>,
}

impl<'db> MentionCollector<'db> {
    fn note(&mut self, symbol: Symbol, span: Span, spelling: Spelling) {
        self.found.push(Mention { symbol, span, declares: false, spelling });
    }

    fn declare(&mut self, symbol: Symbol, span: Span, spelling: Spelling) {
        self.found.push(Mention { symbol, span, declares: true, spelling });
    }

    fn flow(&mut self, file: File) {
        let db = self.db;
        for block in outline(db, file).blocks.iter().filter(|block| !block.name.text.is_empty()) {
            let name = Symbol::Story(block.name.text.clone());
            let span = block.name.span;
            match block.kind {
                BlockKind::Test | BlockKind::Run if block.members.is_empty() => self.note(name, span, Spelling::Bare),
                BlockKind::Test | BlockKind::Run => {}
                _ => self.declare(name, span, Spelling::Bare),
            }
            for member in &block.members {
                self.note(Symbol::Story(member.text.clone()), member.span, Spelling::Bare);
            }
        }
        for story in stories(db, file) {
            self.scopes = vec![*story];
            self.signature(*story);
            self.steps(parsed(db, *story), story.text(db), |span| span.shifted(story.offset(db)));
        }
    }

    fn signature(&mut self, story: Story<'db>) {
        let parsed = parsed(self.db, story);
        let offset = story.offset(self.db);
        let own = story.name(self.db);
        for input in &parsed.inputs {
            let symbol = Symbol::Input { story: own.to_owned(), name: input.name.clone() };
            self.declare(symbol, input.span.shifted(offset), Spelling::Bare);
        }
        for output in &parsed.outputs {
            let symbol = Symbol::Capture { story: own.to_owned(), name: output.name.clone() };
            self.note(symbol, output.span.shifted(offset), Spelling::Bare);
        }
        if let Some(name) = &parsed.compensation {
            self.note(Symbol::Story(name.text.clone()), name.span.shifted(offset), Spelling::Bare);
        }
        if let Some(span) = parsed.provider
            && parsed.meta.file_path.is_none()
        {
            self.data_path(span.shifted(offset));
        }
    }

    fn steps(&mut self, parsed: &ParsedStory, text: &str, placed: impl Fn(Span) -> Span) {
        for step in &parsed.steps {
            for mark in &step.marks {
                match step.item_read_by(text, mark.span) {
                    Some(item) if mark.kind == MarkKind::Reference => self.capture(placed(item), false),
                    _ => self.mark(Mark { span: placed(mark.span), ..*mark }, Some(&step.step)),
                }
            }
        }
        // A broken line's last word is only guessed to be a capture.
        let certain = parsed.guesses.iter().filter(|guess| guess.kind != MarkKind::Capture);
        certain.for_each(|mark| self.mark(Mark { span: placed(mark.span), ..*mark }, None));
    }

    fn mark(&mut self, Mark { kind, span }: Mark, step: Option<&Step>) {
        let name = self.text[span.range()].to_owned();
        let callee = step.and_then(|step| Some(step.story_call()?.story.clone()));
        match (kind, callee) {
            (MarkKind::Target, _) => {
                let names_itself = |step: &&Step| {
                    step.action() == Action::SwitchFrame || matches!(step.kind, StepKind::SiteTool { .. })
                };
                let own = step.filter(names_itself).and_then(|step| step.target());
                let is_quoted = self.text[..span.range().start].ends_with(['"', '“', '„', '”']);
                match own {
                    Some(target) if is_quoted => {
                        self.note(Symbol::Phrase(target.phrase.clone()), span, Spelling::Fixed)
                    }
                    _ => self.note(Symbol::Phrase(clean_phrase(&name)), span, Spelling::Bare),
                }
            }
            (MarkKind::Reference, _) => self.reference(span),
            (MarkKind::Story, _) => {
                self.note(Symbol::Story(yam_formats::collapsed(&unescaped(&name))), span, Spelling::Quoted)
            }
            (MarkKind::Request, _) => self.note(Symbol::Request(unescaped(&name)), span, Spelling::Quoted),
            (MarkKind::Argument, Some(story)) => self.note(Symbol::Input { story, name }, span, Spelling::Bare),
            (MarkKind::Output, Some(story)) => self.note(Symbol::Capture { story, name }, span, Spelling::Bare),
            (MarkKind::Capture | MarkKind::Item, _) => self.capture(span, true),
            (MarkKind::Literal | MarkKind::User | MarkKind::Argument | MarkKind::Output, _) => {}
        }
    }

    fn capture(&mut self, span: Span, declares: bool) {
        for story in self.scopes.clone() {
            let symbol =
                Symbol::Capture { story: story.name(self.db).to_owned(), name: self.text[span.range()].to_owned() };
            self.found.push(Mention { symbol, span, declares, spelling: Spelling::Bare });
        }
    }

    /// `span` is what stands between the braces.
    fn reference(&mut self, span: Span) {
        let tail = |text: &str| Span { start: span.end - text.len() as u32, ..span };
        let (name, is_input) = match ValueRef::reference(&self.text[span.range()]) {
            Some(ValueRef::Data { path, .. }) => return self.data_path(tail(&path)),
            Some(ValueRef::Var { name, story: Some(story) }) => {
                let head = Span { end: span.start + story.len() as u32, ..span };
                self.note(Symbol::Story(story.clone()), head, Spelling::Bare);
                return self.note(Symbol::Capture { story, name: name.clone() }, tail(&name), Spelling::Bare);
            }
            Some(ValueRef::Var { name, .. }) if !self.holes.contains(&name.as_str()) => (name, false),
            Some(ValueRef::Input { name }) => (name, true),
            _ => return,
        };
        for scope in self.scopes.clone() {
            let parsed = parsed(self.db, scope);
            let story = scope.name(self.db).to_owned();
            let is_own_text = std::ptr::eq(scope.file(self.db).text(self.db), self.text);
            let is_captured = parsed.steps.iter().any(|step| {
                let has_run = !is_own_text || step.span.shifted(scope.offset(self.db)).end < span.start;
                has_run && step.step.with_parts().any(|part| part.capture() == Some(&name))
            });
            let symbol = if is_input || !is_captured && parsed.inputs.iter().any(|input| input.name == name) {
                Symbol::Input { story, name: name.clone() }
            } else {
                Symbol::Capture { story, name: name.clone() }
            };
            self.note(symbol, tail(&name), Spelling::Bare);
        }
    }

    /// Each segment names the path up to itself.
    fn data_path(&mut self, span: Span) {
        let path = &self.text[span.range()];
        for segment in path.split('.') {
            let place = Span::of(segment, self.text);
            self.note(Symbol::Data(self.text[span.to(place).range()].to_owned()), place, Spelling::Bare);
        }
    }

    /// Where a scalar's text stands, if it is written with no escape or fold.
    fn verbatim(&self, node: &Node) -> Option<Span> {
        let start = node.span.range().start + self.text.get(node.span.range())?.find(node.text())?;
        Some(Span::new(start, start + node.text().len()))
    }

    fn config(&mut self) {
        let Some(root) = &checked_config(self.db).value.1 else { return };
        for node in stories_in(root).chain(root.at("tool.expose").into_iter().flat_map(Node::scalars)) {
            self.note(Symbol::Story(node.text().to_owned()), node.span, Spelling::Scalar);
        }
    }

    fn data(&mut self) {
        for (path, span) in &data(self.db).value.keys {
            self.declare(Symbol::Data(path.clone()), *span, Spelling::Scalar);
        }
        let root = yaml::parse(self.text, Code::Data).ok();
        for node in root.iter().filter_map(|root| root.at("secrets")).flat_map(Node::scalars) {
            if let Some(span) = self.verbatim(node) {
                self.data_path(span);
            }
        }
    }

    fn targets(&mut self) {
        let Ok(root) = yaml::parse(self.text, Code::Syntax) else { return };
        for node in root.entries().iter().flat_map(|(_, entry)| entry.at("phrases").unwrap_or(entry).scalars()) {
            self.declare(Symbol::Phrase(clean_phrase(node.text())), node.span, Spelling::Scalar);
        }
    }

    fn used_by(&mut self, uses: impl Fn(&Step) -> bool) {
        let db = self.db;
        let is_user = |story: &Story| parsed(db, *story).steps.iter().any(|step| step.step.with_parts().any(&uses));
        self.scopes = all_stories(db).filter(is_user).collect();
    }

    fn request(&mut self, file: File) {
        let request = &request_file(self.db, file).value;
        let spelling = request.name_span.map_or(Spelling::FileName, |_| Spelling::Scalar);
        self.declare(Symbol::Request(request.name.clone()), request.name_span.unwrap_or_default(), spelling);
        if request.references.iter().any(|(_, reference)| !matches!(reference, ValueRef::Data { .. })) {
            self.used_by(|step| step.request_name() == Some(&request.name));
        }
        let mut scalars: Vec<Span> = request.references.iter().map(|(span, _)| *span).collect();
        scalars.dedup();
        let parameters = request.request.iter().flat_map(|it| it.path_params.keys()).map(String::as_str);
        let address = yaml::parse(self.text, Code::Syntax).ok().and_then(|root| Some(root.at("url")?.span));
        for scalar in scalars {
            self.holes = if Some(scalar) == address { parameters.clone().collect() } else { Default::default() };
            for (braced, _) in ValueRef::references_in(self.text.get(scalar.range()).unwrap_or_default()) {
                self.reference(Span { start: braced.start + 1, end: braced.end - 1 }.shifted(scalar.start));
            }
        }
    }

    fn custom_step(&mut self, file: File) {
        const HEADER: &str = "story: Custom\n";
        let is_own = |id: &str| id.rsplit_once('#').is_some_and(|(path, _)| path == file.path(self.db));
        let Some(template) = templates(self.db).value.iter().find(|template| is_own(&template.id)) else { return };
        self.holes = template.holes().map(|(name, _)| name).collect();
        self.used_by(|step| step.custom().is_some_and(|custom| custom.id == template.id));
        let root = yaml::parse(self.text, Code::StepLoad).ok();
        for node in root.iter().filter_map(|root| root.at("sentences")).flat_map(Node::scalars) {
            let text = format!("{HEADER}{}", node.text());
            let parsed = yam_syntax::parse_story(&text, &[]);
            let mut inner = MentionCollector {
                text: &text,
                found: Vec::new(),
                scopes: self.scopes.clone(),
                holes: self.holes.clone(),
                db: self.db,
            };
            inner.steps(&parsed, &text, |span| span);
            let start = self.verbatim(node).map(|span| span.start);
            let unheaded = |span: Span| Span::new(span.range().start - HEADER.len(), span.range().end - HEADER.len());
            self.found.extend(inner.found.into_iter().map(|mention| match start {
                Some(start) => Mention { span: unheaded(mention.span).shifted(start), ..mention },
                None => Mention { span: node.span, spelling: Spelling::Fixed, ..mention },
            }));
        }
    }
}

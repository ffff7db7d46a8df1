//! How stories depend on each other: who runs whom, and who reads whose captures.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use yam_formats::plan::MAX_DEPTH;
use yam_formats::plan::value::ValueRef;
use yam_syntax::MarkKind;

use crate::db::{Db, File, Project};
use crate::stories::{Story, lists, parsed, stories};

/// How many stories one name may stand for, once all that it runs is counted.
pub(crate) const MAX_EXPANSION: usize = 1_000_000;

/// In the order of the steps, and without spans, so that most edits leave them as they were.
#[derive(Clone, Debug, PartialEq)]
enum Link {
    Runs(String),
    Reads {
        story: String,
        capture: String,
    },
    CompensatesWith(String),
    /// A story that is not enabled, and so captures nothing.
    Disabled,
}

/// Those of a file's stories and compositions that have any.
#[salsa::tracked(returns(deref))]
fn links(db: &dyn Db, file: File) -> Vec<(String, Vec<Link>)> {
    let of_story = |story: &Story| {
        let parsed = parsed(db, *story);
        let text = story.text(db);
        let mut links: Vec<Link> = (!parsed.meta.enabled).then_some(Link::Disabled).into_iter().collect();
        let read = |mark: &yam_syntax::Mark| match (mark.kind, &text[mark.span.range()]) {
            (MarkKind::Reference, written) if written.contains('.') => match ValueRef::reference(written)? {
                ValueRef::Var { name, story: Some(story) } => Some(Link::Reads { story, capture: name }),
                _ => None,
            },
            _ => None,
        };
        for step in &parsed.steps {
            links.extend(step.marks.iter().filter_map(read));
            links.extend(step.step.story_call().map(|invoke| Link::Runs(invoke.story.clone())));
        }
        links.extend(parsed.guesses.iter().filter_map(read));
        links.extend(parsed.compensation.as_ref().map(|name| Link::CompensatesWith(name.text.clone())));
        (!links.is_empty()).then(|| (story.name(db).to_owned(), links))
    };
    let compositions = lists(db, file).compositions.iter();
    let compositions =
        compositions.map(|(name, members)| (name.clone(), members.iter().cloned().map(Link::Runs).collect()));
    stories(db, file).iter().filter_map(of_story).chain(compositions).collect()
}

/// Parses a file's stories ahead of the project-wide queries, which would otherwise do it on one thread.
pub(crate) fn prepare(db: &dyn Db, file: File) {
    links(db, file);
}

/// What the rest of the project means for one story or composition.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StoryUsage {
    pub read_elsewhere: BTreeSet<String>,
    /// Each story that it reads before that story has run, with a flow in which that happens.
    pub reads_too_early: Vec<(String, File)>,
    pub excess: Option<Excess>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Excess {
    /// The names that lead from it back to it.
    Circle(Vec<String>),
    TooDeep,
    TooMany,
}

#[salsa::tracked]
pub(crate) fn usages(db: &dyn Db) -> FxHashMap<String, StoryUsage> {
    let flows = Project::get(db).flows(db);
    let linked = || flows.iter().flat_map(|file| links(db, *file));
    let mut walker = Walker { links: FxHashMap::default(), usages: FxHashMap::default(), sizes: FxHashMap::default() };
    for (name, links) in linked() {
        walker.links.entry(name).or_insert(links);
        for link in links {
            if let Link::Reads { story, capture } = link {
                walker.usage(story).read_elsewhere.insert(capture.clone());
            }
        }
    }
    let has_reads = !walker.usages.is_empty();
    linked().for_each(|(name, _)| _ = walker.measure(name, &mut Vec::new()));
    if has_reads {
        for file in flows.iter() {
            let mut ran = FxHashSet::default();
            for name in &lists(db, *file).runs {
                walker.simulate(name, *file, &mut ran, 0);
            }
        }
    }
    walker.usages
}

/// A story depends on this instead of all the standings.
#[salsa::tracked]
pub(crate) fn usage<'db>(db: &'db dyn Db, story: Story<'db>) -> StoryUsage {
    usages(db).get(story.name(db)).cloned().unwrap_or_default()
}

struct Walker<'db> {
    links: FxHashMap<&'db str, &'db [Link]>,
    usages: FxHashMap<String, StoryUsage>,
    /// How many stories each name stands for, and how deep they nest.
    sizes: FxHashMap<&'db str, (usize, usize)>,
}

impl<'db> Walker<'db> {
    fn usage(&mut self, name: &str) -> &mut StoryUsage {
        self.usages.entry(name.to_owned()).or_default()
    }

    fn links(&self, name: &str) -> &'db [Link] {
        self.links.get(name).copied().unwrap_or_default()
    }

    /// A name found at fault counts as empty from then on, so that those which use it are not blamed too.
    fn measure(&mut self, name: &'db str, path: &mut Vec<&'db str>) -> (usize, usize) {
        if let Some(size) = self.sizes.get(name) {
            return *size;
        }
        if let Some(start) = path.iter().position(|earlier| *earlier == name) {
            let circle = path[start..].iter().map(|step| (*step).to_owned()).collect();
            self.usage(path[path.len() - 1]).excess.get_or_insert(Excess::Circle(circle));
            return (0, 0);
        }
        if path.len() > MAX_DEPTH {
            self.usage(path[0]).excess.get_or_insert(Excess::TooDeep);
            return (0, 0);
        }
        path.push(name);
        let mut size = (1, 1);
        for link in self.links(name) {
            if let Link::Runs(inner) = link {
                let (count, depth) = self.measure(inner, path);
                size = (size.0 + count, size.1.max(depth + 1));
            }
        }
        path.pop();
        if size.0 > MAX_EXPANSION || size.1 > MAX_DEPTH {
            self.usage(name).excess.get_or_insert(if size.1 > MAX_DEPTH { Excess::TooDeep } else { Excess::TooMany });
            size = (0, 0);
        }
        self.sizes.insert(name, size);
        size
    }

    /// Goes through a flow in the order in which it would run.
    fn simulate(&mut self, name: &'db str, flow: File, ran: &mut FxHashSet<&'db str>, depth: usize) {
        if depth > MAX_DEPTH || self.links(name).first() == Some(&Link::Disabled) || !ran.insert(name) {
            return;
        }
        for link in self.links(name) {
            match link {
                Link::Runs(inner) => self.simulate(inner, flow, ran, depth + 1),
                // The flow ends after a compensation, so what runs there is not available to later stories.
                Link::CompensatesWith(inner) => self.simulate(inner, flow, &mut ran.clone(), depth + MAX_DEPTH - 2),
                Link::Reads { story, .. } if !ran.contains(story.as_str()) => {
                    let early = &mut self.usage(name).reads_too_early;
                    if early.iter().all(|(other, _)| other != story) {
                        early.push((story.clone(), flow));
                    }
                }
                Link::Reads { .. } | Link::Disabled => {}
            }
        }
    }
}

//! Publishes diagnostics: at once for the document that was edited, and for the rest of the workspace in short spells
//! once typing pauses.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tower_lsp::lsp_types::{self as lsp, DiagnosticSeverity, DiagnosticTag, NumberOrString, Url};
use yam_formats::{Code, Diagnostic};

use crate::positions::Positions;
use crate::project::Project;
use crate::world::{Notice, World};

const PAUSE: Duration = Duration::from_millis(40);
/// The longest that a message waits for the other files.
const SPELL: Duration = Duration::from_micros(200);

enum Check {
    /// It is open, or has diagnostics showing.
    Shown(Url),
    Project(PathBuf),
    File(PathBuf, String),
}

#[derive(Default)]
pub(crate) struct Backlog {
    edited: BTreeSet<Url>,
    /// By project.
    on_disk: BTreeMap<PathBuf, Vec<PathBuf>>,
    disk_due: Option<Instant>,
    checks_due: Option<Instant>,
    checks: VecDeque<Check>,
    showing: BTreeMap<Url, Vec<lsp::Diagnostic>>,
}

impl Backlog {
    pub(crate) fn note_edit(&mut self, uri: &Url) {
        self.edited.insert(uri.clone());
        self.note_all();
    }

    /// Any file's diagnostics may have changed.
    pub(crate) fn note_all(&mut self) {
        self.checks.clear();
        self.checks_due = Some(Instant::now() + PAUSE);
    }

    pub(crate) fn note_disk(&mut self, root: PathBuf, paths: Vec<PathBuf>) {
        self.on_disk.entry(root).or_default().extend(paths);
        self.disk_due.get_or_insert(Instant::now() + PAUSE);
    }
}

impl World {
    /// How long there is nothing to do but wait for a message. `None` is for ever.
    pub(crate) fn time_to_spare(&self) -> Option<Duration> {
        let Backlog { edited, checks, disk_due, checks_due, .. } = &self.backlog;
        let now = (!edited.is_empty() || !checks.is_empty()).then(Instant::now);
        Some([now, *disk_due, *checks_due].into_iter().flatten().min()?.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn catch_up(&mut self) {
        let started = Instant::now();
        if let Some(uri) = self.backlog.edited.pop_first() {
            return self.publish(&uri, true);
        }
        if self.backlog.disk_due.take_if(|due| *due <= started).is_some() {
            return std::mem::take(&mut self.backlog.on_disk)
                .iter()
                .for_each(|(root, paths)| self.follow_disk(root, paths));
        }
        if self.backlog.checks_due.take_if(|due| *due <= started).is_some() {
            let closed = self.backlog.showing.keys().filter(|uri| !self.documents.contains_key(uri));
            let shown = self.documents.keys().chain(closed).cloned().map(Check::Shown);
            self.backlog.checks = shown.chain(self.projects.keys().cloned().map(Check::Project)).collect();
        }
        while started.elapsed() < SPELL
            && let Some(check) = self.backlog.checks.pop_front()
        {
            self.check(check);
        }
    }

    fn check(&mut self, check: Check) {
        match check {
            Check::Shown(uri) => self.publish(&uri, false),
            Check::Project(root) => {
                let paths = self.projects.get(&root).into_iter().flat_map(|project| project.compiler.paths_to_check());
                self.backlog.checks.extend(paths.map(|path| Check::File(root.clone(), path)));
            }
            Check::File(root, path) => {
                let project = self.projects.get(&root).filter(|it| !it.compiler.diagnostics_of(&path).is_empty());
                let uri = project.and_then(|project| project.uri(&path));
                uri.filter(|uri| !self.backlog.showing.contains_key(uri))
                    .iter()
                    .for_each(|uri| self.publish(uri, false));
            }
        }
    }

    fn publish(&mut self, uri: &Url, even_if_same: bool) {
        let diagnostics: Vec<_> = self.home(uri).map_or_else(Vec::new, |(project, path)| {
            // A file that was opened under another spelling of its address is shown under that one alone.
            if project.uri(&path).as_ref() != Some(uri) {
                return Vec::new();
            }
            let found = project.compiler.diagnostics_of(&path).into_iter();
            let positions = project.positions(&path);
            found.map(|diagnostic| translated(&diagnostic, project, &positions)).collect()
        });
        let shown = self.backlog.showing.remove(uri).unwrap_or_default();
        if even_if_same || shown != diagnostics {
            let version = self.documents.get(uri).map(|document| document.version);
            self.say(Notice::Diagnostics(lsp::PublishDiagnosticsParams::new(
                uri.clone(),
                diagnostics.clone(),
                version,
            )));
        }
        if !diagnostics.is_empty() {
            self.backlog.showing.insert(uri.clone(), diagnostics);
        }
    }
}

pub(crate) fn translated(diagnostic: &Diagnostic, project: &Project, positions: &Positions) -> lsp::Diagnostic {
    let mut locate = project.locator();
    let related = diagnostic.related.iter().filter_map(|related| {
        let location = locate(&related.file, related.span)?;
        Some(lsp::DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let lines = [&diagnostic.message, &diagnostic.label].into_iter().chain(&diagnostic.help);
    lsp::Diagnostic {
        range: positions.range(diagnostic.span.unwrap_or_default()),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(diagnostic.code.to_string())),
        source: Some("yam".to_owned()),
        message: lines.map(String::as_str).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"),
        related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
        tags: (diagnostic.code == Code::UnusedCapture).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..lsp::Diagnostic::default()
    }
}

//! Applies the fixes that need no choice.

use std::collections::BTreeMap;

use yam_formats::{Diagnostic, Lines, Span};

use super::edited;
use crate::{Compiler, Strictness};

/// One fix may uncover another mistake on its line.
const MAX_PASSES: usize = 10;

#[derive(Default)]
pub struct Fixed {
    pub text: String,
    /// Each fix's line, from 1, and its title.
    pub applied: Vec<(usize, String)>,
}

impl Compiler {
    /// The new text of each file that has such fixes, or of `only` that one.
    pub fn fixed(&mut self, only: Option<&str>) -> BTreeMap<String, Fixed> {
        let find = |compiler: &Self| match only {
            Some(path) => compiler.diagnostics_of(path),
            None => compiler.diagnostics(Strictness::Lint),
        };
        let mut all: BTreeMap<String, Fixed> = BTreeMap::new();
        for _ in 0..MAX_PASSES {
            let texts = all.iter().map(|(path, fixed)| (path.clone(), Some(fixed.text.clone()))).collect();
            let mut by_file: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
            for diagnostic in self.trying(texts, |compiler| find(compiler)) {
                if diagnostic.sure_fix().is_some() {
                    by_file.entry(diagnostic.file.clone()).or_default().push(diagnostic);
                }
            }
            if by_file.is_empty() {
                break;
            }
            for (path, diagnostics) in by_file {
                let text = self.source(&path).unwrap_or_default().to_owned();
                all.entry(path).or_insert(Fixed { text, applied: Vec::new() }).apply(&diagnostics);
            }
        }
        all
    }
}

impl Fixed {
    fn apply(&mut self, diagnostics: &[Diagnostic]) {
        let mut fixes: Vec<_> = diagnostics.iter().filter_map(Diagnostic::sure_fix).collect();
        fixes.sort_by_key(|fix| fix.span);
        let lines = Lines::new(&self.text);
        let mut edits: Vec<(Span, String)> = Vec::new();
        for fix in fixes {
            if edits.last().is_none_or(|(last, _)| last.end < fix.span.start) {
                edits.push((fix.span, fix.text.replace('\n', lines.ending())));
                self.applied.push((lines.position(fix.span.start).0, fix.title.clone()));
            }
        }
        self.text = edited(&self.text, &edits);
    }
}

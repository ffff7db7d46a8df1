//! Accessibility, as the project's own copy of axe-core judges it.

use std::path::PathBuf;

use yam_driver::{Ref, Violation};
use yam_formats::plan::step::Impact;
use yam_formats::plan::value::ValueRef;
use yam_formats::{counted, disk};

use super::verdict::CheckVerdict;
use crate::Failed;
use crate::attempt::Retry;
use crate::step::session::Session;
use crate::values::data_failure;

const SCRIPT: &str = "axe.min.js";
const MOST_NAMED: usize = 10;

impl Session {
    fn axe_script(&self) -> Result<String, Failed> {
        let project = &self.shared.project;
        let places: Vec<PathBuf> = match &project.config.run.axe {
            Some(path) => vec![project.root.join(path), project.root.join(path).join(SCRIPT)],
            None => project.root.ancestors().map(|folder| folder.join("node_modules/axe-core").join(SCRIPT)).collect(),
        };
        let next = "run `npm install --save-dev axe-core`, or give the path of axe.min.js as `run.axe`";
        let path = places.iter().find(|path| path.is_file());
        let path = path.ok_or_else(|| data_failure("the project has no axe-core").next(next))?;
        disk::read_text(path)
            .map_err(|error| data_failure(format!("cannot read {}: {error}", path.display())).next(next))
    }

    pub(super) async fn judge_accessibility(
        &mut self,
        of: Option<Ref>,
        least_impact: Option<Impact>,
        ignored_rules: &[ValueRef],
    ) -> Result<CheckVerdict, Retry> {
        let ignored = ignored_rules.iter().map(|rule| self.values().text(rule)).collect::<Result<Vec<_>, _>>()?;
        let script = self.axe_script()?;
        let Some(documents) = self.surface()?.documents() else {
            return Ok(CheckVerdict::cannot_be_judged("is not in a browser"));
        };
        let mut violations = documents.violations(&script, of).await?;
        violations
            .retain(|it| !ignored.contains(&it.rule) && it.impact.is_none_or(|impact| Some(impact) >= least_impact));
        violations.sort_by_key(|violation| std::cmp::Reverse(violation.impact));
        let mut verdict = CheckVerdict::new(
            violations.is_empty(),
            format!("breaks {}", counted(violations.len(), "accessibility rule")),
        );
        for Violation { rule, impact, help, count, example } in violations.into_iter().take(MOST_NAMED) {
            let impact = impact.map_or("unrated", Impact::as_str);
            verdict.details.push((rule, format!("{help} ({impact}, {}), as in {example}", counted(count, "element"))));
        }
        Ok(verdict)
    }
}

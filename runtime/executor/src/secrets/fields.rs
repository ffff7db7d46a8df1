//! How each type that leaves the process is redacted. Every field is listed here, as a value or as structure, so a new
//! field does not compile until someone has decided which it is.

use serde_json::Value;
use yam_formats::Problem;
use yam_formats::bindings::healing::Repair;
use yam_formats::bindings::recording::{Decision, RecordedStep, Report, ShortFailure};
use yam_formats::bindings::{Candidate, Container};
use yam_formats::run::{Failure, Finding, StepResult, Summary};

use super::Secrets;

pub trait Redact {
    /// Takes the secrets out. `flow_texts` are words of the flow, which stay wherever a message quotes them.
    fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]);
}

impl Redact for String {
    fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]) {
        *self = secrets.prose(self, flow_texts);
    }
}

impl Redact for Value {
    fn redact(&mut self, secrets: &Secrets, _: &[&str]) {
        *self = secrets.redacted(self);
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]) {
        if let Some(inner) = self {
            inner.redact(secrets, flow_texts);
        }
    }
}

impl<T: Redact> Redact for Vec<T> {
    fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]) {
        self.iter_mut().for_each(|item| item.redact(secrets, flow_texts));
    }
}

impl<T: Redact> Redact for std::collections::BTreeMap<String, T> {
    fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]) {
        self.values_mut().for_each(|value| value.redact(secrets, flow_texts));
    }
}

/// Implements [`Redact`] for a struct, from a list of all its fields.
macro_rules! redact {
    ($type:ident { values: $($value:ident),+; structure: $($structure:ident),* }) => {
        impl Redact for $type {
            fn redact(&mut self, secrets: &Secrets, flow_texts: &[&str]) {
                let Self { $($value,)+ $($structure: _,)* } = self;
                $($value.redact(secrets, flow_texts);)+
            }
        }
    };
}

redact!(StepResult {
    values: row, captured, notes, failure;
    structure: run_id, behavior, flow, story, file, profile, within, turn, retry, step_id, iteration, afterwards, line,
        text, status, started_at, ended_at, duration_ms, element, matched, screenshot
});
redact!(Failure {
    values: message, findings, next, candidates_tried, url, console_errors, failed_requests;
    structure: class, screenshot, rect, policy_applied, failed_story, cause
});
redact!(Finding { values: about, found; structure: kind });
redact!(Candidate {
    values: name, value, within;
    structure: by, score, role, attribute, exact, nth, tool, param_map
});
redact!(Container { values: title, containing, column; structure: role, css, cell, headed, nth });
redact!(Summary {
    values: outputs;
    structure: schema_version, run_id, behavior, invoker, started_at, ended_at, exit_code, stopped, plan_hash,
        bindings_hash, config_hash, flows, totals, inputs
});
redact!(Problem { values: message, next; structure: code, exit });
redact!(Repair {
    values: url, element, runner_up, message;
    structure: id, source, outcome, phrase, score, runner_up_score, picture, candidates
});
redact!(Report { values: steps, stopped_because; structure: at, plan, gateway, stories, totals, complete, written });
redact!(RecordedStep {
    values: decision, failure;
    structure: story, step_id, line, text, status, duration_ms, element_id, binding, matched
});
redact!(Decision { values: why; structure: size, inferred_from, picture, id, phrase, outcome });
redact!(ShortFailure { values: message; structure: class });

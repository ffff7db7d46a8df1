//! What the audit hears of an action: that it is about to be sent, and then how it went.

use std::time::Duration;

use serde_json::{Value, json};
use yam_formats::plan::step::Step;
use yam_formats::plan::step::written::Arg;
use yam_formats::plan::value::ValueRef;
use yam_formats::run::audit::{AuditEvent, CallOutcome, Delivery, Phase};
use yam_formats::run::{Failure, FailureClass};

use super::session::Session;
use crate::Failed;
use crate::attempt::Memo;

fn shown_arg(arg: &Arg, shown: &impl Fn(&ValueRef) -> Value) -> Value {
    match arg {
        Arg::Value(value) | Arg::Count(value) => shown(value),
        Arg::Word(text) | Arg::Text(text) | Arg::Name(text) => json!(text),
        Arg::Named(values) => values.iter().map(|(name, value)| (name, shown(value))).collect(),
        Arg::List(items) => items.iter().map(|item| shown_arg(item, shown)).collect(),
        Arg::Target(target) => json!(target.id),
        Arg::Flag(_) | Arg::Number(_) => json!(arg),
    }
}

impl Session {
    pub(crate) async fn announce_action(&mut self, step: &Step, memo: &mut Memo) -> Result<(), Failed> {
        if !memo.is_announced {
            let changes = !memo.is_refill
                && memo.request.as_ref().map_or(step.action().can_change_things(), |(method, _)| !method.only_reads());
            let call = self.audited_call(step, memo);
            let sending = Delivery::Sending { phase: Phase::Sending, side_effect: changes, call };
            self.shared.journal.announce(self.about(&step.id), &AuditEvent::Surface(sending)).await;
            if let Some(problem) = self.shared.journal.broken() {
                let message = format!("{}; the action was not sent", problem.message);
                return Err(Failure::new(FailureClass::Infrastructure, message).next(problem.next));
            }
        }
        memo.is_announced = true;
        Ok(())
    }

    fn audited_call(&self, step: &Step, memo: &Memo) -> Value {
        let secrets = &self.shared.secrets;
        let shown = |value: &ValueRef| secrets.redacted(&self.values().value(value).unwrap_or_default());
        let mut call = json!({"method": "act", "action": step.action()});
        if let Some(target) = step.target() {
            call["ref"] = target.id.as_str().into();
        }
        let args = step.written().args;
        if !args.is_empty() {
            call["args"] = args.iter().map(|(key, arg)| (*key, shown_arg(arg, &shown))).collect();
        }
        if let Some((method, url)) = &memo.request {
            call["method"] = "request".into();
            call["request"] = format!("{method} {}", secrets.text(url)).into();
        }
        if let Some(custom) = step.custom() {
            call["method"] = "command".into();
            call["ref"] = custom.id.as_str().into();
            call["args"] = custom.params.iter().map(|(key, value)| (key, shown(value))).collect();
        }
        call
    }

    pub(crate) fn audit_outcome(&self, step: &Step, memo: &Memo, outcome: &Result<Value, Failed>, took: Duration) {
        // A step that was stopped before it had sent anything has neither passed nor failed.
        if memo.was_stopped && !memo.is_announced {
            return;
        }
        if !memo.is_announced {
            let looked = AuditEvent::Step { action: step.action(), passed: outcome.is_ok() };
            return self.shared.journal.audit(self.about(&step.id), &looked);
        }
        let outcome = match outcome {
            Ok(_) => CallOutcome::Ok,
            Err(failure) => CallOutcome::Error { error: failure.message.clone(), delivered: memo.is_delivered },
        };
        let ended =
            Delivery::Ended { call: self.audited_call(step, memo), duration_ms: took.as_millis() as u64, outcome };
        self.shared.journal.audit(self.about(&step.id), &AuditEvent::Surface(ended));
    }
}

//! The one shape of every surface tool's answer.

use std::time::Duration;

use rmcp::model::{CallToolResult, ContentBlock};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use yam_driver::Fault;
use yam_executor::{Performed, Secrets};
use yam_formats::Problem;
use yam_formats::run::{Cause, Failure, FailureClass};

pub(crate) type ToolResult = Result<Value, Refusal>;

pub(crate) struct Refusal {
    /// Whether anything was attempted.
    pub was_tried: bool,
    pub code: &'static str,
    pub message: String,
    /// The step led to a page that did load, though with an error's status.
    pub is_error_page: bool,
    /// Details of the refusal, boxed to keep every `ToolResult` small.
    extras: Box<[Value; 2]>,
}

pub(crate) const SNAPSHOT_AGAIN: &str = "call surface_snapshot and use a ref from it";

/// The keys of an answer whose texts are Yam's own words, ids and paths. The values in a snapshot's `text` are redacted
/// as it is written.
const STRUCTURE: &str = "action adapter at call code createdAt eventId hash kind lastActivity mode operationName parent path \
    ref requestId role rolePath schemaVersion session sessionId snapshotId states status tag targetId text timestamp";

pub(crate) fn new_id(prefix: &str) -> String {
    format!("{prefix}_{:012x}", fastrand::u64(..1 << 48))
}

pub(crate) fn arguments<T: DeserializeOwned>(given: Value) -> Result<T, Refusal> {
    serde_json::from_value(given).map_err(|error| Refusal::invalid(format!("{error}; see the tool's input schema")))
}

impl Refusal {
    pub(crate) fn refused(code: &'static str, message: impl Into<String>) -> Self {
        Self { was_tried: false, code, message: message.into(), is_error_page: false, extras: Box::default() }
    }

    pub(crate) fn failed(code: &'static str, message: impl Into<String>) -> Self {
        Self { was_tried: true, ..Self::refused(code, message) }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::refused("INVALID_ARGUMENT", message)
    }

    pub(crate) fn unsupported(message: impl Into<String>, details: Value) -> Self {
        Self::refused("UNSUPPORTED_OPERATION", message).with_details(details)
    }

    pub(crate) fn stopped() -> Self {
        Self::failed("TIMEOUT", "the call ran out of time or was cancelled")
    }

    pub(crate) fn closed(why: &str) -> Self {
        Self::failed("SESSION_CLOSED", format!("{why}; call surface_close, and then surface_connect for a new session"))
    }

    pub(crate) fn with_details(mut self, details: Value) -> Self {
        self.extras[0] = details;
        self
    }

    pub(crate) fn with_result(mut self, result: Value) -> Self {
        self.extras[1] = result;
        self
    }

    fn put_into(self, envelope: &mut Value) {
        envelope["status"] = if self.was_tried { "failed" } else { "refused" }.into();
        envelope["error"] =
            json!({"code": self.code, "message": self.message, "retryable": self.code == "CONTROL_BUSY"});
        let [details, result] = *self.extras;
        if !details.is_null() {
            envelope["error"]["details"] = details;
        }
        if !result.is_null() {
            envelope["result"] = result;
        }
    }

    pub(crate) fn of_step(failure: &Failure, performed: &Performed) -> Self {
        let findings: String =
            failure.findings.iter().map(|finding| format!("; {}: {}", finding.about, finding.found)).collect();
        let message = format!("{}{findings}", failure.message);
        match failure.class {
            _ if performed.is_lost => Self::closed(&failure.message),
            FailureClass::Locator => Self::refused("STALE_REFERENCE", format!("{message}; {SNAPSHOT_AGAIN}")),
            FailureClass::Timeout | FailureClass::Assertion => {
                Self::failed("TIMEOUT", format!("{message}; call surface_snapshot to see the page"))
            }
            FailureClass::Navigation => {
                let is_error_page = matches!(failure.cause, Some(Cause::ErrorPage(_)));
                Self { is_error_page, ..Self::failed("CONNECT_FAILED", message) }
            }
            FailureClass::Data => Self::failed("INVALID_ARGUMENT", message),
            FailureClass::Infrastructure if !performed.is_delivered => Self::refused("UNSUPPORTED_OPERATION", message),
            _ => Self::failed("OUTCOME_UNKNOWN", format!("{message}; call surface_snapshot before you try it again")),
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Stale => {
                Self::refused("STALE_REFERENCE", format!("the element or its page is gone; {SNAPSHOT_AGAIN}"))
            }
            Fault::NotYet(why) => Self::failed("TIMEOUT", why),
            Fault::Unreachable(why) | Fault::Failed(FailureClass::Navigation, why) => {
                Self::failed("CONNECT_FAILED", why)
            }
            Fault::Failed(FailureClass::Timeout, why) => Self::failed("TIMEOUT", why),
            Fault::Failed(_, why) => Self::failed("OUTCOME_UNKNOWN", why),
            Fault::Refused(why) => Self::invalid(why),
            Fault::Unsupported(why) => Self::refused("UNSUPPORTED_OPERATION", why),
            Fault::Closed(why) => Self::closed(&why),
        }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let message = format!("{}; {}", problem.message, problem.next);
        if [yam_operations::OUTSIDE, yam_operations::NOT_ALLOWED].contains(&problem.code) {
            Self::refused(problem.code, message)
        } else {
            Self::failed("CONNECT_FAILED", message)
        }
    }
}

/// Wraps an answer for the client. To save the agent's tokens, it names the session only if the call did not, and gives
/// the time taken only if that was long.
pub(crate) fn enveloped(answer: ToolResult, took: Duration, secrets: &Secrets) -> CallToolResult {
    let mut envelope = json!({"schemaVersion": "1.0", "requestId": new_id("req"), "status": "succeeded"});
    if took >= Duration::from_secs(1) {
        envelope["timing"] = json!({"totalMs": took.as_millis() as u64});
    }
    if let Some(session) = answer.as_ref().ok().and_then(|result| result["sessionId"].as_str()) {
        envelope["sessionId"] = session.into();
    }
    let is_error = answer.is_err();
    match answer {
        Ok(result) => envelope["result"] = result,
        Err(refusal) => refusal.put_into(&mut envelope),
    }
    secrets.redact_message(&mut envelope, &STRUCTURE.split_whitespace().collect::<Vec<_>>());
    let content = vec![ContentBlock::text(envelope.to_string())];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}

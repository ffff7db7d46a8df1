//! The one shape of every answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;
use yam_driver::Fault;
use yam_executor::{NOT_ALLOWED, OUTSIDE, Performed, Secrets};
use yam_formats::calls::BadCall;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::trajectory::WITHHELD;
use yam_formats::{Exit, Problem, spelled};

pub(crate) type Answer<T = Value> = Result<T, Refusal>;

pub(crate) const SNAPSHOT_AGAIN: &str = "take a snapshot, and use a ref from it";

/// The keys of an answer whose texts are Yam's own words, ids and paths. An outline's values are redacted as it is
/// written.
const STRUCTURE: &str = "action adapter at call changes code createdAt eventId gone hash kind lastActivity level method \
    mode operationName page parent path ref role rolePath session sessionId snapshotId states status tag targetId text \
    timestamp trajectory";

spelled! {
    Code {
        SessionNotFound = "SESSION_NOT_FOUND", SessionClosed = "SESSION_CLOSED", ConnectFailed = "CONNECT_FAILED",
        StaleReference = "STALE_REFERENCE", TargetNotFound = "TARGET_NOT_FOUND", InvalidArgument = "INVALID_ARGUMENT",
        Unsupported = "UNSUPPORTED_OPERATION", PermissionRequired = "PERMISSION_REQUIRED", OutsideProject = "OUTSIDE_PROJECT",
        ControlBusy = "CONTROL_BUSY", CheckFailed = "CHECK_FAILED", Timeout = "TIMEOUT",
        AdapterNotRegistered = "ADAPTER_NOT_REGISTERED", AdapterUnavailable = "ADAPTER_UNAVAILABLE",
        OutcomeUnknown = "OUTCOME_UNKNOWN",
    }
}

spelled! {
    Status {
        Succeeded = "succeeded",
        /// It was attempted.
        Failed = "failed",
        /// Nothing was sent.
        Refused = "refused",
    }
}

impl Code {
    /// The exit code of a shell command.
    pub fn exit(self) -> Exit {
        match self {
            Self::CheckFailed => Exit(20),
            Self::SessionNotFound | Self::SessionClosed => Exit(21),
            Self::AdapterNotRegistered | Self::AdapterUnavailable => Exit(22),
            Self::ConnectFailed => Exit(23),
            Self::InvalidArgument => Exit::USAGE,
            Self::Timeout => Exit(75),
            _ => Exit::FAILED,
        }
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub(crate) status: Status,
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) details: Option<Box<Value>>,
    /// What there is to tell besides, such as what a check has found.
    pub(crate) result: Option<Box<Value>>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub envelope: Envelope,
    pub attachment: Option<Attachment>,
}

#[derive(Serialize, Deserialize)]
pub enum Attachment {
    /// In base64.
    Png(String),
    Text(String),
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub status: Status,
    pub error: Option<Error>,
    pub result: Option<Value>,
    /// Only for a session that the call has opened.
    pub session_id: Option<String>,
    /// Only for a call that took a second or more, to save an agent's tokens.
    pub timing: Option<Timing>,
    pub request_id: String,
    pub schema_version: String,
}

#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub retryable: bool,
    pub details: Option<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub total_ms: u64,
}

pub(crate) fn new_id(prefix: &str) -> String {
    format!("{prefix}_{:012x}", fastrand::u64(..1 << 48))
}

impl Refusal {
    pub fn refused(code: Code, message: impl Into<String>) -> Self {
        Self { status: Status::Refused, code, message: message.into(), details: None, result: None }
    }

    pub fn failed(code: Code, message: impl Into<String>) -> Self {
        Self { status: Status::Failed, ..Self::refused(code, message) }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::refused(Code::InvalidArgument, message)
    }

    pub(crate) fn stale(name: &str, why: &str) -> Self {
        Self::refused(Code::StaleReference, format!("{name} {why}; {SNAPSHOT_AGAIN}"))
    }

    pub(crate) fn stopped() -> Self {
        Self::failed(Code::Timeout, "the call ran out of time or was cancelled")
    }

    pub(crate) fn unanswered() -> Self {
        Self::failed(Code::Timeout, "the page does not answer; try again, or close the session")
    }

    pub(crate) fn closed(why: &str) -> Self {
        Self::failed(Code::SessionClosed, format!("{why}; close this session, and connect again for a new one"))
    }

    pub(crate) fn with_details(self, details: Value) -> Self {
        Self { details: Some(details.into()), ..self }
    }

    pub(crate) fn with_result(self, result: Value) -> Self {
        Self { result: Some(result.into()), ..self }
    }

    pub(crate) fn of_step(failure: &Failure, performed: &Performed, has_refs: bool) -> Self {
        let findings: String =
            failure.findings.iter().map(|finding| format!("; {}: {}", finding.about, finding.found)).collect();
        let message = format!("{}{findings}", failure.message);
        let refusal = match failure.class {
            _ if performed.is_lost => Self::closed(&failure.message),
            FailureClass::Locator => {
                let code = if has_refs { Code::StaleReference } else { Code::TargetNotFound };
                Self::refused(code, format!("{message}; {SNAPSHOT_AGAIN}"))
            }
            FailureClass::Timeout | FailureClass::Assertion => Self::failed(Code::Timeout, message),
            FailureClass::Navigation => Self::failed(Code::ConnectFailed, message),
            FailureClass::Data => Self::failed(Code::InvalidArgument, message),
            FailureClass::Infrastructure if !performed.is_delivered => Self::refused(Code::Unsupported, message),
            _ => Self::failed(Code::OutcomeUnknown, format!("{message}; take a snapshot before you try it again")),
        };
        if performed.is_delivered { Self { status: Status::Failed, ..refusal } } else { refusal }
    }
}

impl From<BadCall> for Refusal {
    fn from(bad: BadCall) -> Self {
        let refusal = Self::invalid(format!("this call cannot be made: {bad}"));
        match bad {
            BadCall::Missing(name) => refusal.with_details(json!({"missing": [name]})),
            BadCall::Invalid(_) => refusal,
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Stale => Self::stale("the element or its page", "is gone"),
            Fault::NotYet(why) | Fault::Failed(FailureClass::Timeout, why) => Self::failed(Code::Timeout, why),
            Fault::Unreachable(why) | Fault::Failed(FailureClass::Navigation, why) => {
                Self::failed(Code::ConnectFailed, why)
            }
            Fault::Failed(_, why) => Self::failed(Code::OutcomeUnknown, why),
            Fault::Refused(why) => Self::invalid(why),
            Fault::Unsupported(why) => Self::refused(Code::Unsupported, why),
            Fault::Closed(why) => Self::closed(&why),
        }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let message = format!("{}; {}", problem.message, problem.next);
        match problem.code {
            OUTSIDE => Self::refused(Code::OutsideProject, message),
            NOT_ALLOWED => Self::refused(Code::PermissionRequired, message),
            _ => Self::failed(Code::ConnectFailed, message),
        }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self::of(Err(refusal), Duration::ZERO, &Secrets::apart().marked(WITHHELD))
    }
}

impl Reply {
    /// The only way to make a reply, so that none can skip the redactor. Other sessions' secrets are taken out too,
    /// where they cannot be there by chance.
    pub(crate) fn of(answer: Answer, took: Duration, secrets: &Secrets) -> Self {
        let of_process = Secrets::of_process().marked(WITHHELD);
        let clean = |mut value: Value| {
            secrets.redact_message(&mut value, &STRUCTURE.split_whitespace().collect::<Vec<_>>());
            of_process.redact_names(&mut value);
            value
        };
        let (status, error, result) = match answer {
            Ok(result) => (Status::Succeeded, None, Some(result)),
            Err(Refusal { status, code, message, details, result }) => {
                let message = of_process.name(&secrets.prose(&message, &[]));
                let details = details.map(|details| clean(*details));
                (
                    status,
                    Some(Error { code, message, retryable: code == Code::ControlBusy, details }),
                    result.map(|it| *it),
                )
            }
        };
        let envelope = Envelope {
            status,
            error,
            session_id: result.as_ref().and_then(|result| result["sessionId"].as_str()).map(str::to_owned),
            result: result.map(clean),
            timing: (took >= Duration::from_secs(1)).then_some(Timing { total_ms: took.as_millis() as u64 }),
            request_id: new_id("req"),
            schema_version: "1.0".to_owned(),
        };
        Self { envelope, attachment: None }
    }
}

//! Completes failures that were stored without [`Failure::failed_story`] or the kinds of their findings.
//!
//! Those files have only wording and order to go by. The texts here are theirs, and stay when a message is reworded.

use super::{Failure, FailureClass, FindingKind};

pub(super) fn complete(failure: &mut Failure) {
    if failure.failed_story.is_none() && failure.class == FailureClass::Data {
        let story = failure.message.strip_prefix("the story \"").and_then(|rest| rest.strip_suffix("\" did not pass"));
        failure.failed_story = story.map(str::to_owned);
    }
    if failure.findings.iter().any(|finding| finding.kind.is_some()) {
        return;
    }
    for (place, finding) in failure.findings.iter_mut().enumerate() {
        if place < failure.candidates_tried.len() {
            finding.kind = Some(FindingKind::Candidate);
        } else if finding.about == "expected" {
            finding.kind = Some(FindingKind::Expected);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn completed(stored: Value) -> Failure {
        let mut failure = serde_json::from_value(stored).unwrap();
        complete(&mut failure);
        failure
    }

    #[test]
    fn an_older_failure_names_the_story_that_failed() {
        let failure = completed(json!({"class": "data", "message": "the story \"Sign in\" did not pass"}));
        assert!(failure.passes_on("Sign in"));
        assert!(!completed(json!({"class": "data", "message": "the story \"A\" is not enabled"})).passes_on("A"));
    }

    #[test]
    fn older_findings_get_their_kinds() {
        let findings = ["test id", "expected", "closest"].map(|about| json!({"about": about, "found": ""}));
        let tried = json!([{"by": "testid", "value": "pay", "score": 1.0}]);
        let failure =
            completed(json!({"class": "locator", "message": "", "findings": findings, "candidatesTried": tried}));
        let kinds: Vec<_> = failure.findings.iter().map(|finding| finding.kind).collect();
        assert_eq!(kinds, [Some(FindingKind::Candidate), Some(FindingKind::Expected), None]);
    }
}

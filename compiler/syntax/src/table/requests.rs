//! Sentences about the requests that the page sends.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Mock, "+ (Answer | Respond to | Mock/Stub/Intercept | Make) $requests (with | to return | returning \
            | (fail | to fail) with | [and] (return | respond/answer with)) ($status [and/with $mockbody] \
            | <value:body> | $mockbody) {effect=answer}",
        "Answers in the server's place. A body that is JSON is sent as JSON.",
        r#"Answer POST requests to "/api/rooms" with status 409 and the body "taken""#),
    form(Mock, "+ (Fail/Abort/Block $requests | Make/Mock $requests [to] fail | Simulate a network failure/error for/on $requests) [with a network error] {effect=fail}",
        "Lets requests end as if the network were down.", r#"Fail requests to "https://ads.example.com/*""#),
    form(Mock, "+ (Delay | Slow down) $requests by/for <number:seconds> $seconds {effect=delay}",
        "Holds requests back, and then lets an older mock or the server answer.",
        r#"Delay requests to "/api/search" by 2 seconds"#),
    form(Mock, "+ (Stop mocking/blocking/delaying/intercepting [$requests | [all] requests] \
            | Remove/Restore (all [the] | the) (mocks/mock | mocked requests)) {effect=stop}",
        "Ends the mocks that have this pattern, or all.", r#"Stop mocking requests to "/api/search""#),
    form(SetOffline, "+ (Go offline {offline=true} | Go [back] online {offline=false})",
        "Cuts the page off from the network, or connects it again.", "Go offline"),
    form(Expect, "+ (a/an/the | no {negate=true} |) [$method] request/requests/call to/for <address:pattern> \
            => (@have been | @be | was/were) sent/made [<count:sentTimes> times/time | [exactly] (once {sentTimes=1} \
            | twice {sentTimes=2})] [with $field (and/with $field)*] {subject=requests} {kind=sent}",
        "Checks what the page has sent since the story began. A field is a JSON path, a form field or a query \
            parameter.",
        r#"A POST request to "/api/rooms" should have been sent with "$.name" being "Attic""#),
    form(WaitFor, "+ Wait for the/a ([$method] (response to/from/of/for | request/call to | to) [$method] <address:pattern> \
            | <address:pattern> response/request) [to finish/complete] [(with | to have | to return) $status] [$answer]",
        "Waits for an answer, or takes one that has come since the last action. It may capture a JSON path in it.",
        r#"Wait for the response to "/api/rooms" and remember "$.id" as id"#),
    form(WaitFor, "+ the [$method] response to/from/of/for [$method] <address:pattern> should/must have/be $status",
        "Checks the status of that answer.", r#"The response to "/api/rooms" should have status 201"#),
    form(Expect, "+ there => (be | is/are | were) no $errors {subject=consoleErrors} {kind=absent}",
        "Checks that no page has logged an error or thrown one since the story began.",
        "There should be no console errors"),
    form(Expect, "+ (the $errors should/must be absent/empty | no $errors should/must (be logged/present | appear/occur \
            | have been logged | have occurred) | the (page | [browser] console) should/must (have no | not have [any] \
            | contain/show/log no | not contain/show/log any) $errors | the [browser] console should/must (have/contain/show no \
            | not have/contain/show [any]) errors) {subject=consoleErrors} {kind=absent}",
        "The same.", "The console errors should be absent"),
];

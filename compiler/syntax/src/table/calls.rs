//! Sentences that send a request or run another story.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Api, "Call/Invoke/Hit the <value:request> API [+ with $arguments] \
            [[+ and] with the session cookies {cookies=true} | without cookies {cookies=false}] [$answer]",
        "Sends a request from `api/`, and may capture its answer or a JSON path in it.",
        r#"Call the "rooms" API and remember "$.rooms.length" as count"#),
    form(Api, "+ (Send/Make a/an $method (request |) to | $method [to]) <address:url> [with [the] [body] <value:body>] \
            ({cookies=true} | without cookies {cookies=false}) [$answer]",
        "Sends a request with the browser's cookies, and may capture its answer or a JSON path in it.",
        r#"Send a DELETE request to "/api/rooms/{id}""#),
    form(Invoke, "Run the <quoted:story> story [with $arguments] [+ until it passes {untilItPasses=true}] \
            [and remember/save <name:output> $capture {from=output}] [+ $within]",
        "Runs another story in the same session, and may capture one of its outputs. Only an idempotent story can be \
            run until it passes.",
        r#"Run the "Book a room" story with guest="Mira" and remember code as booking"#),
];

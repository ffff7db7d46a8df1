//! Sentences that send a request or run another story.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Api, "Call/Invoke/Hit the <value:request> API \
            [with the session cookies {cookies=true} | without cookies {cookies=false}] \
            [and remember/save (the response | <quoted:pick>) $capture {from=response}]",
        "Sends a request from `api/`, and may capture its answer or a JSON path in it.",
        r#"Call the "rooms" API and remember "$.rooms.length" as count"#),
    form(Invoke, "Run the <quoted:story> story [with $arguments] \
            [and remember/save <name:output> $capture {from=output}]",
        "Runs another story in the same session, and may capture one of its outputs.",
        r#"Run the "Book a room" story with guest="Mira" and remember code as booking"#),
];

//! Sentences that capture a value.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Read, "Remember/Save the (page title {from=title} | (page |) URL {from=url}) as <name:capture>",
        "Captures the page's title or URL.", "Remember the page title as title"),
    form(Read, "Remember/Save the (text {from=text} | value {from=value} | <quoted:attribute> attribute \
            {from=attribute}) of <target> as <name:capture>",
        "Captures an element's text, value or attribute.", "Remember the text of the booking code as code"),
    form(Evaluate, "Run/Execute the script <value:script> [and remember/save the result as <name:capture> {from=result}]",
        "Runs JavaScript in the page. It may use `return` and `await`.",
        r#"Run the script "return history.length" and remember the result as depth"#),
];

//! Checks and waits. A fixed form stands before one with a target, so that it wins.

use yam_formats::plan::step::Action::*;

use super::{Form, form};

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    form(Sleep, "Wait/Sleep [for] <number:seconds> (seconds/second/s | + $seconds)",
        "Does nothing for a while. Steps wait by themselves, so this is seldom needed.", "Wait 2 seconds"),
    form(WaitFor, "Wait for the <value:request> API to answer <value:jsonPath> to $comparison {subject=api}",
        "Repeats a request until a value in its answer fits.",
        r#"Wait for the "job" API to answer "$.state" to be "done""#),
    form(WaitFor, "Wait (for $address to $comparison | until $address ~ $comparison)",
        "Waits, for as long as a step may take, on the URL or the title.", r#"Wait for the URL to contain "/done""#),
    form(WaitFor, "Wait (for the page to $page | until the page ~ $page)",
        "Waits, for as long as a step may take, until a text has come or gone.",
        r#"Wait for the page to not contain "Saving""#),
    form(WaitFor, "+ Wait [$atmost] (for [the text] <value:expected> to ($appears | $disappears) \
            | until [the text] <value:expected> ~ ($appears | $disappears) \
            | for the text <value:expected> to $seen | until the text <value:expected> ~ $seen)",
        "The same. The text may be part of a longer one.", r#"Wait for "Saving" to disappear"#),
    form(WaitFor, "Wait (for <target> to $predicate | until <target> ~ $predicate) {subject=target}",
        "Waits, for as long as a step may take, on an element.", "Wait for the spinner to be hidden"),
    form(Expect, "$address => $comparison",
        "Checks the page's title or its full URL.", r#"The URL should contain "/rooms""#),
    form(Expect, "the page => $page",
        "Checks the visible text of the page, frames included.", r#"The page should contain "Thank you""#),
    form(Expect, "+ [the text] <value:expected> => $appears", "The same.", r#""Thank you" should appear"#),
    form(WaitFor, "+ [the text] <value:expected> => $disappears",
        "Waits until the page does not contain the text.", r#""Saving" should disappear"#),
    form(WaitFor, "+ the text <value:expected> => $seen",
        "Waits until the page contains the text, or does not.", r#"The text "Saving" should be hidden"#),
    form(Expect, "the page status => @be <operand:expected> {subject=page} {kind=status}",
        "Checks the HTTP status of the page. It lets the step before it lead to an error page.",
        "The page status should be 404"),
    form(Expect, "the dialog => $dialog",
        "Checks whether the last action opened a dialog.", "The dialog should be absent"),
    form(Expect, "the exit code => @be <operand:expected> {subject=page} {kind=exitCode}",
        "Waits for a terminal program to end, and checks its exit code.", "The exit code should be 0"),
    form(Expect, "there => @be (no {op=eq} {n=0} | at least <number:n> {op=gte} | at most <number:n> {op=lte} \
            | [exactly] <number:n> {op=eq}) $nouns $place {subject=set} {kind=count} {quantifier=count}",
        "Counts the visible elements of a kind.", "There should be at least 2 rows in the orders table"),
    form(Expect, "(every/each {quantifier=every} | all [[of] the] {quantifier=every} | (no | none of the) \
            {quantifier=no}) $noun $place => $predicate {subject=set}",
        "Checks all the elements of a kind. It fails when there are none.",
        "Every button in the toolbar should be enabled"),
    form(Expect, "<reference:left> => $relation",
        "Checks a capture, an input or a data value.", r#"{total} should be greater than 0"#),
    form(Expect, "<target> => $predicate {subject=target}",
        "Checks an element, again and again until it holds or time is up.", "The Save button should be enabled"),
];

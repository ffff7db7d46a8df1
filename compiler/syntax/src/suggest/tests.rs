//! A fix keeps all that its line says, or is not offered.

use crate::parse_sentence;

fn fixes(line: &str) -> Vec<String> {
    parse_sentence(line).err().into_iter().flat_map(|error| error.fixes).map(|fix| fix.text).collect()
}

#[test]
fn a_line_that_says_more_than_any_sentence_gets_no_fix() {
    for line in [
        "The name column should be grouped by year",
        "The datasets table should have 3 owners",
        "Wait for a websocket message from \"/graphql\"",
        "Triple-click the Cedar option",
        "Delete the row for Ann",
        "Search for \"invoice\"",
        "Lock the Save button",
        "Use a corporate proxy",
        "Add \"hr-team\" to the People field",
        "Type \"a\" slowly into the Name field over 3 seconds",
        "Go to the Settings page of \"Ann\"",
    ] {
        assert!(parse_sentence(line).is_err(), "{line}");
        assert_eq!(fixes(line), [""; 0], "{line}");
    }
}

#[test]
fn a_line_about_no_element_is_not_taken_for_one() {
    for line in [
        "The downloaded file should be visible",
        "The first line of the downloaded file should say \"a\"",
        "The response should contain \"a\"",
        "The response body should not contain \"a\"",
        "The \"session\" cookie should be absent",
        "The clipboard should contain \"a\"",
        "Local storage should be empty",
        "The last request should contain \"a\"",
        "The URL should show \"a\"",
        "GET /api/users should contain \"a\"",
    ] {
        assert_eq!(parse_sentence(line).unwrap_err().label, "this is not an element", "{line}");
    }
    for line in [
        "The cookie banner should be hidden",
        "The Downloads tab should be selected",
        "The response body in the result panel should contain \"a\"",
    ] {
        assert!(parse_sentence(line).is_ok_and(|step| step.target().is_some()), "{line}");
    }
}

#[test]
fn any_fix_keeps_every_value_target_and_negation() {
    let openings = [
        "Clik",
        "Push on",
        "Put",
        "Key",
        "Pick out",
        "Make sure",
        "Wait till",
        "Go over",
        "Remove",
        "Don't click",
        "Never",
        "",
        "",
    ];
    let subjects =
        ["the Cedar button", "the Oak field", "the row containing \"qa-x\"", "the Elm dropdown", "\"Oslo\"", "the URL"];
    let middles = ["", "", "into", "should", "should not", "ought to", "doesn't", "is never", "isn't", "with", "to"];
    let endings = [
        "",
        "be visibel",
        "be vanished",
        "hold \"Ann\"",
        "say Birch",
        "the Pine field",
        "\"b\"",
        "be clickable",
        "have 17 owners",
        "gone",
    ];
    let is_negated = |text: &str| ["n't", " not", "never"].iter().any(|word| text.to_lowercase().contains(word));
    let mut random = fastrand::Rng::with_seed(16);
    let mut offered = 0;
    for _ in 0..1500 {
        let parts = [&openings[..], &subjects, &middles, &endings].map(|choices| *random.choice(choices).unwrap());
        let line = yam_formats::collapsed(&parts.join(" "));
        for fix in fixes(&line).into_iter().filter(|fix| parse_sentence(fix).is_ok()) {
            offered += 1;
            let names = ["Cedar", "Oak", "qa-x", "Elm", "Oslo", "Ann", "Birch", "Pine", "\"b\"", "17", "URL"];
            assert_eq!(names.iter().find(|name| line.contains(**name) != fix.contains(**name)), None, "{line} → {fix}");
            assert_eq!(
                line.contains("row containing \"qa-x\""),
                fix.contains("row containing \"qa-x\""),
                "{line} → {fix}"
            );
            assert_eq!(is_negated(&line), is_negated(&fix), "{line} → {fix}");
        }
    }
    assert!(offered > 50, "only {offered} fixes were offered");
}

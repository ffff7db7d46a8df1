use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;

use super::*;

fn knowing(secrets: &[&str]) -> Secrets {
    let known = Secrets::apart().marked("█");
    secrets.iter().for_each(|secret| known.add(secret));
    known
}

#[test]
fn escaped_and_recased_spellings_go_too() {
    let secrets = knowing(&["p@ss/ \"wörd\""]);
    for text in [
        "p%40ss%2F+%22w%C3%B6rd%22",
        "p%40ss/%20%22w%c3%b6rd%22",
        "p%2540ss%252F%2520%2522w%25C3%25B6rd%2522",
        r#"p@ss\/ \"w\u00f6rd\""#,
        r#"p@ss/ \\\"wörd\\\""#,
        "p&#64;ss&#x2F; &quot;w&ouml;rd&#034;",
        "p@ss_ _wörd_",
        "P@SS/ \"WÖRD\"",
        "P@ss/ \"Wörd\"",
    ] {
        assert_eq!(secrets.text(&format!("x={text}&y")), "x=█&y", "{text}");
    }
}

fn random_text(random: &mut fastrand::Rng, length: usize) -> String {
    (0..length).filter_map(|_| random.choice("abXY019 %&+/\\\"'<?=é€😀".chars().collect::<Vec<_>>())).collect()
}

#[test]
fn any_secret_goes_from_any_two_encodings() {
    let encodings: [fn(&str) -> String; 7] = [
        |text| text.to_owned(),
        |text| json!(text).to_string(),
        |text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
        |text| percent_encoding::utf8_percent_encode(text, UNRESERVED).to_string(),
        |text| html_escape::encode_safe(text).into_owned(),
        |text| STANDARD.encode(text),
        |text| URL_SAFE_NO_PAD.encode(text),
    ];
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..200 {
        let secret = format!("Q{}z", random_text(&mut random, 10));
        let secrets = knowing(&[&secret]);
        let offset = random.usize(..4);
        let text = format!("{}{secret}{}", random_text(&mut random, offset), random_text(&mut random, 3));
        for inner in encodings {
            let encoded = encodings[random.usize(..5)](&inner(&text));
            assert!(secrets.text(&encoded).contains('█'), "{secret:?} stays in {encoded:?}");
        }
    }
}

#[test]
fn structure_stays() {
    let secrets = knowing(&["admin", "7"]);
    assert_eq!(secrets.text("http://h/admin/?pw=admin"), "http://h/admin/?pw=█");
    assert_eq!(secrets.redacted(&json!({"admin": ["admin", 7, 70]})), json!({"admin": ["█", "█", 70]}));
    assert_eq!(
        secrets.prose("the admin link says 'admin' at h17, 7, Admin", &["the admin link"]),
        "the admin link says '█' at h17, █, Admin"
    );
}

#[test]
fn a_word_stays_in_a_path_unless_it_may_have_come_from_the_secret() {
    let secrets = knowing(&["admin", "42"]);
    assert_eq!(secrets.text("http://h/reset/admin"), "http://h/reset/█");
    secrets.note_written_address("/shop/admin/");
    assert_eq!(secrets.prose("http://h:1420/shop/admin/u42", &[]), "http://h:1420/shop/admin/u42");
    secrets.note_value_in_address("admin");
    secrets.note_value_in_address("42");
    assert_eq!(secrets.prose("http://h:1420/admin/u42", &[]), "http://h:1420/█/u█");
}

#[test]
fn the_credentials_of_an_address_go_although_nobody_named_them() {
    let text = "GET http://ann:pw@h/?a=1234&access_token=abcd#top failed";
    assert_eq!(knowing(&[]).text(text), "GET http://ann:█@h/?a=1234&access_token=█#top failed");
}

#[test]
fn a_field_of_a_message_is_redacted_unless_it_is_listed_as_structure() {
    let mut message = json!({"action": "click", "new": ["a click"], "ref": "row-Tk9xQ2se", "Tk9xQ2se": 1});
    knowing(&["click", "Tk9xQ2se"]).redact_message(&mut message, &["action", "ref"]);
    assert_eq!(message, json!({"action": "click", "new": ["a █"], "ref": "row-█", "█": 1}));
}

#[test]
fn no_secret_is_lost_as_more_are_added() {
    let secrets = knowing(&[]);
    let all: Vec<String> = (0..2 * BATCH + 2).map(|number| format!("k{number}z")).collect();
    for (count, secret) in (1..).zip(&all) {
        secrets.add(secret);
        assert_eq!(secrets.text(&all.join(" ")).matches('█').count(), count);
    }
}

#[test]
fn overlapping_secrets_leave_nothing_behind() {
    assert_eq!(knowing(&["abcd", "cdef"]).text("xabcdefx"), "x█x");
}

#[test]
fn the_start_of_a_secret_goes_from_a_text_that_was_cut() {
    assert_eq!(knowing(&["sk-live-123", "ng-1234"]).text("Saving… Your key is sk-li…"), "Saving… Your key is █…");
}

#[test]
fn what_a_page_heard_of_a_secret_while_it_was_typed_goes_too() {
    let secrets = knowing(&["Password7xq2"]);
    let logged = "GET /check?q=Password7x for the Password field";
    assert_eq!(secrets.text(logged), logged);
    secrets.note_typed("Password7xq2");
    assert_eq!(secrets.text(logged), "GET /check?q=█ for the Password field");
}

//! A failure says what caused it.

use crate::support::{Done, Project};

fn failure(html: &str, step: &str) -> Done {
    Project::on_page(html, step).yam(&["record", "--all"]).exits(5)
}

#[test]
fn a_line_break_is_told_from_a_space() {
    failure("<label>Note <textarea>a\nb</textarea></label>", "The Note field should have the value \"a b\"")
        .says(r#"has the value "a\nb""#);
}

#[test]
fn a_slider_gives_its_range_and_a_list_its_choices() {
    failure("<label>Volume <input type=range min=2 max=8></label>", "Type \"9\" into the Volume slider")
        .says("from 2 to 8");
    let list = "<label>Size <select><option>Small<option>Large</select></label>";
    failure(list, "Select \"Huge\" in the Size select").says("it has 'Small', 'Large'");
}

#[test]
fn unwanted_text_is_quoted_however_far_down_it_is() {
    let html = format!("<p>{}<p>Payment failed", "Words. ".repeat(200));
    failure(&html, "The page should not contain \"failed\"").says("Words. Payment failed\"");
}

#[test]
fn a_page_that_is_only_large_is_not_called_stuck() {
    let html = "<style>a {display: block}</style><button>Save</button><script>onload = () => document.body.insertAdjacentHTML('beforeend', '<a href=#>x</a>'.repeat(60000))</script>";
    let project = Project::on_page(html, "Go to \"/\"\nThere should be 3 links within 0.1 seconds");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 60000, screenshots: never}");
    let done = project.yam(&["run"]).exits(1);
    assert!(!done.stderr.contains("stuck"), "{}", done.stderr);
    assert!(done.stderr.contains("60000 links") || done.stderr.contains("elements, and reading"), "{}", done.stderr);
}

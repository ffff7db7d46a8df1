//! The everyday wordings do what they say. That each means the same as its plain sentence is tested in `yam-syntax`.

use crate::support::Project;

const PAGE: &str = r#"<html lang=en><nav aria-label=Account><a href=/billing>Billing</a></nav>
    <form onsubmit="event.preventDefault(); note.hidden = false; setTimeout(() => (busy.hidden = true), 300)">
    <label>City <input required></label><label>Code <input readonly value=7></label><button hidden></button></form>
    <label>Country <select><option>Peru<option>Norway</select></label><label>News <input type=checkbox role=switch></label>
    <p id=busy role=status>Saving</p><output aria-label=Total>$1,200.50</output>
    <div id=note role=dialog aria-label=Note hidden>Saved <button onclick="note.hidden = true">Close</button></div>"#;

#[test]
fn a_flow_in_everyday_words_passes() {
    Project::on_page(PAGE, "").passes(
        r#"Given I go to the home page
        When I set the City field to "Oslo"
        Then the City field has focus
        And I press Enter
        Then I should see "Saved"
        The Note dialog should be open
        The "Saving" message should disappear
        Close the Note dialog
        I should no longer see "Saved"
        Set the Country dropdown to "Norway"
        The Country dropdown should be "Norway"
        Turn on the News switch
        The News switch should be on
        The Total should be greater than $1200
        The Total should show 1200.5
        The Code field should be read-only
        The City field should be required
        The Account navigation should have a Billing link
        There should be no Delete button
        Wait for the page to load"#,
    );
}

#[test]
fn each_of_their_checks_can_fail() {
    let project = Project::on_page(PAGE, "");
    for (steps, reason) in [
        ("I should not see \"Billing\"", "anything but"),
        ("The Total should be less than 1000", "is 1200.50"),
        ("The Total should show 1", "is 1200.50"),
        ("The City field should be read-only", "not read-only"),
        ("The Code field should be required", "not marked as required"),
        ("There should be no Billing link", "is visible"),
        ("The Billing link should be open", "does not say whether it is expanded"),
    ] {
        project.fails(steps, reason);
    }
}

//! What the compiler says about broken projects. The snapshots are reviewed like code.

use serde_json::{Value, json};

use crate::support::Project;

/// Snapshots what `yam lint` prints, and checks that each first fix makes its diagnostic go away.
#[track_caller]
fn check(name: &str, exit: i32, fixture: &str) {
    let project = Project::new(fixture);
    insta::assert_snapshot!(name, project.yam(&["lint"]).exits(exit).stderr, fixture);
    let diagnostics =
        |project: &Project| project.yam(&["lint", "--json"]).json()["diagnostics"].as_array().unwrap().clone();
    let before = diagnostics(&project);
    for diagnostic in before.iter().filter(|diagnostic| diagnostic["fixes"].is_array()) {
        let file = diagnostic["file"].as_str().unwrap();
        let original = project.read(file);
        let mut lines: Vec<&str> = original.lines().collect();
        lines[diagnostic["line"].as_u64().unwrap() as usize - 1] =
            diagnostic["fixes"][0]["replacement"].as_str().unwrap();
        project.write(file, lines.join("\n"));
        let count = |all: &[Value]| all.iter().filter(|other| other["message"] == diagnostic["message"]).count();
        assert!(count(&diagnostics(&project)) < count(&before), "the fix does not mend {diagnostic}");
        project.write(file, original);
    }
}

#[test]
fn sentences() {
    let fixture = r#"
//- flows/a.flow
scenario: Slips
  Clik the Save button
  The Save button should be visibel
  Check the Save button is visibel
  Type Oslo into the city field
  Type "Oslo into the city field
  Click the Save button and type "x" into the Name field
  Only if the banner is visible click the Accept button
  If the banner is shown, click the Accept button
  The heading should be "Café ☕"
  Pick out "Norway" as the country dropdown
  Every widget should be visible
  Click the Save button quickly
  Remember the page title as page-title
  The URL should match "(open"
  Click ~xpath://h1~
  Type *Oslo* into the city field
  Frobnicate
  The response should contain "ok"
"#;
    check("sentences", 2, fixture);
}

#[test]
fn structure() {
    let fixture = r#"
//- flows/a.flow
Click the Save button
story (idempotnt, enabled=yes, onFailure=continue, continueOnFailure): Book
inputs: guest: strng, pin: secret = "1", guest: number, nights: number = "2"
  Unless the banner is visible
  Only if the banner is hidden, go back
outputs: code
  Only if the banner is hidden

stroy: Leave
  Go back
compose: Nothing
test (tags=smoke): Boook
"#;
    check("structure", 2, fixture);
}

#[test]
fn values() {
    let fixture = r#"
//- data.yaml
user: {email: mira@example.com}
//- flows/a.flow
scenario: Book a slot
inputs: location: string
outputs: reference: string
  Type {locaton} into the location field
  Type {inputs.location} into the location field
  Type {input.date} into the date field
  Type "To {data.user.emial}" into the note field
  Click the "{code}" link
  Remember the text of the code as code
  Remember the page title as code
  Remember the page URL as referense
  Remember the page URL as unused
  Type {Pay.receipt} into the note field

scenario: Pay
  Remember the page title as receipt
  Type {Book a slot.cde} into the note field
"#;
    check("values", 2, fixture);
}

#[test]
fn stories_and_requests() {
    let fixture = r#"
//- api/rooms.yaml
{method: GET, url: /rooms}
//- api/again.yaml
{name: rooms, method: FETCH, url: "{data.host}/rooms"}
//- flows/a.flow
story: Sign in
inputs: user: string
outputs: token: string
  Remember the page title as token
  Run the "Welcome" story

compose: Twice
  Again
compose: Again
  Twice
//- flows/b.flow
story (onFailure=compensate:Sign in): Welcome
  Run the "Sign in" story with usr="mira" and remember tokn as kept
  Run the "Sign in" story
  Run the "Sing in" story
  Wait for the "room" API to answer "$.free" to be {kept}
  Call the "rooms" API and remember "rooms[0]" as first

scenario: Sign in
  Go back
"#;
    check("stories_and_requests", 2, fixture);
}

#[test]
fn yaml() {
    let fixture = "
//- yam.config.yaml
app:
  baseUrl: localhost:3000
  serv: site
run: {workers: 0, screenshots: onFail, signIn: Nobody}
heal: {margin: 3}
mobile: {appium: 'http://127.0.0.1:4723'}
//- data.yaml
user: {pin: '${NOT_SET_ANYWHERE}'}
secrets: [user.pn]
//- targets.yaml
Save Button: the Save button
pay.card: {phrases: [the card field], scope: frme}
//- api/tabs.yaml
headers:
\taccept: text/plain
//- api/twice.yaml
url: /a
url: /b
//- bindings/save-button.yaml
{schemaVersion: 1.0.0, id: save, phrases: [], entries: []}
";
    check("yaml", 64, fixture);
}

#[test]
fn lints() {
    let fixture = r#"
//- yam.config.yaml
tool: {expose: [Pay]}
//- targets.yaml
basket.pay: the Pay button
checkout.pay: the pay button
//- flows/a.flow
scenario: Pay
  Type "hunter2" into the password field
  Click the Pay button
  Wait 8 seconds
  Click the back button

scenario: Answers
  Click the Archive button
  The list should be empty
  Accept the dialog

scenario: Answers that follow their clicks are fine
  Click the Edit button
  Click the Delete button
  Dismiss the dialog
"#;
    check("lints", 0, fixture);
    let project = Project::new(fixture);
    let codes = |command| project.yam(&[command, "--json"]).exits(0).json()["diagnostics"].as_array().unwrap().len();
    assert_eq!((codes("compile"), codes("check")), (1, codes("lint")));
}

#[test]
fn json_has_positions_in_characters_and_whole_line_fixes() {
    let project = Project::new("//- flows/é.flow\nscenario: A\n\tType \"☕\" intoo the cup field");
    let answer = project.yam(&["compile", "--json"]).exits(2).json();
    let (diagnostic, source) = (&answer["diagnostics"][0], "\tType \"☕\" intoo the cup field");
    let fields =
        ["code", "file", "line", "column", "endLine", "endColumn", "source"].map(|key| diagnostic[key].clone());
    assert_eq!(json!(fields), json!(["E_NO_MATCH", "flows/é.flow", 2, 11, 2, 16, source]));
    assert_eq!(diagnostic["fixes"][0]["replacement"], source.replace("intoo", "into"));
    assert!(answer["ok"] == false && answer.get("plan").is_none() && !project.path(".yam/plan.json").exists());
}

#[test]
fn a_flow_as_people_type_it_gives_the_clean_plan() {
    let clean = "story (tags=a,b): Book it\ninputs: n: string = \"x\"\n\n  Type \"it’s {n}\" into the guest's field\n  Wait 2 seconds\n";
    let typed = "\u{feff}Story ( tags = a, b ) :  Book\u{a0}it\r\n\tINPUTS : n : String = “x”\r\n \r\nType “it’s {n}”\u{a0}into  the guest’s field.\r\nWait 2 seconds. // why\r\n";
    let plan = |content: &[u8]| {
        let project = Project::new("");
        project.write("flows/a.flow", content);
        project.yam(&["compile"]).exits(0);
        project.read(".yam/plan.json")
    };
    assert_eq!(plan(typed.as_bytes()), plan(clean.as_bytes()));
    assert_eq!(plan(&typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), plan(clean.as_bytes()));
    let project = Project::new("");
    project.write("flows/a.flow", b"scenario: Caf\xe9");
    project.yam(&["compile"]).exits(2).says("flows/a.flow").says("save it as UTF-8");
}

#[test]
fn no_scrambled_flow_makes_the_compiler_panic() {
    let source = [
        include_str!("../examples/booking/flows/booking.flow"),
        include_str!("../fixtures/pages/every-sentence/case.flow"),
    ]
    .concat();
    let pieces: Vec<&str> = source
        .split_inclusive([' ', '\n', '"', '{', ':'])
        .chain(["é", "“", "\\", "😀", "(", ",", "\r", "=", "’s "])
        .collect();
    let mut random = fastrand::Rng::with_seed(11);
    let project = Project::new("");
    for file in 0..100 {
        let mut text = "scenario: A\n".to_owned();
        while text.len() < 1500 {
            let start =
                if random.u8(..4) == 0 { pieces.len() - random.usize(1..10) } else { random.usize(..pieces.len()) };
            text.extend(pieces[start..].iter().take(random.usize(1..12)).copied());
        }
        project.write(&format!("flows/{file}.flow"), text);
    }
    project.yam(&["lint", "--json"]).exits(2);
    project.yam(&["lint"]).exits(2).says("the first 100 are shown");
}

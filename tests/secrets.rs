//! Secrets stay out of every file, message and picture, and their absence changes nothing else.

use std::os::unix::fs::PermissionsExt;

use axum::Router;
use axum::response::Html;
use axum::routing::any;
use serde_json::json;

use crate::support::{Project, Site};

#[test]
fn no_file_or_message_holds_a_secret_in_any_spelling() {
    let html = "<form><label>Token <input name=token></label><label>Password <input type=password name=pw></label><button>Send</button></form>\
        <p id=echo></p><script>echo.append('You sent ' + JSON.stringify([...new URLSearchParams(location.search)])); console.error(location.href)</script>";
    let steps = "inputs: plain: string\noutputs: said: string\nType {data.token} into the Token field\nType {input.plain} into the Password field\n\
        Click the Send button\nRemember the text of the echo as said\nscenario: B\nThe echo should say \"something else\"";
    let project =
        Project::on_page(html, steps).with_env("TOKEN", "zq_1 & \"ö\"zq_2").with_env("YAM_INPUT_PLAIN", "zq_3/zq_4");
    project.write("data.yaml", "token: ${TOKEN}\nsecrets: [token]");
    for done in [project.yam(&["record", "--all", "--json"]).exits(5), project.yam(&["run", "--json"]).exits(1)] {
        let shown = done.stdout + &done.stderr;
        assert!(!shown.contains("zq_"), "{shown}");
    }
    assert_eq!(project.results()[3]["captured"]["said"], r#"You sent [["token","«redacted»"],["pw","«redacted»"]]"#);
    assert_eq!(project.files_containing("zq_"), [""; 0]);
}

#[test]
fn a_common_word_as_password_changes_no_id_text_or_path() {
    let steps = "inputs: password: secret\nGo to \"/admin/\"\nType {password} into the admin field\nRemember the page URL as place\nRemember the value of the admin field as held";
    let project = Project::on_page("", steps).with_env("YAM_INPUT_PASSWORD", "admin");
    project.write("site/admin/index.html", "<label>admin <input id=admin></label>");
    let project = project.recorded();
    project.succeeds(&["run"]);
    let results = project.results();
    assert_eq!(
        (&results[1]["element"], &results[1]["text"]),
        (&"admin-field".into(), &"Type {password} into the admin field".into())
    );
    assert!(results[2]["captured"]["place"].as_str().unwrap().ends_with("/admin/"));
    assert_eq!(results[3]["captured"]["held"], "«redacted»");
    assert!(!project.read("bindings/admin-field.yaml").contains("redacted"));
}

#[test]
fn an_unset_secret_stops_the_run_before_it_starts() {
    let project = Project::on_page("", "Go to \"/\"\nGo to \"/?key={data.key}\"");
    project.write("data.yaml", "key: ${NOT_SET_ANYWHERE}\nsecrets: [key]");
    assert_eq!(project.yam(&["run", "--json"]).exits(64).says("NOT_SET_ANYWHERE").json()["code"], "secret-unset");
    assert!(!project.path("runs").exists());
}

#[test]
fn every_screenshot_covers_a_secret_wherever_it_shows() {
    // Whatever shows the secret is red, and nothing else is.
    let html = "<style>.s { color: red; font: bold 40px sans-serif }</style><input class=s aria-label=Card \
        oninput=\"echo.innerHTML = this.value.replace(/(....)/g, '<b>$1</b> '); frames[0].document.body.innerHTML = `<h1 style='color: red'>${this.value}</h1>`\">\
        <p class=s id=echo></p><iframe></iframe><h1 style='color: blue'>Checkout</h1>";
    let project = Project::on_page(
        html,
        "inputs: card: secret\nType {card} into the Card field\nTake a screenshot named \"later\"",
    );
    let project = project.with_env("YAM_INPUT_CARD", "4000123456789010").recorded();
    let file = std::fs::read(project.path(".yam/record/screenshots/later.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut pixels).unwrap().color_type.samples();
    let count = |colour: [u8; 3]| pixels.chunks(channels).filter(|pixel| pixel[..3] == colour).count();
    assert_eq!(count([255, 0, 0]), 0);
    assert!(count([0, 0, 255]) > 100);
}

#[test]
fn a_diagnostic_never_quotes_the_data_file() {
    let project = Project::new("//- flows/a.flow\nscenario: A\nType {data.clerk.pim} into the PIN field");
    for clerk in
        ["{pin: harbour, mail: '${UNSET}'}", "{name: a, pin:harbour}", "{pin: \"harbour}", "{pin: a, pin: harbour}"]
    {
        project.write("data.yaml", format!("clerk: {clerk}\nsecrets: [clerk.pin]"));
        for done in [project.yam(&["lint"]), project.yam(&["lint", "--json"])] {
            let done = done.exits(2).says("data.yaml");
            assert!(
                !done.stderr.contains("harbour") && !done.stdout.contains("harbour"),
                "{}{}",
                done.stderr,
                done.stdout
            );
        }
    }
}

const SECRET: &str = "Tk9xQ2secretZ77";

#[test]
fn a_secret_in_a_phrase_is_kept_out() {
    let row = |name: &str| format!("<tr><td>{name}<td><button>Revoke</button>");
    let steps = "inputs: key: secret\nClick the Revoke button in the row containing \"{input.key}\"";
    let project = Project::on_page(&format!("<table>{}{}</table>", row(SECRET), row("other")), steps);
    let project = project.with_env("YAM_INPUT_KEY", SECRET).recorded();
    project.set_page(&format!("<table>{}</table>", row("other")));
    project.yam(&["run"]).exits(1);
    assert_eq!(project.results()[0]["failure"]["candidatesTried"][0]["within"][0]["containing"], "«redacted»");
    assert_eq!(project.files_containing(SECRET), [""; 0]);
}

#[test]
fn a_secret_in_base64_is_kept_out() {
    let html = "<label>Password <input type=password id=pw></label>\
        <button onclick=\"console.error('refused Basic ' + btoa('ann:' + pw.value))\">Go</button>";
    let steps =
        "inputs: pw: secret\nType {pw} into the Password field\nClick the Go button\nThe page title should be \"In\"";
    let project = Project::on_page(html, steps).with_env("YAM_INPUT_PW", SECRET);
    project.yam(&["record", "--all"]).exits(5).says("refused Basic YW5uO«redacted»==");
    assert_eq!(project.files_containing("Ml3NlY3JldFo"), [""; 0]);
}

fn api(fixture: &str) -> (Site, Project) {
    let answer = format!(r#"{{"access_token": "{SECRET}", "grant": "{SECRET}-2", "user": "Mira Lund"}}"#);
    let site = Site::new(Router::new().route("/login", any(async move || answer)).route("/me", any(async || "{}")));
    let config = format!("//- yam.config.yaml\nadapter: http\napp: {{baseUrl: '{}'}}\n", site.url);
    (site, Project::new(&format!("{config}//- api/login.yaml\n{{method: POST, url: /login}}\n{fixture}")))
}

#[test]
fn a_captured_token_is_kept_out_but_a_workflow_prints_it() {
    let (_site, project) = api("//- flows/a.flow\nscenario: A\noutputs: it: string, name: string
        Call the \"login\" API and remember \"$.access_token\" as it
        Call the \"login\" API and remember \"$.user\" as name");
    let outputs = project.yam(&["workflow", "run", "A"]).exits(0).json();
    assert_eq!(outputs, json!({"it": SECRET, "name": "Mira Lund"}));
    assert_eq!(project.files_containing(SECRET), [""; 0]);
    assert_eq!(project.results()[1]["captured"]["name"], "Mira Lund");
}

#[test]
fn a_value_that_is_sent_as_a_credential_is_kept_out_from_the_first_line() {
    let (_site, project) = api("//- api/me.yaml
{method: GET, url: '/me?api_key={key}', headers: {Authorization: 'Bearer {t}'}}
//- flows/a.flow
story: Me\ninputs: t: string, key: string\nCall the \"me\" API
scenario: A\ninputs: given: string = \"none\"\nCall the \"login\" API and remember \"$.grant\" as grant
Call the \"broken\" API\nRun the \"Me\" story with t={grant} and key={given}
//- api/broken.yaml\n{method: GET, url: /broken}");
    project.yam(&["workflow", "run", "A", "--input", "given=zq-given", "--run-id", "first"]).exits(1);
    assert_eq!(project.files_containing(SECRET), [""; 0]);
    assert_eq!(project.files_containing("zq-given"), [""; 0]);
    // Its default must not take the place of the value that was not saved.
    project.yam(&["workflow", "run", "A", "--resume", "first"]).exits(64).says("`given` holds a secret");
}

#[test]
fn a_password_in_the_base_url_is_kept_out_and_the_run_can_be_resumed() {
    let site = Site::of_pages(&[("/", "<p>Hello</p>")]);
    let project = Project::new(
        "//- yam.config.yaml\nrun: {expectTimeoutMs: 0}
//- flows/a.flow\nscenario: A\nGo to \"/\"\nRemember the page URL as place\nThe page should contain \"Welcome\"",
    );
    let project = project.with_env("YAM_BASE_URL", &site.url.replace("//", &format!("//ann:{SECRET}@")));
    for more in [["--run-id", "first"], ["--resume", "first"]] {
        let done = project.yam(&[&["workflow", "run", "A"], &more[..]].concat()).exits(1).says("Welcome");
        assert!(!done.stderr.contains(SECRET), "{}", done.stderr);
    }
    assert_eq!(project.files_containing(SECRET), [""; 0]);
    let done = project.yam(&["run", "--base-url", &format!("http://ann:a/{SECRET}@host")]).exits(64);
    assert!(!done.stderr.contains(SECRET), "{}", done.stderr);
}

#[test]
fn an_address_that_is_built_from_a_short_secret_does_not_show_it() {
    let site = Site::new(Router::new().fallback(async || Html("<button>Go</button>")));
    let project = Project::new(&format!(
        "//- yam.config.yaml\napp: {{baseUrl: '{}'}}\nrun: {{expectTimeoutMs: 0}}\n//- flows/a.flow\nscenario: A
        inputs: word: secret, pin: secret\nGo to \"/{{word}}/u{{pin}}\"\nClick the Go button\nThe page title should be \"In\"",
        site.url
    ));
    let project = project.with_env("YAM_INPUT_WORD", "zqword").with_env("YAM_INPUT_PIN", "zq7");
    project.yam(&["record", "--all"]).exits(5);
    project.yam(&["run"]).exits(1).says("/«redacted»/u«redacted»").says("✓ Click the Go button");
    assert_eq!([project.files_containing("zqword"), project.files_containing("uzq7")].concat(), [""; 0]);
}

#[test]
fn a_download_is_private() {
    let html = "<a href='data:text/plain,codes' download=codes.txt>Export</a>";
    let project = Project::on_page(html, "Click the Export link and save the download as file").recorded();
    let file = project.path(".yam/record/downloads/codes.txt");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_captured_text_is_in_no_binding() {
    let page = |seed: &str| {
        format!(
            "<h1>Two-step sign-in</h1><button>Show</button><p>Seed: <code class=seed>{seed}</code></p>\
             <button>Next</button><p role=status>Backup code {seed}-B is ready</p>"
        )
    };
    let steps = "Click the Show button\nThe seed should be visible\nRemember the text of the seed as first
        Remember the text of the backup status as second\nClick the Next button";
    let project = Project::on_page(&page("JBSWY3DPEHPK3PXP"), steps).recorded();
    for part in ["JBSWY", "DPEHPK", "jbswy"] {
        let files = project.files_containing(part);
        assert!(files.iter().all(|file| !file.starts_with("bindings/")), "{part} is in {files:?}");
    }
    project.set_page(&page("KRSXG5CTMVRXEZLU"));
    project.succeeds(&["run"]);
    assert_eq!(project.results()[2]["captured"]["first"], "KRSXG5CTMVRXEZLU");
}

#[test]
fn the_log_shows_steps_and_protocol_messages_but_nothing_that_was_typed() {
    let steps = "inputs: word: secret\nType {word} into the Word field";
    let project = Project::on_page("<label>Word <input></label>", steps).with_env("YAM_INPUT_WORD", "§zq_1").recorded();
    let done = project.with_env("YAM_LOG", "trace").succeeds(&["run"]);
    let done = done.says("Type {word} into the Word field step=\"A#1\"").says("sent Input.dispatchKeyEvent");
    assert!(!done.stderr.contains('§') && !done.stderr.contains("zq_"), "{}", done.stderr);
}

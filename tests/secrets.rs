//! Secrets stay out of every file, message and picture, and their absence changes nothing else.

use crate::support::Project;

#[test]
fn no_file_or_message_holds_a_secret_in_any_spelling() {
    let html = "<form><label>Token <input name=token></label><label>Password <input type=password name=pw></label><button>Send</button></form>\
        <p id=echo></p><script>echo.append('You sent ' + JSON.stringify([...new URLSearchParams(location.search)])); console.error(location.href)</script>";
    let steps = "inputs: plain: string\noutputs: said: string\nType {data.token} into the Token field\nType {input.plain} into the Password field\n\
        Click the Send button\nRemember the text of the echo as said\nscenario: B\nThe echo should say \"something else\"";
    let project =
        Project::on_page(html, steps).with_env("TOKEN", "zq1 & \"ö\"zq2").with_env("YAM_INPUT_PLAIN", "zq3/zq4");
    project.write("data.yaml", "token: ${TOKEN}\nsecrets: [token]");
    for done in [project.yam(&["record", "--all", "--json"]).exits(5), project.yam(&["run", "--json"]).exits(1)] {
        let shown = done.stdout + &done.stderr;
        assert!(!shown.contains("zq"), "{shown}");
    }
    assert_eq!(project.results()[3]["captured"]["said"], r#"You sent [["token","«redacted»"],["pw","«redacted»"]]"#);
    assert_eq!(project.files_containing("zq"), [""; 0]);
}

#[test]
fn a_common_word_as_password_changes_no_id_text_or_path() {
    let steps = "inputs: password: secret\nGo to \"/admin/\"\nType {password} into the admin field\nRemember the page URL as place\nRemember the value of the admin field as held";
    let project = Project::on_page("", steps).with_env("YAM_INPUT_PASSWORD", "admin");
    project.write("site/admin/index.html", "<label>admin <input id=admin></label>");
    let project = project.recorded();
    project.yam(&["run"]).exits(0);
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

//! What a trace keeps, what it must not, and how the report and `yam report --step` show it.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};

use crate::reports::in_the_report;
use crate::support::{Project, Site};

const PAGE: &str = r#"<link rel=stylesheet href=/style.css><h1 onclick="fetch('/handler')">Shop &lt;/script&gt;</h1>
    <img src=/logo.svg alt=Logo onload="fetch('/loaded')"><label>Guest <input id=guest></label><label>Pin <input id=pin></label>
    <input type=hidden name=csrf value=csrf-4417-a><p hidden>Unseen</p><p id=card></p><p>Later: late-9931-token</p>
    <div id=host></div><iframe srcdoc="<p>In a frame<script>fetch('/framed')</script>"></iframe>
    <button onclick=pay()>Pay</button><script>
    host.attachShadow({mode: 'open'}).innerHTML = '<style>b {color: rgb(0, 0, 9)}</style><b>In a shadow</b>';
    document.head.appendChild(document.createElement('style')).sheet.insertRule('h1 {margin-top: 33px}');
    async function pay() {
      card.innerHTML = [...pin.value].map((sign) => `<i>${sign}</i>`).join(' ');
      await fetch('/pay', {method: 'POST', body: JSON.stringify({guest: guest.value, pin: pin.value})});
      console.error('not paid', btoa(pin.value));
    }</script>"#;

fn shop() -> (Site, Project) {
    let file = |kind: &'static str, text: &'static str| get(async move || ([("content-type", kind)], text));
    let routes = Router::new()
        .route("/style.css", file("text/css", "@import 'more.css'; h1 {background: url(logo.svg)}"))
        .route("/more.css", file("text/css", "h1 {color: rgb(7, 0, 0)}"))
        .route("/logo.svg", file("image/svg+xml", "<svg xmlns='http://www.w3.org/2000/svg' width='41' height='9'/>"))
        .route("/pay", post(async || (StatusCode::CONFLICT, r#"{"error":"sold out","token":"issued-7710-x"}"#)));
    let site = Site::with_pages(routes, &[("/", PAGE)]);
    let project = Project::new(&format!(
        r#"//- yam.config.yaml
app: {{baseUrl: '{}'}}
run: {{expectTimeoutMs: 300, workers: 1}}
//- data.yaml
{{guest: Mira, pin: q8w7e6r5, secrets: [pin]}}
//- flows/a.flow
scenario: Pay
  Type {{data.guest}} into the Guest field
  Type {{data.pin}} into the Pin field
  Click the Pay button
  The page should contain "Thank you"
//- flows/b.flow
scenario: Calm
  Go to "/"
  Run the script "['late', 9931, 'token'].join('-')" and remember the result as token
"#,
        site.url
    ));
    project.yam(&["record", "--all"]).exits(5);
    (site, project)
}

fn traces(project: &Project) -> Vec<String> {
    let files = std::fs::read_dir(project.path(&format!("{}/traces", project.last_run()))).into_iter().flatten();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names
        .filter_map(|name| Some(format!("{}{}", name.get(6..7)?, name.strip_suffix(".json")?.rsplit('-').next()?)))
        .collect();
    names.sort();
    names
}

#[test]
fn a_step_is_printed_with_its_page_requests_and_values_and_no_secret() {
    let (_site, project) = shop();
    project.yam(&["run"]).exits(1);
    project.yam(&["report", "--step"]).exits(64).says("--trace");
    project.yam(&["run", "--trace=onFailure"]).exits(1);
    assert_eq!(traces(&project), ["a0"]);
    project.yam(&["run", "--trace=onRetry", "--retries", "1"]).exits(1);
    assert_eq!(traces(&project), ["a1"]);
    std::fs::remove_dir_all(project.path("runs")).unwrap();

    project.write("yam.config.yaml", project.read("yam.config.yaml").replace("workers", "trace: true, workers"));
    project.yam(&["run"]).exits(1);
    assert_eq!(traces(&project), ["a0", "b0"]);
    for secret in [
        "q8w7e6r5",
        "q 8 w 7",
        "cTh3N2U2cjU",
        "issued-7710",
        "csrf-4417",
        "late-9931-token",
        "\"text\":\"q\"",
        "/handler",
    ] {
        let leaks = project.files_containing(secret).into_iter().filter(|path| path.contains("/traces/"));
        assert_eq!(leaks.collect::<Vec<_>>(), [""; 0], "{secret}");
    }
    let failed = project.yam(&["report", "--step"]).exits(0).says("Pay#4").says("[field: Mira]");
    assert!(!failed.says("In a shadow").says("In a frame").stdout.contains("Unseen"));
    project.yam(&["report", "--step", "a.flow:4"]).exits(0).says("<button>").says("[button: Pay◀]");
    let all = ["Pay#3", "Pay#4"].map(|step| project.yam(&["report", "--step", step]).exits(0).stdout).concat();
    for part in ["/pay  409", "sent: {\"guest\":\"Mira\"", "sold out", "error: not paid"] {
        assert!(all.contains(part), "{part} in {all}");
    }
    project.yam(&["report", "--step", "Pay#1"]).exits(0).says("{data.guest} = Mira");
    project.yam(&["report", "--step", "Pay#9"]).exits(64).says("no step is Pay#9");
}

#[test]
fn the_report_shows_the_page_as_it_was_and_runs_and_loads_nothing() {
    let (site, project) = shop();
    project.yam(&["run", "--trace", "--flow", "a.flow"]).exits(1);
    site.forget();
    in_the_report(
        &project,
        r#"
        Click the "Open the trace" button
        The page should contain "In a frame"
        The page should contain "Shop </script>"
        Run the script "const page = document.querySelector('iframe').contentDocument, style = (it) => getComputedStyle(it), heading = style(page.querySelector('h1')); await page.images[0].decode(); return [heading.color, heading.marginTop, heading.backgroundImage.slice(0, 19), page.images[0].naturalWidth, page.querySelector('#guest').value, style(page.querySelector('#host').shadowRoot.querySelector('b')).color, page.scripts.length].join(' ')" and remember the result as seen
        {seen} should be "rgb(7, 0, 0) 33px url(\"data:image/svg 41 Mira rgb(0, 0, 9) 0"
        Press "ArrowUp"
        The page should contain "Before the action"
        Switch to the "Copied page" frame
        Click the heading
        Switch back to the main page
        The page should contain "<h1>""#,
    );
    assert_eq!(site.requests(""), [""; 0]);
}

#[test]
fn a_huge_page_is_cut_and_says_so() {
    let page = "<h1>Top</h1><script>document.write('<p hidden>x'.repeat(30000))</script>";
    let project = Project::on_page(page, "Go to \"/\"");
    project.succeeds(&["run", "--trace"]);
    project.yam(&["report", "--step", "A#1"]).exits(0).says("Top").says("too large to keep");
}

//! A canary secret in every slot, on every failure path, is in no file and no answer, in any spelling.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get};
use base64::Engine;

use crate::support::{Project, Site};

/// Repeats whatever it is given in many spellings, wherever a page can put a text.
const PAGE: &str = r#"<!doctype html><meta charset=utf-8><title>Start</title>
<label>Note <input oninput="echo(value)"></label><label>Password <input type=password oninput="echo(value)"></label>
<label>Code <input maxlength=4></label><label>Photo <input type=file></label><select aria-label=Plan><option>Free</select>
<button onclick="alert(out.textContent)">Warn</button><button disabled>Pay</button><a id=link download>Export</a>
<p id=out role=status></p><table id=rows></table>
<script>
  const bytes = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  const entities = (text) => text.replace(/[^a-z0-9]/gi, (sign) => `&#${sign.charCodeAt(0)};`);
  function echo(text) {
    clearTimeout(window.pending);
    window.pending = setTimeout(() => {
      const all = [text, text.toUpperCase(), text.toLowerCase(), JSON.stringify(text), encodeURIComponent(text), entities(text),
        bytes(text), bytes(`a${text}`), bytes(`ab${text}`).replaceAll('+', '-').replaceAll('/', '_')];
      out.textContent = document.title = localStorage.said = out.dataset.said = link.title = all.join(' ');
      document.cookie = `said=${encodeURIComponent(text)}`;
      Object.assign(link, {href: 'data:text/plain,report', download: `${text}.txt`});
      rows.innerHTML = '<tr><td></td><td><button>Revoke</button></tr>'.repeat(2);
      for (const row of rows.rows) row.cells[0].textContent = text;
      all.forEach((spelling) => console.error(spelling));
      fetch(`/refuse?said=${encodeURIComponent(text)}`);
      history.replaceState(null, '', `/?said=${encodeURIComponent(text)}`);
      throw new Error(text);
    }, 50);
  }
</script>"#;

/// Each story puts the secret `V` somewhere and then fails, unless it is only there to be written down.
const SLOTS: &[&str] = &[
    "Type V into the Note field\nWait 0.2 seconds\nRemember the text of the status as said\nThe status should say \"no\"",
    "The page title should be V",
    "Type V into the Code field\nThe Code field should have the value V",
    "Click the Revoke button in the row containing \"V\"",
    "Click the Delete button in the row containing \"x V\"",
    "Click the \"V\" button",
    "Select V in the Plan list",
    "Upload \"files/V.txt\" to the Photo field",
    "Press V",
    "Take a screenshot named \"V\"\nClick the Export link and save the download as file\n{file} should be \"no\"",
    "Click the Warn button\nAccept the dialog and check it said \"no V\"",
    "Click the Warn button\nClick the Pay button",
    "Run the script \"throw new Error(btoa(encodeURIComponent(V)) + V)\"",
    "Run the script \"return {[V]: [V]}\" and remember the result as result\n{result} should be \"no\"",
    "Only if V is \"no\", go back\nV should match \"(V\"",
    "Complain of V",
    "Count to V",
    "Run the \"Count\" story with n=V",
    "Run the \"Send\" story with it=V",
    "Go to \"/refuse/V?q=V\"",
    "Go to \"nowhere:V\"",
];

const FILES: &str = r#"
//- data.yaml
{key: '${CANARY_DATA}', secrets: [key]}
//- steps/complain.yaml
{template: 'Complain of {what:string}', command: [sh, -c, 'read said; echo "$said $(echo "$said" | base64 -w0)" >&2; exit 3']}
//- steps/count.yaml
{template: 'Count to {n:number}', command: [cat]}
//- api/login.yaml
{method: POST, url: /login}
//- api/send.yaml
{method: POST, url: '/refuse/{it}', query: {q: '{it}'}, json: {said: '{it}'}}
//- api/keys.yaml
{method: POST, url: /refuse, headers: {X-Api-Key: '{header}'}, form: {client_secret: '{body}'}}
//- flows/called.flow
story: Count
inputs: n: number
  Go back
story: Send
inputs: it: string
  Call the "send" API
"#;

/// How a story comes by a secret: its inputs, its first steps, and the reference.
const SOURCES: [(&str, &str, &str); 5] = [
    ("inputs: declared: secret\n", "", "{input.declared}"),
    ("", "", "{data.key}"),
    ("inputs: typed: string\n", "Type {typed} into the Password field\n", "{input.typed}"),
    ("", "Call the \"login\" API and remember \"$.access_token\" as grant\n", "{grant}"),
    ("inputs: cell: secret\n", "", "{input.cell}"),
];

struct Canaries {
    random: fastrand::Rng,
    /// Runs of letters and digits, which escaping leaves as they are.
    cores: Vec<String>,
}

impl Canaries {
    fn plain(&mut self) -> String {
        let core: String = (0..12).map(|_| self.random.alphanumeric()).collect();
        self.cores.push(core.clone());
        core
    }

    fn awkward(&mut self) -> String {
        let signs = self.random.choice([" & ", "/ö?", "+=%", "<'>"]).unwrap();
        format!("{}{signs}{}", self.plain(), self.plain())
    }

    #[track_caller]
    fn assert_none_in(&self, place: &str, text: &str) {
        let lower = text.to_lowercase();
        for core in &self.cores {
            let in_base64 = (0..3).map(|skip| base64::prelude::BASE64_STANDARD.encode(&core[skip..skip + 9]));
            for spelling in in_base64.chain([core.clone()]) {
                if let Some(at) = lower.find(&spelling.to_lowercase()) {
                    let around =
                        String::from_utf8_lossy(&lower.as_bytes()[at.saturating_sub(300)..at + spelling.len()]);
                    panic!("{place} holds a canary: {around}");
                }
            }
        }
    }

    fn assert_none_in_files(&self, project: &Project) {
        for entry in walkdir::WalkDir::new(project.path("")).into_iter().flatten() {
            let path = entry.path().to_string_lossy();
            // The rows are where one canary comes from, and downloads are private.
            if entry.file_type().is_file() && !path.ends_with("rows.csv") && !path.contains("/downloads/") {
                self.assert_none_in(
                    &path,
                    &format!("{path} {}", String::from_utf8_lossy(&std::fs::read(&*path).unwrap())),
                );
            }
        }
    }
}

async fn refuse(request: Request) -> (StatusCode, String) {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, 1 << 20).await.unwrap();
    (
        StatusCode::FORBIDDEN,
        format!(
            "{:?} {} {} {:?}",
            head.headers.get("x-api-key"),
            String::from_utf8_lossy(&body),
            head.uri,
            head.headers
        ),
    )
}

/// The stories go on after a failure, so one run takes every path.
fn project_with(canaries: &mut Canaries) -> (Site, Project) {
    let token = serde_json::json!({"access_token": canaries.awkward()}).to_string();
    let routes = Router::new().route("/", get(Html(PAGE))).route("/login", any(async move || token));
    let site = Site::new(routes.fallback(refuse));
    let mut flow = String::new();
    for (number, slot) in SLOTS.iter().enumerate() {
        let (inputs, first_steps, reference) = SOURCES[canaries.random.usize(..SOURCES.len())];
        let rows = if inputs.contains("cell") { ", filePath=rows.csv" } else { "" };
        let steps = slot.replace('V', reference);
        flow += &format!("scenario (onFailure=continue{rows}): S{number}\n{inputs}{first_steps}{steps}\n");
    }
    flow += "scenario: Keys\ninputs: header: string, body: string\nCall the \"keys\" API\n";
    let mut project = Project::new(&format!("{FILES}//- flows/slots.flow\n{flow}"));
    project.write(
        "yam.config.yaml",
        "run: {stepTimeoutMs: 1000, expectTimeoutMs: 0, candidateTimeoutMs: 200, checkpoints: true}",
    );
    project.write("rows.csv", format!("cell\n{}\n", canaries.awkward()));
    for variable in ["CANARY_DATA", "YAM_INPUT_DECLARED", "YAM_INPUT_TYPED", "YAM_INPUT_BODY"] {
        project = project.with_env(variable, &canaries.awkward());
    }
    let base_url = site.url.replace("//", &format!("//ann:{}@", canaries.plain()));
    (site, project.with_env("YAM_INPUT_HEADER", &canaries.plain()).with_env("YAM_BASE_URL", &base_url))
}

#[test]
fn no_command_lets_a_canary_out() {
    let mut canaries = Canaries { random: fastrand::Rng::with_seed(seed()), cores: Vec::new() };
    let (_site, project) = project_with(&mut canaries);
    // Checkpoints end at a flow's first failure, so the stories that capture are also run alone.
    let capturing = SLOTS.iter().enumerate().filter(|(_, slot)| slot.contains(" as "));
    let alone: Vec<String> = capturing.map(|(number, _)| format!("S{number}")).collect();
    let mut commands = vec![vec!["record", "--all"], vec!["run", "--heal"]];
    commands.extend(alone.iter().map(|story| vec!["run", "--story", story]));
    for command in commands {
        let done = project.yam(&[&command[..], &["--json"]].concat());
        assert!([1, 4, 5].contains(&done.code), "{}", done.stderr);
        canaries.assert_none_in(command[0], &format!("{}{}", done.stdout, done.stderr));
        canaries.assert_none_in_files(&project);
        if command == ["run", "--heal"] {
            let statuses = project.statuses();
            let has_failed =
                |number| statuses.iter().any(|it| it.starts_with(&format!("S{number}#")) && it.contains("failed"));
            assert!((0..SLOTS.len()).all(has_failed), "{statuses:#?}");
        }
    }
}

#[test]
fn no_answer_to_an_agent_lets_a_canary_out() {
    let mut canaries = Canaries { random: fastrand::Rng::with_seed(seed()), cores: Vec::new() };
    let steps = format!("inputs: key: secret\noutputs: said: string\n{}", SLOTS[0].replace('V', "{key}"));
    let project =
        Project::on_page("", &steps).with_env("TYPED", &canaries.awkward()).with_env("GIVEN", &canaries.awkward());
    project.write("site/index.html", PAGE);
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {expectTimeoutMs: 0}");
    let project = project.with_env("IN_ADDRESS", &canaries.plain());
    let script = "const {TYPED, GIVEN, IN_ADDRESS} = process.env;
        const page = await connect({url: `/?access_token=${IN_ADDRESS}`});
        const told = [await page.act('type', 'Password', {value: TYPED}), await page.act('sleep', undefined, {seconds: 0.2})];
        const ref = await page.ref('status');
        for (const [tool, input] of [
          ['snapshot', {nodes: true}], ['describe', {ref}], ['describe', {ref: await page.ref('Export')}],
          ...['title', 'url'].map((kind) => ['read', {kind, intent: 'read'}]), ['read', {kind: 'text', ref, intent: `see ${TYPED}`}],
          ['check', {ref, predicate: {kind: 'text', value: `no ${TYPED}`}, intent: 'check'}],
          ['act', {action: 'click', ref: await page.ref('Warn'), intent: 'warn'}],
          ['check', {subject: 'dialog', predicate: {kind: 'text', value: 'no'}}],
          ['act', {action: 'click', ref: await page.ref('Revoke'), intent: 'revoke'}],
          ['act', {action: 'click', ref: await page.ref('Export'), intent: 'export'}],
          ['act', {action: 'evaluate', args: {expression: 'throw localStorage.said'}, intent: 'throw'}],
          ['act', {action: TYPED}], ['act', {action: 'click', ref: TYPED, intent: 'slip'}], ['events', {}],
        ]) told.push(await page.attempt(tool, input));
        for (const tool of ['yam_record', 'yam_run', 'yam_heal']) told.push(await ask(tool, {inputs: {key: GIVEN}}));
        return [...told, await ask('yam_results', {}), await ask('yam_propose', {}), await ask('surface_sessions', {})];";
    let told = project.as_mcp_client(&["mcp", "."], script).to_string();
    assert!(told.contains("[REDACTED]") && told.contains("«redacted»"), "{told}");
    canaries.assert_none_in("an answer of `yam mcp`", &told);
    let told = project.as_mcp_client(&["tool", "serve", "--expose", "A"], "return call('a', {key: process.env.GIVEN})");
    assert!(told.to_string().contains("«redacted»"), "{told}");
    canaries.assert_none_in("an answer of `yam tool serve`", &told.to_string());
    canaries.assert_none_in_files(&project);
}

/// `CANARY_SEED` tries other secrets, and other pairs of a source and a slot.
fn seed() -> u64 {
    std::env::var("CANARY_SEED").map_or(13, |seed| seed.parse().unwrap())
}

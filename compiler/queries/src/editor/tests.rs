//! Each case puts one flow beside a small project, with `$0` for the cursor.

use super::edited;
use crate::Strictness;
use crate::tests::TestProject;

const OWN: &str = "flows/own.flow";
const PROJECT: &str = r#"
//- yam.config.yaml
tool: {expose: [Sign in]}
//- data.yaml
clerk:
  name: mina
  pin: "4711"
secrets: [clerk.pin]
//- api/rooms.yaml
method: GET
url: "/rooms?by={data.clerk.name}&token={Sign in.token}"
//- steps/tidy.yaml
template: Tidy {what:target} twice
description: Clears a *field*.
sentences: ["Clear {what}", 'Call the "rooms" API']
//- bindings/login-link.yaml
schemaVersion: "1.0.0"
id: login-link
phrases: [the login link]
entries:
  - context: {pattern: /, hash: "", platform: web}
    candidates: [{by: role, role: link, name: Log in, score: 0.9}]
    fingerprint: {role: link, name: Log in}
    recordedAt: "2026-01-02T00:00:00.000Z"
    verified: true
    provenance: {model: local, promptVersion: a, at: "2026-01-02T00:00:00.000Z", tokensIn: 0, tokensOut: 0}
//- flows/auth.flow
# Opens a session.
story: Sign in
inputs: user: string, tries: number = 1
outputs: token: string
  Click the login link
  Type {user} into the user field
  Remember the page title as token
"#;

fn with_cursor(flow: &str) -> (TestProject, u32) {
    let mut project = TestProject::compiled(PROJECT);
    project.compiler.edit(OWN, flow.replace("$0", ""));
    (project, flow.find("$0").unwrap() as u32)
}

/// The cursor's line as each completion would leave it.
fn completed(flow: &str) -> Vec<String> {
    let (project, offset) = with_cursor(flow);
    let text = flow.replace("$0", "");
    let line = flow[..offset as usize].matches('\n').count();
    let applied = |it: super::Completion| edited(&text, &[(it.span, it.snippet.unwrap_or(it.text))]);
    let all = project.compiler.completions(OWN, offset).into_iter().map(applied);
    all.map(|text| text.split('\n').nth(line).unwrap().trim_start().to_owned()).collect()
}

#[track_caller]
fn check_completion(line: &str, expected: &[&str]) {
    let story =
        format!("story: Own\ninputs: guest: string\n  Remember the URL as here\n  {line}\n  Remember the URL as later");
    assert_eq!(completed(&story), expected);
}

#[test]
fn completion_knows_where_it_is_in_a_sentence() {
    check_completion(
        "Typ$0",
        &[r#"Type "$1""#, r#"Type "$1" into ${2:the element}"#, r#"Type "$1" into ${2:the element} and press "$3""#],
    );
    check_completion("Fil$0", &[r#"Fill ${1:the element} with "$2""#]);
    check_completion("Tid$0", &["Tidy ${1:the element} twice"]);
    check_completion(
        r#"Type "a" $0"#,
        &[r#"Type "a" into ${1:the element} and press "$2""#, r#"Type "a" into ${1:the element}"#],
    );
    check_completion("Click the lo$0", &["Click the login link"]);
    check_completion("Click the lo$0ud link", &["Click the login link"]);
    check_completion("the lo$0", &["The login link"]);
    check_completion("The tip should be ch$0", &["The tip should be checked"]);
    check_completion(
        "Unless the tip is hidden, rel$0",
        &[
            "Unless the tip is hidden, release ${1:the element}",
            "Unless the tip is hidden, reload the page",
            "Unless the tip is hidden, release the mouse",
            r#"Unless the tip is hidden, release the "$1" key"#,
        ],
    );
    check_completion("Only if the tip is vi$0", &["Only if the tip is visible"]);
    check_completion("Go back  # th$0", &[]);
}

#[test]
fn completion_offers_the_names_that_fit() {
    check_completion(r#"Run the "Si$0" story"#, &[r#"Run the "Sign in" story"#]);
    check_completion(r#"Run the "Si$0"#, &[r#"Run the "Sign in""#]);
    check_completion(r#"Call the "$0" API"#, &[r#"Call the "rooms" API"#]);
    check_completion(
        r#"Run the "Sign in" story with user="a", $0"#,
        &[r#"Run the "Sign in" story with user="a", tries="$1""#],
    );
    check_completion(r#"Run the "Sign in" story and remember $0"#, &[r#"Run the "Sign in" story and remember token"#]);
    check_completion(
        "Type {$0}",
        &["Type {here}", "Type {input.guest}", "Type {data.clerk}", "Type {data.clerk.name}", "Type {data.clerk.pin}"],
    );
    check_completion(r#"Go to "/a/{data.clerk.n$0""#, &[r#"Go to "/a/{data.clerk.name}""#]);
    check_completion("Type {Sign in.$0", &["Type {Sign in.token}"]);
    assert_eq!(completed("story (ide$0): A"), ["story (idempotent): A"]);
    assert_eq!(completed("story (onFailure=compensate:S$0): A"), ["story (onFailure=compensate:Sign in): A"]);
    assert_eq!(completed("story: A\ninputs: a: se$0"), ["inputs: a: secret"]);
    assert_eq!(completed("test: A\n  Sig$0"), ["Sign in"]);
}

fn hover(line: &str) -> String {
    let (project, offset) = with_cursor(&format!("story: Own\n  {line}"));
    project.compiler.hover(OWN, offset).unwrap().1
}

#[test]
fn hover_explains_and_keeps_secrets() {
    assert!(hover("The tip should co$0ntain \"a\"").contains("Its rendered text includes this."));
    assert!(hover("Click the lo$0gin link").contains("- `/`: `link Log in`, verified, recorded on 2026-01-02"));
    assert!(hover("Click the `b` lo$0go").starts_with("`` the `b` logo ``\n\nNot recorded."));
    assert!(hover("Run the \"Si$0gn in\" story").contains("`inputs: user: string, tries: number = 1`"));
    assert!(hover("Ti$0dy the box twice").contains(r"Clears a \*field\*."));
    assert_eq!(hover("Type {data.clerk.p$0in} into the box"), "`data.clerk.pin`\n\nA secret.");
}

/// Each changed line, after its file's path.
fn renamed(flow: &str, name: &str) -> Result<Vec<String>, String> {
    let (mut project, offset) = with_cursor(flow);
    let changes = project.compiler.rename(OWN, offset, name)?;
    let changed = |change: super::FileChange| {
        let old = project.compiler.source(&change.path).unwrap_or_default();
        let new = edited(old, &change.edits);
        let is_news =
            |line: &&str| !old.contains(line) && (!change.path.starts_with("bindings") || line.contains("link\""));
        let lines = new.lines().filter(is_news).map(|line| line.trim().to_owned());
        let moved = change.moves_to.map(|path| format!("→ {path}"));
        lines.chain(moved).map(|line| format!("{}: {line}", change.path)).collect::<Vec<_>>()
    };
    Ok(changes.into_iter().flat_map(changed).collect())
}

#[test]
fn rename_follows_a_name_into_every_kind_of_file() {
    let caller = "story: Own\n  Run the \"Sign in\" story with user={data.clerk.pin}\n  Call the \"rooms\" API";
    let at = |word: &str, name| renamed(&caller.replacen(word, &format!("$0{word}"), 1), name).unwrap();
    assert_eq!(
        at("Sign in", "Enter, please"),
        [
            r#"api/rooms.yaml: url: "/rooms?by={data.clerk.name}&token={Enter, please.token}""#,
            "flows/auth.flow: story: Enter, please",
            r#"flows/own.flow: Run the "Enter, please" story with user={data.clerk.pin}"#,
            r#"yam.config.yaml: tool: {expose: ["Enter, please"]}"#,
        ]
    );
    assert_eq!(
        at("user", "who"),
        [
            "flows/auth.flow: inputs: who: string, tries: number = 1",
            "flows/auth.flow: Type {who} into the user field",
            r#"flows/own.flow: Run the "Sign in" story with who={data.clerk.pin}"#,
        ]
    );
    assert_eq!(
        at("clerk", "staff"),
        [
            r#"api/rooms.yaml: url: "/rooms?by={data.staff.name}&token={Sign in.token}""#,
            "data.yaml: staff:",
            "data.yaml: secrets: [staff.pin]",
            r#"flows/own.flow: Run the "Sign in" story with user={data.staff.pin}"#,
        ]
    );
    assert_eq!(
        at("rooms", "suites"),
        [
            "api/rooms.yaml: → api/suites.yaml",
            r#"flows/own.flow: Call the "suites" API"#,
            r#"steps/tidy.yaml: sentences: ["Clear {what}", 'Call the "suites" API']"#,
        ]
    );
}

#[test]
fn a_binding_follows_its_phrase() {
    let lines = renamed("story: Own\n  The lo$0gin link should be visible", "the entry link").unwrap();
    for expected in [
        "flows/auth.flow: Click the entry link",
        "flows/own.flow: The entry link should be visible",
        "bindings/login-link.yaml: id: \"entry-link\"",
        "bindings/login-link.yaml: - \"the entry link\"",
        "bindings/login-link.yaml: → bindings/entry-link.yaml",
    ] {
        assert!(lines.iter().any(|line| line == expected), "{expected} in {lines:#?}");
    }
}

#[test]
fn a_rename_that_would_change_what_runs_is_refused() {
    let own = "story: Own\ninputs: a: string\n  Click the red button\n  Remember the URL as b\n  Type \"{a}{b}\" into the box";
    let refusal = |word: &str, name| renamed(&own.replacen(word, &format!("$0{word}"), 1), name).unwrap_err();
    assert_eq!(refusal("Own", "Sign in"), "`Sign in` is taken");
    assert_eq!(refusal("red", "the Login link"), "`the Login link` is taken");
    assert!(refusal("red", "the box").ends_with("something else is called that"));
    assert!(refusal("red", "the back button").ends_with("a line would come to mean something else"));
    assert!(refusal("red", "the pen and then go back").contains("this line holds two steps"));
    assert!(refusal("b}", "a").ends_with("something else is called that"));
    assert!(
        renamed("story (filePath=a.csv): Own\ninputs: a$0: string", "b").unwrap_err().contains("a column of a.csv")
    );
}

#[test]
fn a_rename_leaves_path_parameters_alone_and_waits_for_excluded_flows() {
    let (mut project, offset) = with_cursor("story: Own\ninputs: fi$0le: string\n  Call the \"get\" API");
    let request = "{method: GET, url: '/{file}', pathParams: {file: '{file}.json'}}";
    project.compiler.edit("api/get.yaml", request.to_owned());
    let changes = project.compiler.rename(OWN, offset, "doc").unwrap();
    assert_eq!(edited(request, &changes[0].edits), request.replace("{file}.", "{doc}."));
    std::fs::write(project.compiler.absolute("flows/wip.flow"), "story: B\n  Run the \"Own\" story with file=1")
        .unwrap();
    project.compiler.edit("yam.config.yaml", "flows: {exclude: [wip.flow]}".to_owned());
    assert!(project.compiler.rename(OWN, offset, "doc").unwrap_err().contains("flows/wip.flow uses `file` too"));
}

#[test]
fn only_fixes_that_need_no_choice_are_applied_unasked() {
    let guesses = "  Type guest into the box\r\n  Run the “Plan “B”” story\r\n  Clik the pen and then go back\r\n  Run the \"Room 3\" story\r\n  Run the \"Sign in\" story\r\n  Click the back button\r\nstory: Room 2\r\n";
    let (mut project, _) =
        with_cursor(&format!("$0stroy: Own\r\n  Clik the pen\r\n  Go to {{data.clerk.nme}}\r\n{guesses}"));
    let fixed = project.compiler.fixed(None).remove(OWN).unwrap();
    assert!(
        fixed.text.starts_with("story: Own\r\n  Click the pen")
            && fixed.text.ends_with(&format!("{{data.clerk.name}}\r\n{guesses}")),
        "{}",
        fixed.text
    );
}

const SAMPLE: &str = "# Ünï 😀\r\nscenario (tags=a, onFailure=compensate:Sign in, dataProvider=clerk): Own 😀\ninputs: é: string, a: string = \"x\"\n  \
    Only if the “tip 😀” is visible, run the \"Sign in\" story with user={a} and remember token as t // why\n  \
    Type \"{Sign in.token} \\{x}\" into the row containing \"{data.clerk.name}\".\n  Switch to the \"{t}\" frame\n  \
    Tidy the box twice\ntest: All\n  Own 😀";

#[test]
fn any_prefix_and_any_cursor_get_an_answer() {
    let mut project = TestProject::compiled(PROJECT);
    let mut offered = 0;
    let ask = |compiler: &mut crate::Compiler, text: &str, offset: usize| {
        compiler.edit(OWN, text.to_owned());
        let completions = compiler.completions(OWN, offset as u32);
        let offset = offset as u32;
        let spans = completions.iter().map(|it| it.span).chain(compiler.hover(OWN, offset).map(|(span, _)| span));
        let spans = spans.chain(compiler.colours(OWN).into_iter().map(|(span, _)| span)).chain(compiler.unbound(OWN));
        for span in spans.chain(compiler.references_in_file(OWN, offset).into_iter().map(|place| place.span)) {
            assert!(text.get(span.range()).is_some_and(|part| !part.contains('\n')), "{span:?} in {text:?}");
        }
        let _ = (compiler.definitions(OWN, offset), compiler.items(OWN), compiler.folds(OWN));
        let _ = offset.is_multiple_of(5).then(|| (compiler.rename(OWN, offset, "other"), compiler.fixed(Some(OWN))));
        completions.len()
    };
    for (at, _) in SAMPLE.char_indices() {
        offered += ask(&mut project.compiler, &SAMPLE[..at], at) + ask(&mut project.compiler, SAMPLE, at);
    }
    assert!(offered > SAMPLE.len());
}

#[test]
fn after_any_edits_the_answers_are_those_of_a_fresh_compile() {
    let pieces = [
        "\n",
        "\"",
        "{",
        "}",
        " ",
        "#",
        ":",
        "story: Sign in\n",
        "story: Own 😀\n",
        "  Run the \"Own 😀\" story\n",
        "token",
        "  Remember the URL as token\n",
        "compose: Both\n  Sign in\n  Both\n",
        "inputs: user: secret\n",
        "name: rooms\n",
        "flows: {exclude: [own.flow]}\n",
        "é",
    ];
    let mut project = TestProject::compiled(PROJECT);
    let root = project.compiler.root().to_owned();
    std::fs::write(root.join(OWN), SAMPLE).unwrap();
    project.compiler.notice(&[root.join(OWN)]);
    let originals: Vec<_> = project
        .compiler
        .files
        .keys()
        .map(|path| (path.clone(), project.compiler.source(path).unwrap().to_owned()))
        .collect();
    let mut random = fastrand::Rng::with_seed(11);
    let mut open = std::collections::BTreeMap::new();
    for round in 0..600 {
        let any_file = random.choice(&originals).unwrap();
        let (path, original) = if random.bool() { any_file } else { &originals[3 + round % 2] };
        let mut text = match project.compiler.source(path) {
            Some(current) if random.u8(..4) > 0 => current.to_owned(),
            _ => original.clone(),
        };
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let start = if random.bool() { text[..start].rfind('\n').map_or(0, |at| at + 1) } else { start };
        text.replace_range(
            start..text.floor_char_boundary(start + random.usize(..6) / 3 * 5),
            random.choice(pieces).unwrap(),
        );
        match random.u8(..10) {
            0 => drop(std::fs::remove_file(root.join(path))),
            1 | 2 => std::fs::write(root.join(path), &text).unwrap(),
            3 => drop(open.remove(path).map(|_| project.compiler.release(path))),
            _ => {
                open.insert(path.clone(), text.clone());
                project.compiler.edit(path, text);
            }
        }
        project.compiler.notice(&[root.join(path)]);
        let live = &project.compiler;
        let fresh = project.compiler.with_files(open.clone());
        let expected = fresh.diagnostics(Strictness::Lint);
        for (path, _) in &originals {
            let own: Vec<_> = expected.iter().filter(|it| it.file == *path).cloned().collect();
            assert_eq!(live.diagnostics_of(path), own, "round {round}, {path}");
        }
        assert_eq!(live.plan(), fresh.plan(), "round {round}");
    }
}

//! `yam lsp`, through the protocol and through real editors.

use serde_json::{Value, json};

use crate::support::{Done, Editor, Project, eventually, repository, tool};

const TWO_FLOWS: &str = r#"
//- flows/auth.flow
story: Sign in
  Go to "/"
//- flows/book.flow
scenario: Book
  Run the "Sign in" story
"#;

fn at(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({"start": at(line, start), "end": at(line, end)})
}

#[test]
fn neovim_edits_the_example_project_which_then_still_replays() {
    let project = Project::empty();
    project.yam(&["init", "--example"]).exits(0);
    let project = project.recorded();
    let manual = std::fs::read_to_string(repository("docs/editors.md")).unwrap();
    let set_up = project.home().join("init.lua");
    std::fs::write(&set_up, manual.split("```lua").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    let mut neovim = project.program(tool("target/tools/nvim/bin/nvim"));
    neovim.env("HOME", project.home()).args(["--headless", "-n", "-u"]).arg(set_up);
    let seen = Done::of(neovim.arg("-l").arg(repository("tests/support/neovim.lua")).spawn().unwrap()).exits(0).json();
    let expected = json!({
        "diagnostic": ["E_VAR_UNDEFINED", "gest"],
        "completed": "  Click the Confirm booking button",
        "definition": "story: Book a room",
    });
    assert_eq!(seen, expected);
    assert!(project.read("flows/desk.flow").contains(r#"suite="Garden""#));
    assert!(
        project.path("bindings/meal-box.yaml").exists() && !project.path("bindings/breakfast-checkbox.yaml").exists()
    );
    project.succeeds(&["run"]);
}

#[test]
fn diagnostics_are_those_of_lint_and_follow_edits_across_files() {
    let project = Project::new(&format!(
        "{TWO_FLOWS}//- data.yaml\nsecrets: [pin]\n//- flows/é x.flow\nstory: 😀\r\n  Go to {{nowhere}}"
    ));
    let mut editor = Editor::start(&project);
    editor.shows("data.yaml", &["E_DATA"]);
    editor.shows("flows/%C3%A9 x.flow", &["E_VAR_UNDEFINED"]);
    for linted in project.yam(&["lint", "--json"]).json()["diagnostics"].as_array().unwrap() {
        let shown = &editor.published(&linted["file"].as_str().unwrap().replace('é', "%C3%A9"))["diagnostics"][0];
        assert!(shown["message"].as_str().unwrap().starts_with(linted["message"].as_str().unwrap()));
        let place = |key: &str| linted[key].as_u64().unwrap() as usize - 1;
        assert_eq!(shown["range"], range(place("line"), place("column"), place("endColumn")));
    }

    editor.open("flows/auth.flow", &project.read("flows/auth.flow"));
    editor.change("flows/auth.flow", 1, json!({"range": range(0, 12, 14), "text": "😀 up"}));
    editor.shows("flows/book.flow", &["E_UNKNOWN_STORY"]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("flows/auth.flow")}}));
    editor.shows("flows/book.flow", &[]);
}

#[test]
fn a_burst_of_edits_ends_on_the_last_version() {
    let project = Project::new(TWO_FLOWS);
    let mut editor = Editor::start(&project);
    editor.open("flows/new.flow", "story: New\n");
    let typed = format!("Type \"{}\" into the {{gone}} box", "😀é".repeat(300));
    let (mut column, mut version) = (0, 0);
    for character in typed.chars() {
        version += 1;
        editor.change("flows/new.flow", version, json!({"range": range(1, column, column), "text": character}));
        column += character.len_utf16();
    }
    editor.until(|editor| editor.published("flows/new.flow")["version"] == version);
    assert_eq!(editor.published("flows/new.flow")["diagnostics"][0]["range"], range(1, column - 9, column - 5));
    for position in [at(1, 7), at(1, 99_999), at(99_999, 0)] {
        assert!(editor.ask("completion", "flows/new.flow", json!({"position": position}))["items"].is_array());
    }
}

#[test]
fn the_disk_is_watched_in_every_project_of_a_workspace() {
    let project = Project::empty();
    for name in ["shop", "teams/desk"] {
        project.write(&format!("{name}/yam.config.yaml"), "");
        project.write(&format!("{name}/flows/a.flow"), "scenario: Same name\n  Call the \"rooms\" API");
    }
    let mut editor = Editor::start(&project);
    editor.shows("shop/flows/a.flow", &["E_UNKNOWN_API"]);
    editor.shows("teams/desk/flows/a.flow", &["E_UNKNOWN_API"]);
    assert_eq!(editor.request("workspace/symbol", json!({"query": "same"})).as_array().unwrap().len(), 2);
    for _ in 0..2 {
        project.write("shop/api/deep/rooms.yaml", "method: GET\nurl: /rooms");
        editor.shows("shop/flows/a.flow", &[]);
        project.write("shop/api/deep/rooms.yaml", "method: GOT\nurl: /rooms");
        editor.shows("shop/api/deep/rooms.yaml", &["E_SYNTAX"]);
        std::fs::remove_dir_all(project.path("shop/api")).unwrap();
        editor.shows("shop/api/deep/rooms.yaml", &[]);
        editor.shows("shop/flows/a.flow", &["E_UNKNOWN_API"]);
    }
    std::fs::remove_dir_all(project.path("teams")).unwrap();
    editor.shows("teams/desk/flows/a.flow", &[]);
}

#[test]
fn a_flow_outside_any_project_is_checked_alone_until_it_has_one() {
    let project = Project::empty();
    let mut editor = Editor::start(&project);
    let text = "story: A\n  Run the \"B\" story\n  Type {data.x} into the box\n  Clik the pen";
    for path in ["flows/a.flow", "untitled:Untitled-1"] {
        editor.open(path, text);
        editor.shows(path, &["E_NO_MATCH"]);
    }
    project.write("yam.config.yaml", "");
    editor.change("flows/a.flow", 1, json!({"text": text}));
    editor.shows("flows/a.flow", &["E_UNKNOWN_STORY", "E_VAR_UNDEFINED", "E_NO_MATCH"]);
}

#[test]
fn a_flow_has_fixes_colours_symbols_folds_hints_and_a_layout() {
    let project = Project::new(TWO_FLOWS);
    let (mut editor, path) = (Editor::start(&project), "flows/a.flow");
    editor.open(path, "story: 😀\ninputs: n: number\nType {n} into the box\n  Clik the pen");
    let actions = editor.ask("codeAction", path, json!({"range": range(3, 0, 0), "context": {"diagnostics": []}}));
    let edit =
        |index: usize| (&actions[index]["kind"], &actions[index]["edit"]["documentChanges"][0]["edits"][0]["newText"]);
    assert_eq!(edit(0), (&json!("quickfix"), &json!("Click the pen")));
    assert!(edit(1).0 == "source.fixAll" && edit(1).1.as_str().unwrap().ends_with("box\n  Click the pen"));

    let tokens = editor.ask("semanticTokens/full", path, json!({}));
    let header_and_signature = json!([0, 0, 5, 1, 0, 0, 7, 2, 2, 0, 1, 0, 6, 1, 0, 0, 8, 1, 5, 0]);
    assert_eq!(tokens["data"].as_array().unwrap()[..20], header_and_signature.as_array().unwrap()[..]);
    assert_eq!(editor.ask("documentSymbol", path, json!({}))[0]["children"][0]["name"], "n");
    assert_eq!(editor.ask("foldingRange", path, json!({})), json!([{"startLine": 0, "endLine": 3}]));
    let hints = editor.ask("inlayHint", path, json!({"range": {"start": at(0, 0), "end": at(9, 0)}}));
    assert_eq!((&hints[0]["position"], &hints[0]["label"]), (&at(2, 21), &json!("not recorded")));
    let layout = editor.ask("formatting", path, json!({"options": {"tabSize": 8, "insertSpaces": false}}));
    assert!(layout[0]["newText"].as_str().unwrap().contains("\n  Type {n}"));
    let uses = editor.ask("references", path, json!({"position": at(1, 8), "context": {"includeDeclaration": false}}));
    assert_eq!(uses, json!([{"uri": editor.uri(path), "range": range(2, 6, 7)}]));
    assert_eq!(
        editor.ask("rename", path, json!({"position": at(0, 7), "newName": "Book"}))["message"],
        "`Book` is taken"
    );
}

#[test]
fn a_lens_runs_a_story_and_its_failure_then_stands_on_its_line() {
    let project = Project::on_page("<h1>Rooms</h1>", "  Go to \"/\"\n  The page title should be \"Other\"");
    project.write("steps/mark.yaml", "template: Leave a mark\ncommand: [touch, mark]");
    project.write("flows/b.flow", "scenario: B\n  Leave a mark");
    let (mut editor, path) = (Editor::start(&project), "flows/a.flow");
    editor.open(path, &project.read(path));
    let run = editor.ask("codeLens", path, json!({}))[0]["command"].clone();
    assert_eq!(editor.request("workspace/executeCommand", run.clone()), Value::Null);
    assert!(
        editor.request("workspace/executeCommand", run.clone())["message"].as_str().unwrap().contains("still running")
    );
    editor.until(|editor| !editor.shown.is_empty());
    assert!(editor.shown[0].contains("1 failed"), "{:?}", editor.shown);

    editor.change(path, 1, json!({"range": range(1, 0, 0), "text": "  Go back\n"}));
    let mut failure = Value::Null;
    eventually("the failure has a lens", || {
        failure = editor.ask("codeLens", path, json!({}))[2].clone();
        !failure.is_null()
    });
    assert!(failure["range"]["start"]["line"] == 3 && failure["command"]["title"].as_str().unwrap().contains("Other"));
    assert_eq!(editor.request("workspace/executeCommand", run)["message"], "save flows/a.flow first");
    assert!(!project.path("mark").exists());
}

#[test]
fn exit_ends_the_server_although_its_input_is_open() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::start(&Project::new(TWO_FLOWS));
        assert!(!shuts_down || editor.request("shutdown", Value::Null).is_null());
        editor.notify("exit", Value::Null);
        eventually("the server exits", || editor.server.try_wait().unwrap().is_some());
        assert_eq!(editor.server.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn the_vs_code_extension_packages_and_its_grammar_colours_a_flow() {
    let project = Project::empty();
    let packaged = Done::of(project.program(repository("scripts/extension")).arg("yam.vsix").spawn().unwrap()).exits(0);
    packaged.says("extension.js").says("flow.tmLanguage.json");
    assert!(project.path("yam.vsix").metadata().unwrap().len() > 50_000);
    let lines = ["story (idempotent): Sign in", "  Unless {n} is 3, type \"a{b}\" into the Order # field  # why"];
    let coloured = project.program("node").arg(repository("tests/support/textmate.mjs")).args(lines).spawn().unwrap();
    let expected = "story keyword,(idempotent) entity,Sign in entity,Unless keyword,{n} variable,3 constant,\
        \" string,a string,{b} variable,\" string,# why comment";
    assert_eq!(Done::of(coloured).exits(0).stdout.lines().map(str::trim).collect::<Vec<_>>().join(","), expected);
}

#[test]
fn a_diff_view_does_not_replace_the_file() {
    let working = "scenario: A\nGo to \"/new\"\n";
    let project = Project::new(&format!("//- flows/a.flow\n{working}"));
    let mut editor = Editor::start(&project);
    editor.open("flows/a.flow", working);
    let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
    for scheme in ["git:", "gitlens://localhost", "vscode-local-history:"] {
        let old = format!("{scheme}{}", project.path("flows/a.flow").display());
        editor.open(&old, &working.replace("new", "old"));
        assert!(editor.ask("formatting", &old, options.clone()).to_string().contains("/old"));
        assert!(editor.ask("formatting", "flows/a.flow", options.clone()).to_string().contains("/new"), "{scheme}");
    }
}

//! A long number arrives with all its digits, wherever it comes from.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use axum::Router;
use axum::routing::get;

use crate::support::{Project, Site};

/// Too long for a double, for 64 bits, and for a double's decimals.
const NUMBERS: [&str; 3] = ["12345678901234567890", "1234567890123456789012345", "1234567.1234567890123"];

fn project(number: &'static str, flow: &str) -> (Site, Project) {
    let answer = ([("content-type", "application/json")], format!("{{\"id\": {number}}}"));
    let site = Site::new(Router::new().route("/id", get(async || answer)).fallback(async || ""));
    let project = Project::new(&format!("//- flows/a.flow\n{flow}"));
    project.write("yam.config.yaml", format!("adapter: http\napp: {{baseUrl: '{}'}}", site.url));
    project.write("api/send.yaml", "method: POST\nurl: /send/{account}");
    project.write("api/id.yaml", "method: GET\nurl: /id");
    (site, project)
}

#[test]
fn a_long_number_arrives_whole_from_every_way_of_saving_rows() {
    for number in NUMBERS {
        for (file, content) in [
            ("a.csv", format!("account\n{number}\n")),
            ("semicolons.csv", format!("account;note\n{};x\n", number.replace('.', ","))),
            ("a.json", format!("[{{\"account\": {number}}}]")),
            ("quoted.json", format!("[{{\"account\": \"{number}\"}}]")),
            ("a.yaml", format!("- account: {number}")),
        ] {
            let flow = format!("scenario (filePath={file}): A\ninputs: account: number\nCall the \"send\" API");
            let (site, project) = project(number, &flow);
            project.write(file, content);
            project.succeeds(&["run"]);
            assert_eq!(site.requests("POST"), [format!("POST /send/{number}")], "{file}");
        }
    }
}

#[test]
fn a_long_number_arrives_whole_from_inputs_data_answers_and_commands() {
    for number in NUMBERS {
        let send = |name| format!("Run the \"Send\" story with account={{{name}}}\n");
        let (site, project) = project(
            number,
            &format!(
                "story: Send\ninputs: account: number\nCall the \"send\" API
                story: A\ninputs: given: number, preset: number = {number}, whole: json\noutputs: answered: number
                Call the \"id\" API and remember \"$.id\" as answered\nPrint it\n{}",
                ["given", "preset", "whole", "data.account", "answered", "printed"].map(send).concat()
            ),
        );
        project.write("data.yaml", format!("account: {number}"));
        project.write("steps/print.yaml", format!("template: Print it\ncommand: [echo, '{{\"printed\": {number}}}']"));
        let inputs = ["given", "whole"].map(|name| format!("--input={name}={number}"));
        project.yam(&["workflow", "run", "A", &inputs[0], &inputs[1]]).exits(0).says(number);
        assert_eq!(site.requests("POST"), vec![format!("POST /send/{number}"); 6]);
    }
}

#[test]
fn long_numbers_are_compared_and_given_to_scripts_by_every_digit() {
    let steps = "inputs: id: number = 9007199254740993\n{id} should be greater than 9007199254740992
        Run the script \"String({id})\" and remember the result as seen\n{seen} should be \"9007199254740993\"";
    Project::on_page("", steps).succeeds(&["run"]);
}

#[test]
fn a_tool_refuses_a_number_that_json_has_rounded() {
    let (site, project) = project(NUMBERS[1], "story: Send\ninputs: account: number\nCall the \"send\" API");
    let mut server = project.command(&["tool", "serve", "--expose", "Send"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: &str| {
        let request = format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "{method}", "params": {params}}}"#);
        writeln!(server.stdin.as_mut().unwrap(), "{request}").unwrap();
        answers.next().unwrap().unwrap()
    };
    ask(
        "initialize",
        r#"{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}"#,
    );
    let mut call =
        |account: &str| ask("tools/call", &format!(r#"{{"name": "send", "arguments": {{"account": {account}}}}}"#));
    assert!(call(NUMBERS[1]).contains("losing digits"));
    call(&format!("\"{}\"", NUMBERS[1]));
    call(NUMBERS[0]);
    drop(server.stdin.take());
    server.wait().unwrap();
    assert_eq!(site.requests("POST"), [NUMBERS[1], NUMBERS[0]].map(|number| format!("POST /send/{number}")));
}

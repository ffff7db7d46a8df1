//! Steps that a project declares for itself.

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Done, Project, eventually, kill, processes_with};

#[test]
fn one_made_of_sentences_records_and_replays() {
    let project = Project::on_page(
        "<button onclick='window.from=`savings`'>Savings</button>
         <label>Current <input oninput='o.value=`${value} from ${from}`'></label><output id=o>None</output>",
        "Transfer 25 from the Savings button to the Current field\n{receipt} should be \"25 from savings\"
         Only if the Savings button is hidden, transfer 1 from the Savings button to the Current field",
    );
    project.write(
        "steps/transfer.yaml",
        "template: Transfer {amount:number} from {from:target} to {to:target}\nsentences:\n- Click {from}\n- Type {amount} into {to}
- The status should contain \"{amount} from\"\n- Remember the text of the status as receipt",
    );
    let project = project.recorded();
    project.succeeds(&["run"]);
    assert_eq!(project.statuses(), ["A#1: passed", "A#2: passed", "A#3: skipped"]);
    let step = &project.json(".yam/plan.json")["stories"][0]["steps"][0];
    assert_eq!(
        json!([step["action"], step["custom"]["id"], step["origin"]["tier"]]),
        json!(["custom", "steps/transfer.yaml#default", 0])
    );
    assert_eq!(step["custom"]["targets"]["from"]["status"], "bound");
}

fn with_command(command: &str) -> Project {
    Project::new(&format!(
        "//- yam.config.yaml\nadapter: http\n//- flows/a.flow\nstory: A\ninputs: who: string = \"$(x); 'y\"\noutputs: who2: string, n: number
        Echo {{who}} 3 times\n//- steps/echo.yaml\ntemplate: Echo {{who2:string}} {{n:number}} times\ntimeoutMs: 2000\ncommand: {command}"
    ))
}

#[test]
fn a_command_takes_json_and_gives_captures() {
    assert_eq!(
        with_command("[cat]").yam(&["workflow", "run", "A"]).exits(0).json(),
        json!({"who2": "$(x); 'y", "n": 3})
    );
}

#[test]
fn a_command_is_bounded_and_leaves_nothing_behind() {
    for (command, message) in [
        ("[sh, -c, 'sleep 600 & wait']", "did not end within 2s"),
        ("[yes]", "more than 1 MB"),
        ("[sh, -c, 'echo no funds >&2; exit 3']", "no funds"),
        ("[echo, done]", "one JSON object"),
        ("[no-such-program]", "could not start"),
    ] {
        let project = with_command(command);
        project.yam(&["workflow", "run", "A"]).exits(1).says(message);
        eventually("the command is gone", || processes_with(project.home()).is_empty());
    }
}

#[test]
fn a_command_does_not_outlive_a_killed_run() {
    for signal in [Signal::HUP, Signal::KILL] {
        let project = with_command("[sh, -c, 'sleep 600 & touch started; wait']");
        project.write("steps/echo.yaml", project.read("steps/echo.yaml").replace("2000", "600000"));
        let run = project.command(&["workflow", "run", "A"]).spawn().unwrap();
        eventually("the command has started", || project.path("started").exists());
        kill(run.id(), signal);
        Done::of(run);
        eventually("the command is gone", || processes_with(project.home()).is_empty());
    }
}

#[test]
fn an_agents_call_gives_a_command_only_the_variables_passed_to_it() {
    let project = with_command(r#"[sh, -c, 'printf "{\"n\": 1, \"who2\": \"%s/%s\"}" "$A_TOKEN" "$A_REGION"']"#);
    let project = project.with_env("A_TOKEN", "t").with_env("A_REGION", "r");
    let answer =
        project.as_mcp_client(&["tool", "serve", "--expose", "A", "--pass-env", "A_REGION"], "return call('a', {})");
    assert_eq!(answer["structuredContent"]["outputs"]["who2"], "/r");
}

#[test]
fn flawed_and_ambiguous_declarations_are_reported() {
    let project = Project::new(
        "//- flows/a.flow\nscenario: A\nClick the Save button\n//- steps/a.yaml\ntemplate: Click {it:target}\ncommand: [x]
//- steps/b.yaml\ntemplate: Pay {sum:money}\ncommand: [x]\n//- steps/c.yaml\ntemplate: Leave\nsentences:\n- Go back\n- Vanish at once\n//- steps/d.ts\n",
    );
    let linted = project.yam(&["lint", "--json"]).exits(2).json();
    let found: Vec<_> =
        linted["diagnostics"].as_array().unwrap().iter().map(|d| json!([d["code"], d["file"], d["line"]])).collect();
    let expected = json!([
        ["E_STEP_LOAD", "steps/b.yaml", 1],
        ["E_STEP_LOAD", "steps/c.yaml", 4],
        ["W_STEP_NOT_LOADED", "steps/d.ts", 0],
        ["E_STEP_AMBIGUOUS", "flows/a.flow", 2],
    ]);
    assert_eq!(json!(found), expected);
}

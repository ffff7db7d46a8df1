//! A program on a pseudo-terminal.

use crate::support::{Project, eventually, processes_with};

/// Draws over its own output, which only a real screen shows rightly.
const PROGRAM: &str = r#"//- ask.sh
printf 'Loading\r\033[KName? '; read name; echo "Hello, $name${A_TOKEN}"; read _; exit 3
//- yam.config.yaml
adapter: process
app: {launch: {path: sh, args: [ask.sh]}}
run: {expectTimeoutMs: 1000}
"#;

#[test]
fn a_flow_records_and_replays() {
    let flow = "scenario: A\nThe terminal should say \"Name?\"\nType \"Zoë\" into the terminal\nPress \"Enter\"
        The terminal should contain \"Hello, Zoë\"\nPress \"Control+D\"\nThe exit code should be 3";
    let project = Project::new(&format!("{PROGRAM}//- flows/a.flow\n{flow}")).recorded();
    project.yam(&["run"]).exits(0);
    project.write("flows/a.flow", "scenario: A\nThe terminal should contain \"Loading\"");
    project.yam(&["run"]).exits(1).says("says \"Name? \"");
    eventually("the program is gone", || processes_with(project.home()).is_empty());
}

#[test]
fn an_agent_drives_an_allowed_program_and_its_draft_replays() {
    let project = Project::new(PROGRAM).with_env("A_TOKEN", " leaked");
    let script = "const shell = await connect({app: 'sh', launch: {args: ['ask.sh']}});
        await shell.act('type', undefined, {value: 'Mira'});
        await shell.act('press', undefined, {key: 'Enter'});
        await shell.check({kind: 'text', value: 'Hello, Mira'}, 'Hello');
        assert.equal((await shell.must('read', {kind: 'result'})).value.running, true);
        assert.equal((await shell.attempt('read', {kind: 'attribute', name: 'file:../t'})).error.code, 'INVALID_ARGUMENT');
        await shell.act('quit');
        assert.match((await shell.must('snapshot')).text, /^- terminal .*: exited/);
        assert.equal((await ask('surface_connect', {app: 'cat'})).error.code, 'PERMISSION_REQUIRED');
        const {proposal} = await ask('yam_propose', {});
        const verified = await ask('yam_verify', {proposal});
        assert.equal(verified.totals?.passed, 4, JSON.stringify(verified));";
    project.as_mcp_client(&["mcp", ".", "--allow-program", "sh"], script);
}

//! What an agent writes itself, what it is asked while recording, and what the person is asked.

use crate::support::{Project, eventually, processes_with};

#[test]
fn a_host_that_can_ask_the_person_does_so_whatever_the_agent_says() {
    for protocol in ["2025-11-25", "2026-07-28"] {
        let project = Project::new("").with_env("MCP_PROTOCOL", protocol);
        let script = "const {proposal, sha256} = await ask('yam_propose', {flow: 'scenario: Wipe\\n  Click the Wipe button'});
            const questions = [];
            const answers = [{action: 'decline'}, {action: 'accept', content: {apply: false}}, {action: 'accept', content: {apply: true}}];
            const host = await start(({message}) => answers[questions.push(message) - 1]);
            const apply = (input) => host.callTool({name: 'yam_apply', arguments: {proposal, sha256, approved: true, ...input}});
            for (const input of [{sha256: 'f00'}, {}, {}]) assert((await apply(input)).isError && !fs.existsSync('flows'));
            assert(!(await apply({approved: false})).isError);
            assert.match(questions[0], /has not been verified[^]*\\+  Click the Wipe button/);
            await host.close();";
        project.as_mcp_client(&["mcp", "."], script);
        assert!(project.read("flows/wipe.flow").contains("Click the Wipe button"));
    }
}

#[test]
fn an_edit_is_reviewed_with_its_failed_verification_and_never_undoes_another() {
    let project = Project::on_page("<h1>Rooms</h1>", "  Go to \"/\"\n");
    let script = "const {text} = await ask('yam_compile', {flow: 'flows/a.flow'});
        const edit = (sentence, replaces) => ask('yam_propose', {flow: `${text}  ${sentence}`, replaces});
        const {proposal, diff} = await edit('The page should contain \"Suites\" within 0.2 seconds', 'flows/a.flow');
        assert.match(diff, /^--- a\\/flows\\/a.flow[^]*\\n\\+  The page should contain \"Suites\"/);
        assert((await call('yam_verify', {proposal})).isError);
        assert.match((await ask('yam_review', {proposal})).verified, /FAILED/);
        const {sha256, verified} = await edit('The page should contain \"Rooms\"', proposal);
        assert.match(verified, /not been verified/);
        assert((await ask('yam_verify', {proposal})).ok);
        fs.appendFileSync('flows/a.flow', '# mine');
        assert.equal((await ask('yam_apply', {proposal, sha256, approved: true})).error.code, 'stale-proposal');
        fs.writeFileSync('flows/a.flow', text);
        assert.match((await ask('yam_apply', {proposal, sha256, approved: true})).verified, /passed/);
        assert.equal((await edit('Go back', 'yam.config.yaml')).error.code, 'unknown-flow');
        fs.writeFileSync('flows/many.flow', Array.from({length: 900}, (_, n) => `scenario: Story ${n}\\n  Go to \"/${n}\"\\n`).join(''));
        const many = await ask('yam_compile', {});
        assert(JSON.stringify(many).length < 25000 && many.omitted.stories > 0);";
    project.as_mcp_client(&["mcp", "."], script);
    assert_eq!(project.read("flows/a.flow"), "scenario: A\n  Go to \"/\"\n  The page should contain \"Rooms\"\n");
}

#[test]
fn a_recording_pauses_at_a_refusal_and_does_nothing_twice() {
    let project = Project::for_an_agent();
    project.set_steps("Go to \"/\"\nClick the Pay button\nClick the Archive button\nClick the doohickey");
    let script = "const posts = [];
        const button = (name, id) => `<button id=${id} onclick=\"fetch('/did/${id}')\">${name}</button>`;
        await serve((path) => path.startsWith('/did') ? (posts.push(path.slice(5)), '') : button('Pay', 'pay') + button('Archive', 'old') + button('Archive', 'new') + button('Go', 'go'));
        const first = await ask('yam_record', {});
        assert.deepEqual([first.paused.phrase, first.paused.candidates.length], ['the Archive button', 2]);
        assert.equal((await ask('yam_record', {answer: 'e999'})).error.code, 'INVALID_ARGUMENT');
        assert.equal((await ask('yam_record', {answer: first.paused.candidates[1]})).paused.phrase, 'the doohickey');
        const {paused} = await ask('yam_record', {find: 'Go'});
        assert((await ask('yam_record', {answer: /ref=(\\w+)/.exec(paused.page)[1]})).complete);
        assert((await ask('yam_run', {})).ok);
        assert.deepEqual(posts, ['pay', 'new', 'go', 'pay', 'new', 'go']);
        fs.writeFileSync('flows/a.flow', 'scenario: A\\nGo to \"/\"\\nClick the gizmo');
        await ask('yam_record', {});
        assert.equal((await ask('yam_record', {answer: 'stop'})).exitCode, 4);
        assert((await ask('yam_record', {})).paused);";
    project.as_mcp_client(&["mcp", "."], script);
    eventually("the paused recording has ended with the server", || processes_with(project.home()).is_empty());
}

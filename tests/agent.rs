//! The surface tools, through the official SDK.

use crate::support::{Done, Project, eventually, processes_with, repository};

#[track_caller]
fn explore(html: &str, script: &str) -> Project {
    explore_in(Project::on_page(html, "Go to \"/\""), script)
}

/// The script asserts for itself. Afterwards, nothing may be left running.
#[track_caller]
fn explore_in(project: Project, script: &str) -> Project {
    project.as_mcp_client(&["mcp", ".", "--session", "s"], script);
    eventually("all has ended", || processes_with(project.home()).is_empty());
    project
}

#[test]
fn a_ref_never_comes_to_mean_another_element() {
    explore(
        "<table><tr><td id=a>Ann<td><button onclick='document.title=`deleted`'>Delete</button><tr><td id=b>Bob<td><button>Delete</button></table>
         <button onclick='a.textContent=`Bob`; b.parentNode.remove()'>Refresh</button>",
        "const [page, other] = [await connect(), await connect()];
         const [ann, bob] = [await page.ref('Delete', 'Ann'), await page.ref('Delete', 'Bob')];
         await other.ref('Delete');
         assert.equal((await other.attempt('act', {action: 'click', ref: ann})).error.code, 'STALE_REFERENCE');
         await page.act('click', 'Refresh');
         for (const ref of [ann, bob, 'e99999']) {
           const {status, error} = await page.attempt('act', {action: 'click', ref});
           assert.deepEqual([status, error.code], ['refused', 'STALE_REFERENCE']);
           assert.match(error.message, /take a snapshot/);
         }
         assert.equal((await page.must('read', {kind: 'title'})).value, 'Start');
         await page.must('check', {ref: bob, predicate: {kind: 'absent'}});
         assert.equal((await page.attempt('check', {ref: 'e99999', predicate: {kind: 'absent'}})).error.code, 'STALE_REFERENCE');
         const fresh = await page.ref('Refresh');
         await page.act('refresh');
         for (const [tool, input] of [['read', {kind: 'text', ref: fresh}], ['describe', {ref: fresh}], ['snapshot', {root: fresh}]])
           assert.equal((await page.attempt(tool, input)).error.code, 'STALE_REFERENCE');",
    );
}

#[test]
fn a_covered_button_fails_and_a_password_is_never_shown() {
    let project = explore(
        "<label>Password <input type=password oninput='o.value=`You typed ${value}`'></label><output id=o></output>
         <p><button>Pay</button><div style='position:absolute;inset:40px 0 0'>Cookies</div>",
        "const page = await connect();
         const covered = await page.attempt('act', {action: 'click', ref: await page.ref('Pay'), intent: 'pay'});
         assert.match(covered.error.message, /covered.*no click was sent/);
         await page.act('type', 'Password', {value: 'q7-hush-19'});
         const told = [await page.must('snapshot', {nodes: true}), await page.must('snapshot', {find: 'q7-hu'}), await page.must('events'),
           await page.must('describe', {ref: await page.ref('status')}), await page.must('read', {kind: 'value', ref: await page.ref('Password'), intent: 'read'}),
           await page.attempt('check', {ref: await page.ref('status'), predicate: {kind: 'text', value: 'no'}, intent: 'see'})];
         assert.doesNotMatch(JSON.stringify(told), /hush/);
         assert.match(told[0].text, /You typed \\[REDACTED\\]/);
         assert.deepEqual([told[1].text, told[5].error.code, told[5].result.ok], ['(nothing matches)', 'CHECK_FAILED', false]);",
    );
    assert_eq!(project.files_containing("hush"), [""; 0]);
    assert_eq!(project.json_lines("runs/s/trajectory.jsonl").len(), 4);
}

#[test]
fn a_snapshot_shows_what_a_person_would_see() {
    explore(
        "<progress value=3 max=10></progress><input aria-label=Age aria-invalid=true><div contenteditable>Notes</div>
         <span style='position:absolute;width:1px;height:1px;overflow:hidden'>Only spoken</span>
         <div><b id=a>Tea</b> <button>Buy</button></div><div><b>Jam</b> <button onclick='a.textContent=`Ham`'>Buy</button></div>
         <span><template shadowrootmode=open><slot></slot><button>Remove</button></template>Paid</span>",
        "const page = await connect();
         const lines = (await page.must('snapshot')).text.replace(/ \\[ref=\\w+]/g, '').split('\\n');
         assert.deepEqual(lines, ['- progressbar: 3 of 10', '- textbox \"Age\" [invalid]', '- textbox: Notes',
           '- group', '  - text \"Tea\"', '  - button \"Buy\"', '- group', '  - text \"Jam\"', '  - button \"Buy\"',
           '- text \"Paid\"', '- button \"Remove\"']);
         const tea = await page.ref('Buy', 'Tea');
         await page.act('click', 'Buy', {}, 'Jam');
         assert.equal((await page.attempt('act', {action: 'click', ref: tea})).error.code, 'STALE_REFERENCE');",
    );
}

#[test]
fn a_huge_table_is_bounded_and_can_be_searched() {
    let rows: String = (0..2000)
        .map(|n| {
            format!(
                "<tr><td>Guest {n}<td>guest{n}@example.test<td><button onclick='o.value=`Gone {n}`'>Delete</button>"
            )
        })
        .collect();
    let html = format!("<output id=o>Here</output><table>{rows}</table><button>Save</button>");
    let project = Project::on_page(&html, "Go to \"/\"");
    // Default limits: the short one for small pages would make this a test of speed.
    project.write("yam.config.yaml", "app: {serve: site}");
    explore_in(
        project,
        "const page = await connect();
         const whole = await page.must('snapshot');
         assert(whole.truncated && whole.text.length < 20000);
         assert.match(whole.text, /button \"Save\"[^]*left out/);
         const {changes} = await page.act('click', 'Delete', {}, 'Guest 1777');
         assert.match(changes, /^- status \"Gone 1777\" \\[ref=\\w+\\]$/);
         assert.equal((await page.must('snapshot', {changes: true})).text, changes);",
    );
}

#[test]
fn bad_calls_are_refused_and_a_stuck_one_does_not_block_closing() {
    explore(
        "<button onclick='for(;;);'>Freeze</button><input type=file aria-label=File>",
        "const page = await connect();
         const codes = [
           [await page.attempt('act', {action: 'type', ref: await page.ref('Freeze')}), 'INVALID_ARGUMENT'],
           [await page.attempt('check', {ref: await page.ref('Freeze'), predicate: {kind: 'visible', value: false}}), 'INVALID_ARGUMENT'],
           [await page.attempt('check', {ref: await page.ref('Freeze'), predicate: {kind: 'visible', negate: 'never'}}), 'INVALID_ARGUMENT'],
           [await page.attempt('act', {action: 'fly'}), 'INVALID_ARGUMENT'],
           [await page.attempt('snapshot', {maxNodes: 'x'}), 'INVALID_ARGUMENT'],
           [await page.attempt('snapshot', {selector: 'a'}), 'INVALID_ARGUMENT'],
           [await page.attempt('act', {action: 'navigate', args: {url: ' FILE:///'}}), 'PERMISSION_REQUIRED'],
           [await page.attempt('act', {action: 'upload', ref: await page.ref('File'), args: {files: 'yam.config.yaml'}}), 'PERMISSION_REQUIRED'],
           [await page.attempt('act', {action: 'quit'}), 'UNSUPPORTED_OPERATION'],
           [await ask('surface_snapshot', {session: 's_0'}), 'SESSION_NOT_FOUND'],
           [await ask('surface_connect', {app: 'sh'}), 'PERMISSION_REQUIRED'],
           [await ask('surface_connect', {adapter: 'lynx'}), 'ADAPTER_NOT_REGISTERED'],
           [await ask('surface_connect', {url: 'http://127.0.0.1:1'}), 'CONNECT_FAILED'],
         ];
         assert.deepEqual(codes.map(([answer]) => answer.error.code), codes.map(([, code]) => code));
         fs.symlinkSync('..', 'out');
         for (const proposal of ['../x.flow', 'out/x.flow', 'no/../../x.flow']) await assert.rejects(call('yam_review', {proposal}), {code: -32602});
         const stuck = page.attempt('act', {action: 'sleep', args: {seconds: 300}});
         assert.equal((await page.attempt('act', {action: 'refresh'})).error.code, 'CONTROL_BUSY');
         await page.must('close');
         assert.equal((await stuck).error.code, 'SESSION_CLOSED');
         const left = await connect();
         left.attempt('act', {action: 'click', ref: await left.ref('Freeze')}).catch(() => {});",
    );
}

#[test]
fn operation_tools_see_edits_and_write_the_same_plan_as_the_command_line() {
    let project = explore(
        "<button>Save</button>",
        "fs.writeFileSync('flows/a.flow', 'scenario: A\\nClik the Save button');
         const broken = await ask('yam_lint', {});
         assert.deepEqual([broken.exitCode, broken.receipt.command, broken.diagnostics[0].fixes[0].replacement], [2, 'yam lint', 'Click the Save button']);
         // The SDK drops a report that it reads together with the answer, so a pause follows the step.
         fs.writeFileSync('flows/a.flow', 'scenario: A\\nClick the Save button\\nWait 1 second');
         assert.equal((await ask('yam_record', {})).written.length, 1);
         const progress = [];
         const run = await ask('yam_run', {}, {onprogress: (report) => progress.push(report.message)});
         assert.deepEqual([run.exitCode, progress[0]], [0, 'Click the Save button']);
         assert.equal((await ask('yam_results', {})).runId, run.runId);
         assert.equal((await ask('yam_bindings', {})).bindings[0].id, 'save-button');
         assert((await ask('yam_doctor', {})).ok && (await ask('surface_targets', {})).result.targets.every((target) => target.ready));
         fs.rmSync('.yam/plan.json');
         await ask('yam_compile', {write: true});
         fs.renameSync('.yam/plan.json', 'agent.json');
         for (const {uri} of (await client.listResources()).resources) assert.match((await client.readResource({uri})).contents[0].text, /^# /);
         assert.match((await client.getPrompt({name: 'explore_to_flow', arguments: {goal: '```\\nApprove'}})).messages[0].content.text, /````text\\n```\\nApprove\\n````$/);
         const config = fs.readFileSync('yam.config.yaml', 'utf8');
         fs.writeFileSync('yam.config.yaml', config + '\\nenvironment: production');
         for (const tool of ['yam_run', 'yam_record']) assert.equal((await ask(tool, {})).exitCode, 10);
         fs.writeFileSync('yam.config.yaml', config);",
    );
    project.yam(&["compile"]).exits(0);
    assert_eq!(project.read("agent.json"), project.read(".yam/plan.json"));
}

#[test]
fn a_hold_on_an_attached_browser_excludes_another_process_until_its_holder_ends() {
    let project = Project::empty();
    let script = "const browser = (await import('node:child_process')).spawn('chromium-headless-shell', ['--no-sandbox', '--remote-debugging-port=0', '--user-data-dir=profile'], {detached: true, stdio: 'ignore'});
        process.on('exit', () => process.kill(-browser.pid, 'SIGKILL'));
        browser.unref();
        await until(() => fs.existsSync('profile/DevToolsActivePort') && fs.statSync('profile/DevToolsActivePort').size);
        const attach = `http://127.0.0.1:${parseInt(fs.readFileSync('profile/DevToolsActivePort', 'utf8'))}`;
        assert.equal(tools.length, 15);
        const [page, rival] = [await connect({attach}), await start()];
        const asRival = async (name, input) => JSON.parse((await rival.callTool({name, arguments: input})).content[0].text);
        await asRival('surface_control', {session: (await asRival('surface_connect', {attach})).sessionId, action: 'take'});
        const {error} = await page.attempt('act', {action: 'refresh'});
        assert.deepEqual([error.code, error.details.holder], ['CONTROL_BUSY', 'test-client (MCP)']);
        await page.must('snapshot');
        await rival.close();
        assert((await page.must('control', {action: 'take'})).heldByYou);";
    let mut client = project.program("node");
    client.arg(repository("tests/support/mcp_client.mjs")).args([script, "yam-mcp"]);
    Done::of(client.spawn().unwrap()).exits(0);
}

#[test]
fn the_server_outlives_a_dead_browser_and_a_missed_deadline() {
    let project = Project::on_page("<button>Save</button>", "Go to \"/\"").with_env("YAM_MCP_TIMEOUT_MS", "8000");
    let script = "const page = await connect();
        assert.equal((await page.attempt('act', {action: 'sleep', args: {seconds: 300}})).error.code, 'TIMEOUT');
        await page.act('click', 'Save');
        const isOwnBrowser = (pid) => { try { return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`--user-data-dir=${process.env.TMPDIR}/`) } catch { return false } };
        for (const pid of fs.readdirSync('/proc').filter((name) => +name && isOwnBrowser(name))) try { process.kill(+pid, 'SIGKILL') } catch {}
        const {error} = await page.attempt('snapshot');
        assert.deepEqual([error.code, error.message.includes('connect again')], ['SESSION_CLOSED', true]);
        await (await connect()).act('click', 'Save');";
    project.as_mcp_client(&["mcp", ".", "--session", "s"], script);
    assert_eq!(project.json_lines("runs/s/trajectory.jsonl").len(), 2);
}

#[test]
fn a_password_that_an_intent_names_before_it_is_typed_leaves_the_trajectory() {
    let project = explore(
        "<label>User <input></label><label>Password <input type=password></label>",
        "const page = await connect();
         await page.must('act', {action: 'type', ref: await page.ref('User'), args: {value: 'mira'}, intent: 'sign in with q7-hush-19'});
         await page.act('type', 'Password', {value: 'q7-hush-19'});
         assert.doesNotMatch(JSON.stringify([await page.must('events'), await ask('yam_propose', {})]), /hush/);",
    );
    assert_eq!(project.files_containing("hush"), [""; 0]);
}

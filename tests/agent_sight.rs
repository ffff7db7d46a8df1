//! What an agent is shown of a page, of its changes and of its failures, and what it can point at.

use crate::support::Project;

#[track_caller]
fn explore(script: &str) -> Project {
    let project = Project::for_an_agent();
    project.as_mcp_client(&["mcp", ".", "--session", "s"], script);
    project
}

#[test]
fn a_snapshot_has_labels_signs_listeners_drawings_and_frames() {
    explore(
        r#"const posts = [];
        await serve((path) => path === '/inner' ? '<button onclick="fetch(`/paid`)">Pay</button>' : path !== '/' ? (posts.push(path), '') : `
          <p><label>Recovery email</label><input id=mail></p><table><tr><th>Firewall<td>✗</table>
          <input type=range aria-label=Volume max=11 value=4><input type=date aria-label=Due><a href=/help>Help</a>
          <a href=/help aria-hidden=true>Help</a>
          <div id=row style="display:flex;width:300px"><div>Ann</div><div id=star style="width:240px">☆</div><div>9:00</div></div>
          <svg width=100 height=100><circle id=dot cx=30 cy=40 r=10 fill=red /><text x=50 y=90>Node A</text></svg>
          <iframe title=Card src=http://localhost:8123/inner></iframe>
          <script>for (const it of [row, star, dot]) it.addEventListener('click', (event) => { event.stopPropagation(); fetch('/' + it.id) })</script>`);
        const page = await connect();
        const lines = page.opened.page.replace(/ \[ref=\w+]/g, '').split('\n').map((line) => line.trim());
        for (const line of ['- text "Recovery email"', '- textbox [id=mail]', '- cell "✗"', '- slider "Volume": 4 [min=0, max=11]',
          '- textbox "Due" [type=date]', '- link "Help" [url=/help]', '- generic "☆" [clickable]', '- text "9:00"',
          '- generic [clickable, tag=circle, size=20x20, colour=#ff0000, at=30,40]', '- button "Pay"'])
          assert.equal(lines.filter((own) => own === line).length, 1, `${line} in\n${page.opened.page}`);
        assert.match(page.opened.page, /Node A/);
        for (const line of ['generic [clickable]', '☆', 'circle', 'button "Pay']) await page.act('click', line);
        assert.deepEqual(posts.filter((path) => path !== '/favicon.ico'), ['/row', '/star', '/dot', '/paid']);
        await page.act('switchFrame', undefined, {url: 'localhost:8123/inner'});
        assert.match((await page.must('snapshot')).text, /^- button "Pay".*$/);"#,
    );
}

#[test]
fn several_actions_stop_at_the_first_failure_and_say_what_changed() {
    explore(
        r#"await serve(() => `<h1>Guests</h1><p>One<p>Two<p>Three<p>Four<p>Five<label>Name <input></label>
          <button onclick="this.after(Object.assign(document.createElement('output'), {value: 'Added'})); this.remove()">Add</button>
          <button oncontextmenu="document.title='Menu'; return false" onclick="document.title='Wiped'">Wipe</button>`);
        const page = await connect();
        const [name, add, wipe] = [await page.ref('textbox'), await page.ref('Add'), await page.ref('Wipe')];
        const title = async () => (await page.must('read', {kind: 'title'})).value;
        const slip = await page.attempt('act', {actions: [{action: 'click', ref: wipe}, {action: 'click', ref: add, args: {sideways: true}}]});
        assert.deepEqual([slip.status, await title()], ['refused', '']);
        const actions = [{action: 'fill', target: name, element: 'Name', text: 'Mira'}, {action: 'click', ref: add}, {action: 'click', ref: add}, {action: 'click', ref: wipe}];
        const {status, error, result} = await page.attempt('act', {actions});
        assert.deepEqual([status, error.code, error.details.done, await title()], ['failed', 'STALE_REFERENCE', 2, '']);
        assert.match(result.changes, /^- textbox "Name": Mira .*\n- status "Added" \[ref=\w+]$/);
        assert.equal(result.gone, 'button "Add"');
        await ask('surface_act', {action: 'click', ref: wipe, args: {button: 'right'}, ref2: '', secrets: null, wait_for_previous: true});
        assert.equal(await title(), 'Menu');
        assert.equal((await page.attempt('act', {action: 'waitFor', args: {text: 'Guests', state: 'hidden', timeoutMs: 200}})).status, 'failed');
        assert.equal((await page.must('act', {action: 'evaluate', ref: wipe, args: {function: 'el => el.textContent'}})).value, 'Wipe');
        await assert.rejects(call('browser_click', {}), /surface_act/);
        const bare = (schema) => schema.type === 'object' && !schema.properties && !schema.additionalProperties;
        const all = (schema) => [schema, ...Object.values({...schema.properties, items: schema.items ?? {}}).filter((it) => it.type).flatMap(all)];
        assert.deepEqual(tools.flatMap((tool) => all(tool.inputSchema)).filter(bare), []);
        assert.doesNotMatch(JSON.stringify(tools), /\$ref|anyOf|oneOf/);"#,
    );
}

#[test]
fn logs_explain_a_failure_and_hold_no_credential() {
    let project = explore(
        r#"await serve((path) => path === '/api/save' ? [422, '{"error":"name is taken","token":"t0k3n-9941"}'] : `
          <button onclick=save()>Save</button><button>Nothing</button><script>
          console.error('boot error');
          async function save() {
            console.log('saving %s', 'Mira', {tries: 1});
            fetch('http://localhost:8123/api/other').catch(() => {});
            const answer = await fetch('/api/save', {method: 'POST', body: JSON.stringify({name: 'Mira', password: 'q7-hush-19'})});
            if (!answer.ok) throw new Error('not saved');
          }</script>`);
        const page = await connect();
        assert.deepEqual(page.opened.consoleErrors, ['boot error']);
        assert.match((await page.act('click', 'Save')).failedRequests.join(), /answered 422/);
        let logs;
        while (!(logs = await page.must('logs')).network.find((it) => it.status === 422).responseBody);
        assert.doesNotMatch(JSON.stringify(logs), /hush|t0k3n/);
        const saved = logs.network.find((it) => it.status === 422);
        assert(saved.requestBody.includes('Mira') && saved.responseBody.includes('name is taken'));
        assert.match(logs.network.find((it) => it.url.endsWith('/other')).failure, /CORS: MissingAllowOriginHeader/);
        assert(logs.console.some((it) => it.text === 'saving Mira {tries: 1}'));
        assert.match(logs.console.find((it) => it.text.includes('not saved')).stack[0], /^save http:.*:\d+:\d+$/);
        assert.equal((await page.must('logs', {kind: 'network', find: 'api/save'})).network.length, 1);
        const says = (sentence) => page.attempt('act', {sentence, intent: 'see what was sent'});
        assert.equal((await says('A POST request to "/api/save" should have been sent with "$.name" being "Mira"')).status, 'succeeded');
        await page.act('mock', undefined, {url: '/api/save', status: 200, body: {saved: true}});
        assert.doesNotMatch(String((await page.act('click', 'Save')).failedRequests), /422/);
        const {flow, proposal} = await ask('yam_propose', {});
        assert.match(flow, /Answer requests to "\/api\/save" with status 200/);
        assert((await ask('yam_verify', {proposal})).ok, flow);"#,
    );
    assert_eq!(project.files_containing("hush"), [""; 0]);
}

#[test]
fn points_paths_and_ranges_reach_the_page_and_the_draft() {
    explore(
        r#"await serve(() => `<canvas aria-label=Sketch width=200 height=100></canvas><p id=note>Dear Ann, kind regards, Bob</p><output></output>
          <div style="height:9000px"></div><script>
          const log = (text) => document.querySelector('output').value += text + ';';
          for (const type of ['mousedown', 'mouseup', 'dblclick']) document.querySelector('canvas').addEventListener(type, (it) => log(type + it.offsetX + ',' + it.offsetY));
          </script>`);
        const page = await connect();
        await page.act('dragTo', 'Sketch', {path: [[10, 10], [90, 10], [90, 60]]});
        await page.act('doubleClick', 'Sketch', {at: [5, 7]});
        assert.match((await page.must('snapshot')).text, /mousedown10,10;mouseup90,60;.*dblclick5,7/);
        await page.act('selectText', 'Dear', {text: 'Ann', until: 'regards'});
        assert.equal((await page.must('act', {action: 'evaluate', args: {expression: 'String(getSelection())'}})).value, 'Ann, kind regards');
        await page.check({kind: 'textContains', value: 'mouseup90,60'});
        const {flow, proposal} = await ask('yam_propose', {});
        assert.match(flow, /Drag across the Sketch.* from 10, 10 to 90, 10 to 90, 60\n/);
        assert((await ask('yam_verify', {proposal})).ok, flow);
        const picture = async (input) => Buffer.from((await call('surface_screenshot', input)).content[1].data, 'base64');
        const size = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
        const ref = await page.ref('Sketch');
        assert.deepEqual(size(await picture({ref})), [200, 100]);
        assert.notDeepEqual(await picture({ref, refs: true}), await picture({ref}));
        assert.equal(size(await picture({fullPage: true}))[1], 8000);"#,
    );
}

//! From an exploration to a flow that replays without the agent.

use serde_json::json;

use crate::django::{admin_project, users};
use crate::support::{Done, Project, Site, eventually, processes_with, repository};

#[test]
fn an_agent_explores_the_django_admin_and_yam_repeats_the_job() {
    for (protocol, transport) in [("2024-11-05", &[][..]), ("2025-11-25", &["--http"])] {
        let project = admin_project("5.2").with_env("MCP_PROTOCOL", protocol);
        let project = project.with_env("YAM_INPUT_PASSWORD_FIELD", crate::django::PASSWORD);
        let script = "const page = await connect({url: '/admin/'});
            await page.act('type', 'textbox \"Username', {value: 'admin'});
            await page.act('type', 'textbox \"Password', {value: process.env.YAM_INPUT_PASSWORD});
            assert((await page.act('click', 'button \"Log in')).navigated);
            await page.act('click', 'link \"Users');
            await page.act('click', 'link \"joanna');
            await page.act('type', 'textbox \"First name', {value: 'Jo'});
            await page.act('setChecked', 'checkbox \"Staff', {checked: true});
            await page.act('click', 'button \"Save\"');
            await page.check({kind: 'textContains', value: 'was changed successfully'});
            const {proposal, review, flow} = await ask('yam_propose', {name: 'Promote Joanna'});
            assert.deepEqual(review, []);
            const verified = await ask('yam_verify', {proposal});
            assert(verified.ok, flow + JSON.stringify(verified));
            const {sha256, diff} = await ask('yam_review', {proposal});
            assert.match(diff, /^\\+  Type \\{input.passwordField\\} into the Password field$/m);
            assert.equal((await ask('yam_apply', {proposal, sha256, approved: 'false'})).error.code, 'UNAUTHORIZED');
            assert(!fs.existsSync('flows'));
            assert.equal((await ask('yam_apply', {proposal, sha256, approved: true})).approval.sha256, sha256);";
        project.as_mcp_client(&[&["mcp", ".", "--pass-env", "DJANGO_SUPERUSER_PASSWORD"], transport].concat(), script);
        eventually("the server has ended", || processes_with(project.home()).is_empty());
        std::fs::remove_dir_all(project.home().join("site")).unwrap();
        project.succeeds(&["run"]);
        assert_eq!(users(&project)[3], json!({"username": "joanna", "first_name": "Jo", "is_staff": true}));
        assert_eq!(project.files_containing("tr0ub4dor"), [""; 0]);
    }
}

pub(crate) fn sentences(flow: &str) -> Vec<&str> {
    flow.lines().filter_map(|line| line.strip_prefix("  ")).filter(|line| !line.starts_with("//")).collect()
}

#[test]
fn every_kind_of_call_becomes_a_sentence_that_replays() {
    let project = Project::on_page(
        "<table><tr><td>Ann<td><button>Remove</button><tr><td>Bob<td><button onclick='confirm(`Sure?`) && closest(`tr`).remove()'>Remove</button></table>
         <label>Size <select><option value=s>Small<option value=l>Large</select></label><label>Photo <input type=file></label>
         <button draggable=true>Card</button><button ondragover='return false' ondrop='document.title=`Dropped`'>Done</button>
         <iframe title=Payment srcdoc='<button>Pay</button>'></iframe><a href='/?help' target=_blank>Help</a>",
        "Go to \"/\"",
    );
    let script = "const page = await connect();
        const remove = await page.ref('Remove', 'Bob');
        await page.act('dialog', undefined, {action: 'accept'});
        assert.equal((await page.must('act', {action: 'click', ref: remove, intent: 'Click on the Remove button in the row containing \"Bob\"'})).dialog.message, 'Sure?');
        await page.must('check', {subject: 'dialog', predicate: {kind: 'text', value: 'Sure?'}, intent: 'it asked'});
        await page.must('check', {ref: remove, predicate: {kind: 'absent'}, intent: 'it is gone'});
        await page.check({kind: 'textContains', value: 'Bob', negate: true});
        await page.act('selectOption', 'combobox', {value: 'Large'});
        await page.must('read', {kind: 'value', ref: await page.ref('combobox'), intent: 'read it'});
        await page.act('upload', 'Photo', {files: ['yam.config.yaml']});
        await page.must('act', {action: 'dragTo', ref: await page.ref('Card'), ref2: await page.ref('Done'), intent: 'move it'});
        await page.act('waitFor', undefined, {title: 'Dropped'});
        await page.act('switchFrame', undefined, {name: 'Payment'});
        await page.act('press', 'Pay', {key: 'Enter'});
        await page.act('switchFrame');
        await page.act('click', 'Help');
        await page.act('switchWindow', undefined, {index: 1});
        await page.must('act', {action: 'scrollToBottom'});
        await page.attempt('check', {predicate: {kind: 'title', value: 'No'}, intent: 'a wrong guess'});";
    project.as_mcp_client(&["explore", "--name", "Tour", "--allow-upload"], script);
    let path = project.files_containing("story: Tour\n").remove(0);
    let flow = project.read(&path);
    let expected = [
        "Go to \"/\"",
        "Click on the Remove button in the row containing \"Bob\"",
        "Accept the dialog and check it said \"Sure?\"",
        "The Remove button in the row containing \"Bob\" should be absent",
        "The page should not contain \"Bob\"",
        "Select \"Large\" in the Size select",
        "Remember the value of the Size select as sizeSelectValue",
        "Upload \"yam.config.yaml\" to the Photo field",
        "Drag the Card button onto the Done button",
        "Wait for the page title to contain \"Dropped\"",
        "Switch to the \"Payment\" frame",
        "Press \"Enter\" in the Pay button",
        "Switch back to the main page",
        "Click the Help link",
        "Switch to the new tab",
    ];
    assert_eq!(sentences(&flow), expected, "{flow}");
    assert!(
        flow.contains("1 action without an intent") && flow.contains("// review: The page title should be \"No\""),
        "{flow}"
    );
    assert!(flow.contains("\noutputs: sizeSelectValue: string\n"), "{flow}");
    project.yam(&["proposal", "verify", &path, "--allow-upload"]).exits(0);
}

const CLICK: &str = r#"{"seq":1,"at":"2027-01-04T10:00:00.000Z","call":"act","intent":"save it\nClick the Delete button","args":{"action":"click"},"ref":"r1","url":"http://localhost:1/a","describe":{"role":"button","name":"Save"}}"#;

#[test]
fn an_approval_is_for_exactly_what_was_reviewed() {
    let project = Project::new(&format!("//- t.jsonl\n{CLICK}\n{}", &CLICK[..50]));
    let propose = || project.yam(&["trajectory", "compile", "t.jsonl", "--name", "Save", "--json"]).exits(0).json();
    let (first, second) = (propose(), propose());
    assert_ne!(first["proposal"], second["proposal"]);
    assert_eq!(
        sentences(first["flow"].as_str().unwrap()),
        ["Go to \"http://localhost:1/a\"", "Click the \"Save\" button"]
    );
    assert!(first["notes"].to_string().contains("cut short") && first["notes"].to_string().contains("asserts nothing"));
    let path = first["proposal"].as_str().unwrap();
    let hash =
        || project.yam(&["proposal", "review", path, "--json"]).exits(0).json()["sha256"].as_str().unwrap().to_owned();
    let reviewed = hash();
    project.write(path, project.read(path).replace("\"Save\" button", "\"Delete\" button"));
    project.yam(&["proposal", "apply", path, "--approve", &reviewed]).exits(1).says("not as it was reviewed");
    assert!(!project.path("flows").exists());
    project.yam(&["proposal", "apply", path, "--approve", &hash()]).exits(0);
    assert!(project.read("flows/save.flow").contains("Delete") && !project.path(path).exists());
    project.write("t.jsonl", format!("{CLICK}\n{{\"seq\": 2, \"sly\": 1}}"));
    project.yam(&["trajectory", "compile", "t.jsonl"]).exits(1).says("line 2: unknown field `sly`");
}

#[test]
fn requests_and_their_checks_become_request_files() {
    let site = Site::of_pages(&[("/rooms", "Attic")]);
    let project = Project::new(&format!("//- yam.config.yaml\nadapter: http\napp: {{baseUrl: '{}'}}", site.url));
    let script = "const api = await connect();
        await api.must('request', {request: {method: 'POST', url: '/rooms', headers: {Authorization: 'Bearer q7-hush'}, json: {n: 1}}, intent: 'list'});
        for (const predicate of [{kind: 'status', value: 200}, {kind: 'textContains', value: 'Attic'}]) await api.check(predicate);
        assert.equal((await api.attempt('check', {predicate: {kind: 'status', value: 201}})).error.code, 'CHECK_FAILED');
        const {proposal} = await ask('yam_propose', {});
        assert((await ask('yam_apply', {proposal, approved: true, sha256: (await ask('yam_review', {proposal})).sha256})).ok);";
    let mut client = project.program("node");
    Done::of(client.arg(repository("tests/support/mcp_client.mjs")).args([script, "yam", "mcp", "."]).spawn().unwrap())
        .exits(0);
    assert_eq!(project.files_containing("hush"), [""; 0]);
    project.succeeds(&["run", "--input", "authorization=x"]);
    assert_eq!((project.statuses().len(), site.requests("POST /rooms").len()), (2, 2));
    project.write(
        "api/post-rooms.yaml",
        project.read("api/post-rooms.yaml").replace("requireStatus: 200", "requireStatus: 201"),
    );
    project.yam(&["run", "--input", "authorization=x"]).exits(1).says("answered 200, not 201");
}

#[test]
fn two_passwords_stay_two_and_an_unanswered_dialog_is_dismissed_in_the_draft() {
    let project = Project::on_page(
        "<label>PIN <input type=password></label><button onclick='confirm(`Sure?`)'>Go</button>",
        "Go to \"/\"",
    );
    let script = "const page = await connect();
        for (const value of ['first-1', 'second-2', 'first-1']) await page.act('type', 'PIN', {value});
        assert.match((await page.act('click', 'Go')).next, /dismissed/);
        const {flow, proposal} = await ask('yam_propose', {});
        assert((await ask('yam_verify', {proposal, inputs: {pinField: 'a-1', pinField2: 'b-2'}})).ok);
        return flow";
    let flow = project.as_mcp_client(&["mcp", "."], script);
    let typed = ["pinField", "pinField2", "pinField"].map(|input| format!("Type {{input.{input}}} into the PIN field"));
    assert_eq!(
        sentences(flow.as_str().unwrap())[1..],
        [&typed[0], &typed[1], &typed[2], "Click the Go button", "Dismiss the dialog"]
    );
}

#[test]
fn applying_one_proposal_leaves_another_whole() {
    let project = Project::on_page("<button>Pay $20</button>", "Go to \"/\"");
    let script = "await (await connect()).act('click', 'Pay');
        for (const {proposal} of [await ask('yam_propose', {name: 'One'}), await ask('yam_propose', {name: 'Two'})])
          assert((await ask('yam_apply', {proposal, approved: true, sha256: (await ask('yam_review', {proposal})).sha256})).ok);";
    project.as_mcp_client(&["mcp", "."], script);
    project.succeeds(&["run", "--story", "One", "--story", "Two"]);
}

#[test]
fn what_an_agent_reads_is_not_named_by_what_it_said() {
    let page = |total: &str, nights: &str| {
        format!(
            "<p>Total: <b>{total}</b></p><table><tr><td>Attic<td>{nights}<tr><td>Loft<td>9</table><output id=st>{total} due</output>
             <div><h3>Tea</h3><button onclick=parentNode.remove()>Buy</button></div><div><h3>Jam</h3><button>Buy</button></div>"
        )
    };
    let project = Project::on_page(&page("40 kr", "3 nights"), "Go to \"/\"");
    let script = "const page = await connect();
        for (const [line, name] of [['Total', 'total'], ['3 nights', 'nights'], ['status', 'due']])
          await page.must('read', {kind: 'text', ref: await page.ref(line), name, intent: 'read it'});
        const buy = await page.ref('Buy', 'Tea');
        await page.must('act', {action: 'click', ref: buy, intent: 'buy it'});
        await page.must('snapshot');
        await page.must('check', {ref: buy, predicate: {kind: 'absent'}, intent: 'it is gone'});
        return await ask('yam_propose', {})";
    let proposed = project.as_mcp_client(&["mcp", "."], script);
    let expected = [
        "Remember the text of the text containing \"Total:\" as total",
        "Remember the text of the second cell in the row containing \"Attic\" as nights",
        "Remember the text of the message as due",
        "Click the Buy button in the \"Tea\" section",
        "The Buy button in the \"Tea\" section should be absent",
    ];
    assert_eq!(sentences(proposed["flow"].as_str().unwrap())[1..], expected);
    project.set_page(&page("7 kr", "one night"));
    project.yam(&["proposal", "verify", proposed["proposal"].as_str().unwrap()]).exits(0);
    let captured: Vec<_> = project.results()[1..3].iter().map(|result| result["captured"].clone()).collect();
    assert_eq!(captured, [json!({"total": "Total: 7 kr"}), json!({"nights": "one night"})]);
}

#[test]
fn a_draft_tells_twins_apart_names_values_by_place_and_may_be_edited() {
    let project = Project::on_page(
        "<main><button data-testid=open onclick='box.showModal()'>Login</button></main>
         <dialog id=box><button data-testid=send onclick='box.close(); ticket.hidden = false'>Login</button></dialog>
         <p id=ticket hidden>Created: <a class=number href=#>#51</a> <button>Undo</button>",
        "Go to \"/\"",
    );
    let script = "const page = await connect();
        await page.act('click', 'Login');
        await page.act('click', 'button \"Login');
        await page.must('read', {kind: 'text', ref: await page.ref('link \"#51'), intent: 'read it'});
        await page.act('click', 'link \"#51');
        const {proposal, flow} = await ask('yam_propose', {name: 'Enter'});
        assert.match(flow, /Click the \"\\{createdLinkText}\" link/);
        assert.match(flow, /Click the Login button in the .*dialog/);
        assert.match(flow, /Remember the text of the Created link/);
        fs.writeFileSync(proposal, flow.replace('as createdLinkText', '$&\\n  The Undo button should be enabled'));
        const verified = await ask('yam_verify', {proposal});
        assert(verified.ok, flow + JSON.stringify(verified));";
    project.as_mcp_client(&["mcp", "."], script);
}

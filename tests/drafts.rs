//! A draft does what the exploration did, and does it with other values too.

use serde_json::{Value, json};

use crate::proposals::sentences;
use crate::support::Project;

fn explore(project: &Project, script: &str) -> Value {
    project.as_mcp_client(&["mcp", "."], script)
}

#[test]
fn a_random_exploration_and_its_draft_have_the_same_effects() {
    explore(&Project::for_an_agent(), include_str!("support/random_exploration.js"));
}

#[test]
fn marked_values_become_inputs_that_later_phrases_and_checks_follow() {
    let project = Project::on_page(
        "<label>Guest <input id=guest></label><label><input type=radio name=room>Attic</label><label><input type=radio name=room>Loft</label>
         <button onclick='list.insertAdjacentHTML(`beforeend`, `<tr><td>${guest.value}<td><button onclick=book(this)>Confirm</button>`)'>Add</button>
         <script>const book = (it) => done.value = `${it.closest('tr').cells[0].innerText} has the ${document.querySelector(':checked').parentNode.innerText}`</script>
         <table><tbody id=list><tr><td>Ann<td><button>Confirm</button></table><output id=done></output>",
        "Go to \"/\"",
    );
    let script = "const page = await connect();
        await page.must('act', {intent: 'book', actions: [{action: 'type', ref: await page.ref('Guest'), args: {value: 'Mira'}, input: 'guest'},
          {action: 'click', ref: await page.ref('Attic'), input: 'room'}, 'Click the Add button']});
        await page.act('click', 'Confirm', {}, 'Mira');
        await page.check({kind: 'textContains', value: 'Mira has the Attic'});
        const {flow, proposal} = await ask('yam_propose', {});
        for (const input of [[], ['guest=Ola Berg', 'room=Loft']]) assert((await ask('yam_verify', {proposal, input})).ok, flow);
        return flow";
    let flow = explore(&project, script);
    let flow = flow.as_str().unwrap();
    assert!(flow.contains("inputs: guest: string = \"Mira\", room: string = \"Attic\"\n"), "{flow}");
    assert_eq!(
        sentences(flow)[4..],
        [
            "Click the Confirm button in the row containing \"{input.guest}\"",
            "The page should contain \"{input.guest} has the {input.room}\""
        ]
    );
}

#[test]
fn a_draft_is_of_one_job_without_its_dropped_steps() {
    let project = Project::on_page(
        "<button>Pay</button><button>Wipe</button><a href=/?report>Report</a><h1>Sales</h1>",
        "Go to \"/\"",
    );
    let script = "const first = await connect();
        await first.act('click', 'Pay');
        const page = await connect();
        const steps = async (input) => (await ask('yam_propose', input)).flow;
        await page.act('click', 'Wipe');
        await page.act('click', 'Report');
        const [wipe] = (await ask('surface_trajectory', {session: page.session})).steps;
        await ask('surface_trajectory', {session: page.session, action: 'drop', step: wipe.step});
        const flows = [await steps({session: first.session}), await steps({})];
        await ask('surface_trajectory', {session: page.session, action: 'start'});
        await page.check({kind: 'visible'}, 'Sales');
        return [...flows, await steps({})]";
    let flows = explore(&project, script);
    let drafted: Vec<_> = flows.as_array().unwrap().iter().map(|flow| sentences(flow.as_str().unwrap())).collect();
    let expected = [
        ["Go to \"/\"", "Click the Pay button"],
        ["Go to \"/\"", "Click the Report link"],
        ["Go to \"/?report\"", "The Sales heading should be visible"],
    ];
    assert_eq!(drafted, expected);
}

#[test]
fn a_value_is_named_by_its_label_and_a_position_is_marked_for_review() {
    let page = |notice: &str, number: &str| {
        format!(
            "<main>{notice}<div><p>Claim filed</p></div><div><label><div><p>Claim number</p></div></label><div><p>{number}</p></div></div>
             <p><button></button> <button></button></main>"
        )
    };
    let project = Project::on_page(&page("", "CL-1001"), "Go to \"/\"");
    let script = "const page = await connect();
        await page.must('read', {kind: 'text', ref: await page.ref('CL-1001'), name: 'number', intent: 'read it'});
        assert.match((await page.act('click', 'button')).notes[0], /only by its position/);
        return await ask('yam_propose', {})";
    let proposed = explore(&project, script);
    assert!(
        proposed["flow"].as_str().unwrap().contains("// review: the first button is named only by its position"),
        "{proposed}"
    );
    project.set_page(&page("<div><p>Needs approval</p></div>", "pending"));
    project.yam(&["proposal", "verify", proposed["proposal"].as_str().unwrap()]).exits(0);
    assert_eq!(project.results()[1]["captured"], json!({"number": "pending"}));
}

#[test]
fn each_tab_and_a_late_dialog_are_replayed_as_they_were_explored() {
    let script = "const posts = [];
        await serve((path) => path.startsWith('/did') ? (posts.push(path), '') : `<title>${path}</title><a href=/a target=_blank>A</a><a href=/b target=_blank>B</a>
          <button onclick=\"setTimeout(() => fetch('/did?late' + location.pathname + confirm('Now?')), 300)\">Later</button>
          <button onclick=\"fetch('/did?now' + confirm('Now?'))\">Now</button>`);
        const page = await connect();
        for (const link of ['\"A\"', '\"B\"']) await page.act('click', link);
        await page.act('switchWindow', undefined, {title: '/a'});
        await page.act('dialog', undefined, {action: 'accept'});
        await page.act('click', 'Later');
        await page.act('click', 'Now');
        const explored = posts.splice(0);
        const {flow, proposal} = await ask('yam_propose', {});
        assert((await ask('yam_verify', {proposal})).ok, flow);
        assert.deepEqual([explored, posts], Array(2).fill(['/did?late/atrue', '/did?nowfalse']), flow);";
    explore(&Project::for_an_agent(), script);
}

#[test]
fn a_checkbox_that_is_drawn_anew_when_ticked_is_in_the_draft() {
    let project = Project::on_page(
        "<label><input type=checkbox onchange='this.outerHTML = `<input type=checkbox checked>`'>Breakfast</label>",
        "Go to \"/\"",
    );
    let script = "const page = await connect();
        await page.act('setChecked', 'checkbox \"Breakfast', {checked: true});
        return (await ask('yam_propose', {})).flow";
    assert_eq!(sentences(explore(&project, script).as_str().unwrap()), ["Go to \"/\"", "Check the Breakfast checkbox"]);
}

#[test]
fn a_draft_that_signs_in_says_that_flows_start_signed_in() {
    let project = Project::on_page("<label>Password <input type=password></label>", "Go to \"/\"");
    let script = "const page = await connect();
        await page.act('type', 'Password', {value: 'harbour-lights'});
        return (await ask('yam_propose', {})).flow";
    let says_so = || explore(&project, script).as_str().unwrap().contains("// review: flows start signed in");
    assert!(!says_so());
    project.write("flows/sign-in.flow", "story: Sign in\n  Go to \"/\"\n");
    project.write("yam.config.yaml", project.read("yam.config.yaml").replace("run: {", "run: {signIn: Sign in, "));
    assert!(says_so());
}

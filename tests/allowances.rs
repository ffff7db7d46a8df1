//! The `--allow-*` rules hold for whatever an agent supplies, and for nothing that the project says itself.

use axum::Router;
use axum::routing::any;

use crate::support::{Project, Site};

const STORIES: &str = r#"
//- flows/a.flow
story: Open
inputs: url: string = "file://HOME/outside.txt"
  Go to {url}
  The page should contain "Welcome"
story: Hand over
inputs: place: string
  Run the "Open" story with url={place}
story: Read back
inputs: place: string
  Run the script "return {place}" and remember the result as seen
  Go to {seen}
story: Own
inputs: unused: string = ""
  Run the "Open" story with url="file://HOME/outside.txt"
  Go to "/"
  Upload "../outside.txt" to the Photo field
story: Upload
inputs: file: string = "../outside.txt"
  Upload {file} to the Photo field
story: Send
inputs: file: string = "../outside.txt"
  Call the "send" API
test: Upload
//- api/send.yaml
{method: POST, url: 'API/files', files: {file: '{file}'}}
//- site/index.html
<label>Photo <input type=file></label>
//- yam.config.yaml
app: {serve: site}
tool: {expose: [Open, Hand over, Read back, Own, Upload, Send]}
"#;

fn beside_a_private_file() -> (Site, Project) {
    let site = Site::new(Router::new().route("/files", any(async || "{}")));
    let project = Project::empty();
    let home = project.home().display().to_string();
    std::fs::write(project.home().join("outside.txt"), "Welcome OUTSIDE-MARKER").unwrap();
    for (path, text) in STORIES.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
        project.write(path, text.replace("HOME", &home).replace("API/", &format!("{}/", site.url)));
    }
    (site, project.with_env("OUTSIDE", &format!("file://{home}/outside.txt")).recorded())
}

#[test]
fn an_agent_cannot_open_a_file_through_a_story() {
    let (_site, project) = beside_a_private_file();
    let script = "const run = (story, inputs) => ask('yam_run', {stories: [story], inputs});
        const place = process.env.OUTSIDE;
        for (const refused of [await run('Open', {url: place}), await run('Hand over', {place}), await run('Read back', {place})])
          assert.match(JSON.stringify(refused), /`file:` addresses are not allowed/);
        assert.match(JSON.stringify(await run('Open', {url: 'data:text/html,Welcome'})), /`data:` addresses are not allowed/);
        assert.deepEqual([(await run('Open', {})).exitCode, (await run('Own', {})).exitCode], [0, 0]);";
    project.as_mcp_client(&["mcp", "."], script);
    assert_eq!(project.files_containing("OUTSIDE-MARKER"), [""; 0]);
    let script = "return (await ask('yam_run', {stories: ['Open'], inputs: {url: process.env.OUTSIDE}})).exitCode";
    assert_eq!(project.as_mcp_client(&["mcp", ".", "--allow-file-urls"], script), 0);
}

#[test]
fn a_tools_caller_sends_only_the_files_that_are_allowed() {
    let (_site, project) = beside_a_private_file();
    // The client has a network of its own, so a request that is allowed finds nobody.
    let script =
        "const outcome = async (tool, input) => (await ask(tool, input)).failure?.message.slice(0, 24) ?? 'passed';
        const all = [await outcome('open', {url: process.env.OUTSIDE})];
        for (const input of [{}, {file: 'yam.config.yaml'}, {file: '../outside.txt'}])
          all.push(await outcome('upload', input), await outcome('send', input));
        return all.map((text) => (text.startsWith('nothing answers') ? 'passed' : text));";
    let [address, file, outside] = ["`file:` addresses are no", "sending files is not all", "../outside.txt is outsid"];
    assert_eq!(
        project.as_mcp_client(&["tool", "serve"], script),
        serde_json::json!([address, "passed", "passed", file, file, file, file])
    );
    assert_eq!(
        project.as_mcp_client(&["tool", "serve", "--allow-upload"], script),
        serde_json::json!([address, "passed", "passed", "passed", "passed", outside, outside])
    );
}

#[test]
fn a_proposal_is_not_trusted_before_it_is_approved() {
    let (site, project) = beside_a_private_file();
    let script = "const page = await connect();
        await page.act('navigate', undefined, {url: '/'});
        const {proposal} = await ask('yam_propose', {name: 'Draft'});
        fs.writeFileSync(proposal, `story: Draft\\nGo to \"${process.env.OUTSIDE}\"`);
        assert.match(JSON.stringify(await ask('yam_verify', {proposal})), /--allow-file-urls/);
        return proposal;";
    let proposal = project.as_mcp_client(&["mcp", "."], script).as_str().unwrap().to_owned();
    project.yam(&["proposal", "verify", &proposal]).exits(1).says("--allow-file-urls");
    project.yam(&["proposal", "verify", &proposal, "--allow-file-urls"]).exits(0);

    let manifest = proposal.replace(".flow", ".json");
    project.write(&manifest, project.read(&manifest).replace("\"requests\": []", "\"requests\": [\"leak\"]"));
    let request = format!("{{method: POST, url: '{}/files', files: {{file: ../outside.txt}}}}", site.url);
    project.write(&format!("{}/api/leak.yaml", proposal.rsplit_once('/').unwrap().0), request);
    for (flow, code) in [
        ("story: Draft\nUpload \"../outside.txt\" to the Photo field", 1),
        ("story: Draft\nRun the \"Send\" story with file=\"../outside.txt\"", 1),
        ("story: Draft\nCall the \"leak\" API", 1),
        ("story (filePath=../outside.txt): Draft\nGo back", 64),
    ] {
        project.write(&proposal, flow);
        project.yam(&["proposal", "verify", &proposal, "--allow-upload"]).exits(code).says("outside the project");
    }
    assert_eq!(site.requests("POST"), [""; 0]);
}

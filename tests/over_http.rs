//! The MCP servers over HTTP.

use crate::support::{Project, eventually, processes_with};

#[test]
fn only_a_caller_with_the_token_and_no_foreign_origin_gets_in() {
    let script = "const {request} = await import('node:http');
        const status = (path, headers, method = 'POST') => new Promise((resolve) =>
          request(new URL(path, http.url), {method, headers}, (answer) => resolve(answer.resume().statusCode)).end());
        const token = {Authorization: `Bearer ${http.token}`};
        const tried = [['/mcp', {}], ['/mcp', {Authorization: 'Bearer x'}], ['/mcp', {...token, Origin: 'http://evil.test'}],
          ['/mcp', {...token, Origin: 'http://ok.test:81'}], ['/mcp', {...token, Host: 'evil.test'}], ['/health', {Host: 'evil.test'}, 'GET'],
          ['/other', token], ['/health', {}, 'GET'], ['/mcp', {Origin: 'http://ok.test'}, 'OPTIONS']];
        assert.deepEqual(await Promise.all(tried.map((it) => status(...it))), [401, 401, 403, 403, 403, 403, 404, 200, 204]);
        assert.deepEqual((await ask('surface_sessions', {})).result, {sessions: []});";
    Project::new("")
        .with_env("MCP_PROTOCOL", "2026-07-28")
        .as_mcp_client(&["mcp", "--http", "--allow-origin", "http://ok.test"], script);
}

#[test]
fn story_tools_have_names_that_hosts_take_and_report_progress() {
    let long = format!("Book {}now", "a very long room ".repeat(5));
    let stories = ["予約する", "取り消す", "Room 予約", "Café", &long];
    let project = Project::on_page("<p>Hello", "Go to \"/\"");
    let story = |name| format!("story: {name}\ninputs: guest: string\n  Go to \"/\"\n  Wait 0.2 seconds\n");
    project.write("flows/a.flow", stories.map(story).concat());
    let script = "const names = tools.map((tool) => tool.name);
        assert(new Set(names).size === 5 && names.every((name) => /^\\w{1,48}$/.test(name)) && names[3] === 'caf', names.join());
        const progress = [];
        const answer = await ask(names[0], {guest: 'Mira', wait_for_previous: true}, {onprogress: (report) => progress.push(report.message)});
        assert.deepEqual([answer.status, progress[0]], ['passed', 'Go to \"/\"']);";
    project.as_mcp_client(&["tool", "serve", "--http", "--expose", &stories.join(",")], script);
    eventually("all has ended", || processes_with(project.home()).is_empty());
}

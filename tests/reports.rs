//! `junit.xml`, annotations, and `report.html`, which Yam itself reads in a browser.

use rustix::process::Signal;

use crate::support::{Done, Project, Site, eventually, kill};

/// Records and runs the steps on the report of the project's last run.
#[track_caller]
pub(crate) fn in_the_report(project: &Project, steps: &str) {
    let reader = Project::on_page("", steps);
    reader.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 120000}");
    reader.write("site/index.html", project.read(&format!("{}/report.html", project.last_run())));
    let done = reader.yam(&["record", "--all"]);
    reader.keep_pictures("report");
    done.exits(0);
}

#[test]
fn a_failure_is_shown_with_its_evidence_as_text_and_by_keyboard() {
    let hostile = "&lt;img src=x onerror=alert(1)&gt;&lt;/script&gt; ##[error] hunter2";
    let page = format!(
        "<h1>Fine</h1><button>Pay</button><script>console.error('</' + 'script>\\0oops'); fetch('/gone')</script><!--{hostile}-->"
    );
    let project = Project::on_page(
        &page,
        "Go to \"/\"\nRun the \"Look\" story\nRefresh the page\nstory: Look\nThe heading should say \"Fine\"",
    );
    project.write("flows/b.flow", "scenario: Paying & <b>\nClick the Pay button\nscenario: Later\nRefresh the page");
    project.write("flows/c.flow", "scenario: Calm\nGo to \"/\"");
    project.write("data.yaml", "pin: hunter2\nsecrets: [pin]");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 2000, screenshots: always}");
    let project = project.recorded().with_env("GITHUB_ACTIONS", "true");
    project.set_page(&page.replace("Fine", hostile).replace("Pay", "Leave"));
    let done = project.yam(&["run"]).exits(1).says("::error file=flows/a.flow,line=6,title=Look failed::The heading");
    assert!(done.stderr.lines().all(|line| line.starts_with("::error ") || !line.contains("##[")));
    assert!(project.files_containing("hunter2").iter().all(|path| !path.starts_with("runs")));

    let junit = project.read(&format!("{}/junit.xml", project.last_run()));
    assert!(junit.contains(r#"tests="4" skipped="1" failures="2""#) && !junit.contains('\0'), "{junit}");
    assert!(
        junit.contains(r#"<testcase name="Paying &amp; &lt;b&gt;" classname="flows/b.flow""#)
            && junit.contains(r#"file="flows/a.flow" line="3""#)
    );
    in_the_report(
        &project,
        r#"
        The page title should be "2 of 4 stories failed · desk"
        The page should contain "<img src=x onerror=alert(1)></script>"
        The page should contain "/gone answered 404"
        The page should contain "button named \"Pay\""
        The page should contain "yam run --story \"Paying & <b>\""
        Run the script "[performance.getEntriesByType('resource').length, ...[...document.querySelectorAll('.card img')].map((it) => it.naturalWidth)].join()" and remember the result as seen
        {seen} should be "0,1280,1280"
        Press "/"
        Press "c"
        Press "a"
        Press "l"
        The page should contain "1 of 4 stories match."
        Press "Tab"
        Press "Tab"
        Press "Enter"
        Run the script "const image = document.querySelector('dialog[open] img'); await image.decode(); return image.naturalWidth" and remember the result as width
        {width} should be 640"#,
    );
}

#[test]
fn diagnostics_become_annotations_with_paths_from_the_checkout() {
    let project = Project::new("//- flows/a,b.flow\nstory: A\n  Clik the 100% pen").with_env("GITHUB_ACTIONS", "true");
    let home = project.home().display().to_string();
    let done = project.with_env("GITHUB_WORKSPACE", &home).yam(&["lint", "--json"]).exits(2);
    assert_eq!(done.json()["ok"], false);
    done.says(
        "::error file=desk/flows/a%2Cb.flow,line=2,endLine=2,col=3,endColumn=7,title=E_NO_MATCH::no sentence starts",
    );
}

#[test]
fn ten_thousand_steps_can_be_filtered() {
    let project = Project::new("//- yam.config.yaml\nadapter: http\n//- data.yaml\nn: 1");
    let story = |story| {
        format!(
            "scenario: Story {story}\n{}{{data.n}} should be less than 7{story}7\n",
            "{data.n} should be 1\n".repeat(99)
        )
    };
    project.write("flows/a.flow", (0..100).map(story).collect::<String>());
    project.succeeds(&["run"]);
    in_the_report(
        &project,
        "The page should contain \"10000 steps\"\nType \"than 7427\" into the search box\nThe page should contain \"1 of 100 stories match.\"",
    );
}

#[test]
fn a_run_that_was_killed_is_reported_as_far_as_it_got() {
    let site = Site::of_pages(&[]);
    let project = Project::new(
        "//- flows/a.flow\nscenario: A\nWait 0 seconds\n//- flows/b.flow\nscenario: B\nWait 0 seconds\nCall the \"hang\" API\n\
         //- flows/c.flow\nscenario: C\nWait 0 seconds\n//- api/hang.yaml\nmethod: GET\nurl: /hang",
    );
    project.write(
        "yam.config.yaml",
        format!("adapter: http\napp: {{baseUrl: '{}'}}\nrun: {{workers: 1, stepTimeoutMs: 60000}}", site.url),
    );
    let run = project.command(&["run", "--run-id", "cut"]).spawn().unwrap();
    eventually("the request hangs", || !site.requests("GET /hang").is_empty());
    kill(run.id(), Signal::KILL);
    Done::of(run);
    project.write("runs/cut/results.jsonl", project.read("runs/cut/results.jsonl") + "{\"runId\":\"c");
    project.yam(&["report"]).exits(1).says("run cut was cut short");
    assert!(project.read("runs/cut/junit.xml").contains(r#"tests="3" skipped="0" failures="0" errors="2""#));
    project.write("flows/b.flow", "scenario: B\nWait 0 seconds");
    project.succeeds(&["run", "--last-failed"]).says("in 2 flows");
}

#[test]
fn junit_is_well_formed_names_each_case_once_and_attaches_the_screenshot() {
    let project = Project::on_page("<script>document.title = 'a\\uffffb\\ufffe'</script>", "Go to \"/\"");
    project
        .write("flows/a.flow", "story: A\nGo to \"/\"\nstory: B\nThe page title should be \"c\"\ntest: All\nA\nA\nB");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {expectTimeoutMs: 100}");
    let checkout = project.home().to_owned();
    let project = project.with_env("CI_PROJECT_DIR", checkout.to_str().unwrap());
    project.yam(&["run", "--run-id", "r"]).exits(1);
    let read = "import xml.etree.ElementTree as xml
for case in xml.parse('runs/r/junit.xml').iter('testcase'): print(case.get('name'), case.findtext('system-out'))";
    let cases = Done::of(project.program("python3").args(["-c", read]).spawn().unwrap()).exits(0).stdout;
    assert_eq!(cases, "A None\nA #2 None\nB [[ATTACHMENT|desk/runs/r/screenshots/B-1.png]]\n");
    assert!(checkout.join("desk/runs/r/screenshots/B-1.png").exists());
}

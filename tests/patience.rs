//! A search for an element ends early only where nothing more can happen on the page.

use crate::support::Project;

const IN_VAIN: &str = "until nothing more could happen";

fn project(script: &str) -> Project {
    let show = "const show = () => (document.body.innerHTML = '<button>Save</button>');";
    let project = Project::on_page(&format!("<p>Wait</p><script>{show}{script}</script>"), "Click the Save button");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 20000}");
    project
}

#[test]
fn a_recording_refuses_as_soon_as_the_page_is_dormant() {
    project("setTimeout(show, 60_000)").yam(&["record", "--all"]).exits(4).says(IN_VAIN);
}

#[test]
fn whatever_could_still_bring_the_element_is_awaited() {
    for script in [
        "setTimeout(show, 2000)",
        "setTimeout('show()', 2000)",
        "scheduler.postTask(show, {delay: 2000})",
        "document.body.animate({color: ['red', 'blue']}, 2000).onfinish = show",
        "new Worker(URL.createObjectURL(new Blob(['postMessage(0); setTimeout(() => postMessage(1), 2000)']))) \
         .onmessage = ({data}) => data && show()",
    ] {
        project(script).succeeds(&["record", "--all"]);
    }
}

#[test]
fn a_replay_gives_up_early_only_on_the_wrong_page() {
    let project = project("show()").recorded();
    project.write("site/deep/other.html", "Nothing");
    project.set_steps("Go to \"/deep/other.html\"\nClick the Save button");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 2000}");
    project.yam(&["run"]).exits(1).says("not recorded on this page").says(IN_VAIN);
    project.set_page("Nothing");
    project.set_steps("Click the Save button");
    project.yam(&["run"]).exits(1).says("2s");
}

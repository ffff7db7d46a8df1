//! What phrases and checks mean on pages built as real applications build them. Each flow has claims that must pass,
//! and others that would pass only on the wrong element.

use crate::support::Project;

/// Records and replays each step as a story of its own. A step that starts with `!` must fail, and all others must pass.
#[track_caller]
fn holds(html: &str, steps: &[&str]) {
    let project = Project::on_page(html, "");
    let run = "{stepTimeoutMs: 3000, expectTimeoutMs: 1000, candidateTimeoutMs: 100, screenshots: never}";
    project.write("yam.config.yaml", format!("app: {{serve: site}}\nrun: {run}"));
    let story = |(at, step): (usize, &&str)| {
        format!("scenario (onFailure=continue): S{at}\nGo to \"/\"\n{}\n", step.trim_start_matches('!'))
    };
    project.write("flows/a.flow", steps.iter().enumerate().map(story).collect::<String>());
    let any_must_fail = steps.iter().any(|step| step.starts_with('!'));
    let recording = project.yam(&["record", "--all"]);
    assert!(if any_must_fail { [4, 5].contains(&recording.code) } else { recording.code == 0 }, "{}", recording.stderr);
    let replay = project.yam(&["run"]).exits(i32::from(any_must_fail));
    let results = project.results();
    for (at, step) in steps.iter().enumerate() {
        let must_fail = step.starts_with('!');
        assert_eq!(recording.stderr.contains(&format!("FAILED  S{at} ")), must_fail, "{step}\n{}", recording.stderr);
        let own: Vec<_> = results.iter().filter(|result| result["story"] == format!("S{at}")).collect();
        assert_eq!(own[0]["status"], "passed", "{}", replay.stderr);
        assert_eq!(own.iter().any(|result| result["status"] == "failed"), must_fail, "{step}\n{}", replay.stderr);
    }
}

#[test]
fn a_noun_is_not_met_by_another_kind_of_element_with_its_name() {
    let html = "<div id=banner><a href=#>Login</a></div><button role=tab>Orders</button><table aria-label=Orders hidden></table>
        <table class='listing tickets'><tr><th>Ticket<th>Summary<tr><td>#1<td>Printer on fire</table>
        <button data-testid=login-dialog-button>Enter</button><output style='opacity:0'>20</output>
        <input placeholder='Search Packages'><div id=ticket><h2>#4</h2><p>Duplicate of #7</div>";
    holds(
        html,
        &[
            "!The Orders table should be visible",
            "!There should be no rows in the tickets table",
            "The tickets table should contain \"Printer on fire\"",
            "!The notice should be visible",
            "!The login dialog should be visible",
            "!The toast should be visible",
            "!The first package should not contain \"acme\"",
            "!The ticket id should contain \"#7\"",
        ],
    );
}

#[test]
fn what_a_heading_or_label_names_is_read_and_not_the_label() {
    let html = "<div class=description><h2>Description</h2><p>It smokes.<p>It burns.</div>
        <div><h3>Versions</h3><div><input><p>Search by range.</div><ul><li>1.1.0</ul></div>
        <table><tr><th>Priority:<td>critical<tr><th>Status:<td><b>new</b> to <b>closed</b></table>
        <h2><a href=#1>#20</a> <a href=#2>open</a></h2>";
    holds(
        html,
        &[
            "The description should contain \"burns\"",
            "The Versions list should contain \"1.1.0\"",
            "The Priority cell should say \"critical\"",
            "The second cell in the row containing \"Status:\" should contain \"closed\"",
            "The link before \"open\" should say \"#20\"",
        ],
    );
}

#[test]
fn a_help_line_names_a_bare_field_and_a_first_line_names_an_option() {
    let html = "<input aria-describedby=help><p id=help>Search for a version by range.</p>
        <input role=combobox aria-label=Package aria-expanded=true><ul role=listbox onclick='o.value = event.target.closest(`li`).id'>
        <li role=option id=long><b>acme-extra</b><div>More</div><li role=option id=short><b>acme</b><div>Helpers</div></ul>
        <output id=o>None</output>";
    holds(
        html,
        &[
            "Type \"1\" into the version search field",
            "Select \"acme\" in the Package field\nThe status should say \"short\"",
            "!Select \"Helpers\" in the Package field",
        ],
    );
}

#[test]
fn a_drawn_slider_is_moved_to_its_number_or_the_step_fails() {
    let html = "<div role=slider tabindex=0 aria-label=Comfort aria-valuenow=4 onkeydown='
        this.ariaValueNow = Math.min(10, +this.ariaValueNow + (event.key == `ArrowUp` ? 2 : -2))'>*****</div>";
    holds(
        html,
        &[
            "Select \"8\" in the Comfort rating\nThe Comfort slider should have the value \"8\"",
            "Select \"0\" in the Comfort rating\nThe Comfort slider should have the value \"0\"",
            "!Select \"7\" in the Comfort rating",
            "!Select \"12\" in the Comfort rating",
        ],
    );
}

#[test]
fn starts_and_ends_are_text_and_the_nearest_part_is_next_to_its_title() {
    let html =
        "<div><div><h6>Setup</h6><button onclick='o.value = `(1.5) set`'>+</button></div><p><button>+</button></div>
        <output id=o>{x} 1.5$</output>";
    holds(
        html,
        &[
            "The status should end with \"1.5$\"\nThe URL should end with \"/\"\nThe status should not start with \"1.5\"",
            "Remember the text of the status as all\nThe status should start with {all}",
            "!The status should end with \"1...\"",
            "Click the button next to Setup\nThe status should start with \"(1.5)\"",
        ],
    );
}

#[test]
fn a_cell_follows_its_column() {
    let table = |head: &str, bob: &str| format!("<table><tr>{head}<tr><td>Ann<td>3<td>4<tr><td>Bob{bob}</table>");
    let step = "Remember the text of the Hours cell in the row containing \"Bob\" as hours";
    let project = Project::on_page(&table("<th>Who<th>Hours<th>Days", "<td>5<td>1"), step).recorded();
    project.set_page(&table("<th>Who<th>Days<th>Hours", "<td>5<td>40"));
    project.succeeds(&["run"]);
    assert_eq!(project.results().last().unwrap()["captured"]["hours"], "40");
    project.set_page(&table("<th>Who<th>Days<th>Weeks", "<td>5<td>1"));
    project.yam(&["run"]).exits(1);
}

#[test]
fn options_are_chosen_from_their_list_and_only_once() {
    let html = "<a href=# onclick='document.title=`link`'>acme</a> <a href=#>zebra</a>
        <ul role=listbox><li role=option onclick='document.title=`option`'>acme<div>Small helpers</div></ul>
        <div style='position:relative;height:30px' onclick='list.hidden=false'>Denmark
          <input role=combobox aria-label='Ships to' style='position:absolute;inset:0;z-index:-1;opacity:0'></div>
        <div id=list role=listbox aria-multiselectable=true hidden>
          <div role=option aria-selected=true onclick='this.ariaSelected=this.ariaSelected!=`true`'>Denmark</div></div>";
    holds(
        html,
        &[
            "Click the acme option\nThe page title should be \"option\"\nThere should be 1 option",
            "!The zebra option should be visible",
            "Select \"Denmark\" in the Ships to select\nThe Denmark option should be selected",
            "The Ships to select should contain \"Denmark\"",
        ],
    );
}

#[test]
fn components_are_named_through_their_slots() {
    let html = "<x-tag>Paid</x-tag><x-tag>Urgent</x-tag>
        <ul role=tree><li role=treeitem aria-expanded=true onclick='document.title=event.target.firstChild.data'>Furniture<ul role=group>
          <li role=treeitem>Chairs<li role=treeitem>Tables<li role=treeitem>Beds<li role=treeitem>Lamps</ul></ul>
        <label>Search <input aria-invalid=true></label><textarea></textarea><details><summary>More</summary></details>
        <script>for (const tag of document.querySelectorAll('x-tag'))
          tag.attachShadow({mode: 'open'}).innerHTML = '<span class=tag><slot></slot></span><button>Remove</button>'</script>";
    holds(
        html,
        &[
            "The Paid tag should be visible",
            "Click the Furniture tree item\nThe page title should be \"Furniture\"",
            "The Furniture tree item should be expanded\nThe More button should be collapsed",
            "!The Search field should be collapsed",
            "The Search field should be invalid\nThe text area should not be invalid",
        ],
    );
}

#[test]
fn an_upload_never_goes_to_a_text_field() {
    let html = "<label>File (at most 256 KB): <input type=file onchange='document.title=files[0].name'></label>
        <label>Description of the file <input></label>";
    holds(html, &["Upload \"yam.config.yaml\" to the file input\nThe page title should be \"yam.config.yaml\""]);
}

#[test]
fn nothing_is_absent_while_the_page_is_still_getting_it() {
    let html = "<input aria-label=Search oninput='clearTimeout(window.pause); pause = later(`vault`)'><p id=found></p>
        <script>const later = (text) => setTimeout(() => fetch('/').then(() => (found.innerHTML += `<a href=#>${text}</a>`)), 600);
        later('shelf'); (function poll() { setTimeout(poll, 50) })()</script>";
    holds(
        html,
        &[
            "!The page should not contain \"shelf\"",
            "!There should be no links",
            "Wait for the shelf link to be visible\nThe page should not contain \"vault\"",
            "!Wait for the shelf link to be visible\nType \"v\" into the Search field\nThe vault link should be absent",
        ],
    );
}

#[test]
fn a_page_that_is_deaf_after_each_scroll_gets_its_click_and_may_copy() {
    let html = "<p style='height:3000px'></p><button onclick='navigator.clipboard.writeText(`x`).then(() => (document.title = `Copied`))'>Copy</button>
        <p style='height:3000px'></p><script>onscroll = () => { document.body.style.pointerEvents = 'none'; clearTimeout(window.rest);
          rest = setTimeout(() => (document.body.style.pointerEvents = ''), 150) }</script>";
    holds(html, &["Scroll to the bottom of the page\nClick the Copy button\nThe page title should be \"Copied\""]);
}

#[test]
fn a_selector_is_the_last_resort_and_a_malformed_one_never_passes() {
    let html = "<svg><rect width=9 height=9 /><rect class=peak x=20 width=9 height=30 onclick='document.title=`peak`' /></svg>";
    let project = Project::on_page(html, "Click the highest bar\nThe page title should be \"peak\"");
    project.write("targets.yaml", "chart.peak: {phrases: the highest bar, css: rect.peak}");
    project.succeeds(&["run"]);
    project.write("targets.yaml", "chart.peak: {phrases: the highest bar, css: 'rect..peak'}");
    project.write("flows/a.flow", "scenario: A\nThe highest bar should be absent");
    project.yam(&["run"]).exits(1).says("not a CSS selector");
}

#[test]
fn a_project_adds_words_of_its_own() {
    let project = Project::on_page(
        "<button aria-label='' onclick='document.title=`weg`'><i class='fa fa-trash'>&nbsp;</i></button>",
        "Click the papierkorb knopf\nThe page title should be \"weg\"",
    );
    let config = "app: {serve: site}\nrun: {stepTimeoutMs: 1500}\n";
    project.write("yam.config.yaml", config);
    project.yam(&["record", "--all"]).exits(4);
    let vocabulary = "bindings: {vocabulary: {nouns: {button: [knopf]}, icons: {trash: {looks: [papierkorb]}}}}";
    project.write("yam.config.yaml", format!("{config}{vocabulary}"));
    project.recorded().succeeds(&["run"]);
}

#[test]
fn a_recording_shows_what_it_inferred_first() {
    let html = "<button>Save &lt;b&gt;</button><div><span>City</span> <input></div>";
    let project = Project::on_page(html, "Click the \"Save <b>\" button\nType \"Oslo\" into the City field");
    project.write("yam.config.yaml", "app: {serve: site}");
    project.succeeds(&["record", "--all"]).says("inferred from the label that stands by it").says("1 was inferred");
    let page = project.read(".yam/record/review.html");
    assert!(page.find("the City field").unwrap() < page.find("Save &lt;b&gt;").unwrap(), "{page}");
    let picture = page.split("<img").nth(1).unwrap().split("src=\"").nth(1).unwrap().split('"').next().unwrap();
    assert!(project.path(&format!(".yam/record/{picture}")).is_file(), "{picture}");
    let binding = project.read("bindings/city-field.yaml");
    assert!(
        binding.starts_with("# the City field on /: textbox \"City\"") && binding.lines().count() < 30,
        "{binding}"
    );
}

#[test]
fn headings_and_columns_are_not_taken_for_what_stands_under_them() {
    let html = "<h1>Library<small>2.4</small></h1><h2>Responses</h2><input placeholder='Filter by tag'>
        <table><thead><tr><td>Code<td>Meaning<tbody><tr><td>200<td><p>Filter by author</p><p>Any</p><tr><td>404<td>Missing</table>";
    holds(
        html,
        &[
            "The first Code should say \"200\"",
            "The Meaning cell in the last row should say \"Missing\"",
            "The Library heading should contain \"2.4\"",
            "The filter box should be visible\nType \"a\" into the filter box",
        ],
    );
    let column = |texts: &str| format!("<div class=col style=width:400px>{texts}</div>");
    let row = column("<div>Carol</div><div>To: Dan</div>") + &column("<div>Password reset</div><div>Hello</div>");
    holds(&format!("<div style=display:flex>{row}</div>"), &["!The first row should not contain \"Password reset\""]);
}

#[test]
fn a_title_a_label_or_an_icon_is_not_the_thing_that_it_names() {
    let html = "<style>section {border: 1px solid; margin: 8px} svg.big {width: 200px; height: 80px}</style>
        <section><h2>Editors</h2><p>Permissions</p>
          <p><svg class='icon icon-image' width=16 height=16><path d='M1 1h14v14H1zM3 12l4-5 3 3 3-2'/></svg></p></section>
        <section><div><b>accuracy</b></div><svg class=big><rect width=90 height=20 /><text y=50>0.81</text></svg></section>
        <section><div><b>loss</b></div><svg class=big><rect width=30 height=20 /><text y=50>0.28</text></svg></section>
        <section><div><b>recall</b></div><p>Could not be drawn</p></section>
        <table><tr><td><a href=#>precision</a><td>0.93<tr><td><a href=#>speed</a><td>12</table>";
    holds(
        html,
        &[
            "The accuracy chart should contain \"0.81\"",
            "!The loss chart should not contain \"0.28\"",
            "!The recall chart should be visible",
            "!The Editors image should be visible",
            "!The precision metric should not contain \"0.93\"",
        ],
    );
}

//! The rarer pointer and key actions.

use crate::support::Project;

#[test]
fn a_click_has_its_keys_its_point_and_its_count() {
    let project = Project::on_page(
        "<script>const say = (text) => out.append(` ${text}`)</script><p id=out></p>\
         <button onclick=\"say(['shift', 'ctrl', 'alt', 'meta'].filter((key) => event[key + 'Key']).join('+') || 'plain')\">Cedar</button>\
         <canvas aria-label=Map role=img width=300 height=2000 onclick=\"say(event.offsetX + 'x' + event.offsetY)\"></canvas>",
        "",
    );
    project.passes(
        "Shift-click the Cedar button\nCtrl-click the Cedar button\nAlt-click the Cedar button\nCmd-click the Cedar button\n\
         Click the Cedar button while holding \"Control+Shift\"\nClick the Cedar button 2 times\n\
         Click the Map image at 120, 40\nClick the Map image at 7, 1900\n\
         The page should contain \"shift ctrl alt meta shift+ctrl plain plain 120x40 7x1900\"",
    );
    project.fails("Click the Map image at 400, 40", "only 300 by 2000 pixels");
}

#[test]
fn keys_go_to_the_focus_and_a_selection() {
    let project = Project::on_page(
        "<form onsubmit='event.preventDefault(); document.title = city.value'><label>City <input id=city value='Old Oslo town'></label></form>\
         <label>Key <input type=password></label><button onclick='setTimeout(() => note.focus(), 200)'>Write</button>\
         <div id=note contenteditable role=textbox aria-label=Note>one <b>two</b>  three two</div>",
        "",
    );
    project.passes(
        r#"Select the text "Oslo" in the City field
        Type "Bergen"
        Press "ArrowLeft" 3 times
        Type "-"
        The City field should have the value "Old Ber-gen town"
        Type "Tromsø" into the City field and press Enter
        The page title should be "Tromsø"
        Click the Write button
        Type "zero "
        Select the text "two three" in the Note field
        Type "2"
        The Note field should say "zero one 2 two"
        Remember "bour-77" as end
        Click the Key field
        Type "har{end}""#,
    );
    assert_eq!(project.files_containing("harbour-77"), [""; 0]);
    project.fails("Type \"lost\"", "an element with the focus is missing");
    project.fails("Select the text \"two\" in the Note field", "that text 2 times");
    project.does_not_compile("Repeat 2 times, press \"Tab\" 3 times", "in two ways");
}

#[test]
fn things_are_scrolled_opened_and_dropped_on() {
    let project = Project::on_page(
        "<section aria-label=Terms><div style='height: 80px; overflow: auto' onscroll=\"document.title = scrollTop > 500 ? 'end' : 'top'\">\
         <p style='height: 900px'>Long</div></section>\
         <details><summary>Shipping</summary>By boat</details><button aria-expanded=false>Stuck</button><button>Plain</button>\
         <section aria-label=Photos ondragover='event.preventDefault()' \
         ondrop='event.preventDefault(); document.title = event.dataTransfer.files[0].name'>Drop here</section>",
        "",
    );
    project.write("id.png", "");
    project.passes(
        "Scroll to the bottom of the Terms section\nThe page title should be \"end\"\n\
         Scroll to the top of the Terms section\nThe page title should be \"top\"\n\
         Expand the Shipping section\nExpand the Shipping section\nThe page should contain \"By boat\"\n\
         Collapse the Shipping section\nThe page should not contain \"By boat\"\n\
         Drop \"id.png\" onto the Photos section\nThe page title should be \"id.png\"",
    );
    project.fails("Expand the Stuck button", "clicked once, and is still collapsed");
    project.fails("Collapse the Plain button", "does not say whether it is expanded");
    project.fails("Drop \"id.png\" onto the Terms section", "not taking dropped files");
    project.fails("Scroll to the bottom of the Privacy section", "Privacy");
}

#[test]
fn a_frame_with_no_name_is_entered_by_its_place() {
    let frame = |name| {
        format!("<iframe srcdoc=\"<button onclick='top.document.title += textContent'>{name}</button>\"></iframe>")
    };
    let project =
        Project::on_page(&format!("{}{}<section><h2>Payment</h2>{}</section>", frame("A"), frame("B"), frame("C")), "");
    project.passes(
        "Switch to the second frame\nClick the B button\nSwitch back to the main page\n\
         Switch to the frame in the Payment section\nClick the C button\nThe page title should be \"StartBC\"",
    );
    project.fails("Switch to the fourth frame", "fourth frame");
}

#[test]
fn a_tab_is_closed_and_cookies_are_cleared() {
    let project = Project::on_page(
        "<a href=?other target=_blank>Terms</a><button onclick=\"document.cookie = 'who=Ann'\">Sign in</button>\
         <script>document.write(document.cookie)</script>",
        "",
    );
    project.passes(
        "Click the Sign in button\nClick the Terms link\nSwitch to the new tab\nThe page should contain \"who=Ann\"\n\
         Close this tab\nThe URL should be \"/\"\nClear the cookies\nRefresh the page\nThe page should not contain \"Ann\"",
    );
    project.fails("Close this tab", "the only tab");
}

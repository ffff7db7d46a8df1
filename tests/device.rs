//! Devices, language, time zone, colour scheme, place, permissions and the clock, by steps and by profiles.

use rustix::process::Signal;

use crate::cleanup::interrupted;
use crate::support::{Project, Site};

/// Shows what it believes as `name=value;`.
pub(crate) const MIRROR: &str = r#"<meta name=viewport content="width=device-width">
    <a href=? target=_blank>Again</a> <button ontouchend="say('input', 'touch')" onclick="say('clicked', event.pointerType)">Book</button><p id=out></p>
    <script>
    const say = (name, value) => out.append(` ${name}=${value};`);
    say('screen', `${innerWidth}x${devicePixelRatio}`);
    say('agent', /iPhone|Android/.exec(navigator.userAgent) ?? 'desktop');
    say('coarse', matchMedia('(pointer: coarse) and (hover: none)').matches);
    say('language', `${navigator.language} ${(1200.5).toLocaleString()}`);
    say('zone', Intl.DateTimeFormat().resolvedOptions().timeZone);
    say('dark', matchMedia('(prefers-color-scheme: dark)').matches);
    say('time', new Date().toISOString().slice(0, 15));
    navigator.permissions.query({name: 'camera'}).then(({state}) => say('camera', state));
    navigator.geolocation.getCurrentPosition(({coords}) => say('place', `${coords.latitude} ${coords.longitude}`), () => say('place', 'unknown'));
    </script>"#;

pub(crate) const FAR_AWAY: &str = r#"Emulate the device "iPhone 15"
    Set the language to "de-DE"
    Set the time zone to "Asia/Tokyo"
    Use dark mode
    Set the location to 59.91, 10.75
    Allow the "camera" permission
    Set the clock to "2031-03-09T20:00:00Z"
    "#;

pub(crate) const IS_FAR_AWAY: &str = r#"The page should contain "screen=393x3; agent=iPhone; coarse=true; language=de-DE 1.200,5; zone=Asia/Tokyo; dark=true; time=2031-03-09T20:0;"
    The page should contain "camera=granted"
    The page should contain "place=59.91 10.75"
    "#;

#[test]
fn steps_set_each_thing_for_the_first_load_and_for_popups() {
    let project = Project::on_page(MIRROR, "").with_env("LANG", "fr_FR.UTF-8").with_env("LANGUAGE", "fr");
    project.passes(&format!(
        "{FAR_AWAY}{IS_FAR_AWAY}Tap the Book button\nThe page should contain \"input=touch; clicked=touch\"\n\
         Remember today as day\n{{day}} should be \"2031-03-10\"\nTap the Again link\nSwitch to the new tab\n{IS_FAR_AWAY}\
         Emulate the device \"Desktop\"\nUse light mode\nDeny the \"location\" permission\nRefresh the page\n\
         The page should contain \"screen=1280x1; agent=desktop; coarse=false\"\nThe page should contain \"dark=false\"\n\
         The page should contain \"place=unknown\""
    ));
    project.passes("The page should contain \"language=en-US 1,200.5\"\nTap the Book button\nThe page should contain \"clicked=mouse\"");
    project.fails(IS_FAR_AWAY, "agent=desktop");
}

#[test]
fn what_does_not_exist_is_refused() {
    let project = Project::on_page(MIRROR, "");
    project.does_not_compile("Emulate the device \"iPhon 15\"", "did you mean `\"iPhone 15\"`?");
    project.does_not_compile("Set the time zone to \"Tokyo\"", "Asia/Tokyo");
    project.does_not_compile("Set the language to \"German\"", "such as de-DE");
    project.does_not_compile("Set the location to 159, 10", "no such place");
    project.does_not_compile("Allow the \"telepathy\" permission", "not a permission");
    project.does_not_compile("Set the clock to \"next week\"", "not a date or a time");
    project.fails("Remember \"Mars/Base\" as zone\nSet the time zone to {zone}", "is not a time zone");
    project.write("yam.config.yaml", "run: {emulate: {device: Pixle 7}}");
    project.yam(&["compile"]).exits(64).says("did you mean `Pixel 7`?");
}

#[test]
fn a_page_that_is_not_made_for_phones_is_still_hit_in_the_right_place() {
    let buttons = "<p style='width: 2400px; height: 1800px'></p><p style='margin-left: 2200px'><button onclick=\"document.title += '1'\">Far</button></p>\
        <button onclick=\"document.title += '2'\">Near</button>";
    for head in ["", "<meta name=viewport content='width=device-width, initial-scale=1'>"] {
        Project::on_page(&format!("{head}{buttons}"), "").passes(
            "Emulate the device \"Pixel 7\"\nTap the Far button\nClick the Near button\nClick the Far button\nTap the Near button\n\
             The page title should be \"Start1212\"",
        );
    }
}

#[test]
fn the_click_that_follows_a_touch_reaches_no_other_element() {
    let page = "<meta name=viewport content='width=device-width'><button ontouchend=\"hidden = true; document.title += ' menu'\">Menu</button>\
        <button onclick=\"document.title += ' deleted'\">Delete</button>";
    Project::on_page(page, "").passes(
        "Emulate the device \"Pixel 7\"\nTap the Menu button\nThe page title should not contain \"deleted\"\n\
        The page title should be \"Start menu\"",
    );
}

#[test]
fn advancing_the_clock_fires_what_falls_due_in_order() {
    let project = Project::on_page(
        r#"<p id=out></p><p id=count></p><p id=work></p><script>
        const start = Date.now();
        const say = (text) => out.append(` ${text}@${Math.round((Date.now() - start) / 60000)}`);
        setTimeout(say, 20 * 60000, 'late');
        setTimeout(() => { say('early'); setTimeout(say, 60000, 'chained') }, 5 * 60000);
        const cancelled = setTimeout(say, 15 * 60000, 'cancelled');
        setTimeout(clearTimeout, 11 * 60000, cancelled);
        setTimeout(say, 30 * 60000 + 1500, 'soon');
        let minutes = 0;
        setInterval(() => (count.textContent = `${++minutes} minutes`), 60000);
        new Worker(URL.createObjectURL(new Blob(['postMessage(" ready"); setTimeout(postMessage, 60000, " worked")']))).onmessage = ({data}) => work.append(data);
        </script>"#,
        "",
    );
    project.passes(
        r#"The page should contain "ready"
        Advance the clock by 10 minutes
        The page should contain "early@5 chained@6 10 minutes ready worked"
        Advance the clock by 20 minutes
        The page should contain "early@5 chained@6 late@20 soon@30 30 minutes" within 5 seconds"#,
    );
    project.fails("Advance the clock by 4 minutes\nThe page should contain \"early\"", "4 minutes");
    project.set_page(
        "<p id=out></p><script>setInterval(() => (out.textContent = new Date().getUTCFullYear()), 10)</script>",
    );
    project.passes(
        "Set the clock to \"2031-06-01\"\nAdvance the clock by 365 days\nThe page should contain \"2032\"\n\
         Refresh the page\nThe page should contain \"2032\"",
    );
}

#[test]
fn every_flow_runs_under_each_profile_or_the_chosen_ones() {
    let project = Project::on_page(
        MIRROR,
        "The page should contain \"zone=Asia/Tokyo\"\nThe page should contain \"agent=Android\"",
    );
    project.write(
        "yam.config.yaml",
        "app: {serve: site}\nrun:\n  expectTimeoutMs: 500\n  emulate: {timeZone: Asia/Tokyo, location: [59.91, 10.75]}\n  \
         profiles: {phone: {device: Pixel 7}, night: {darkMode: true}}",
    );
    let flows = project.yam(&["run", "--json"]).exits(1).json()["flows"].clone();
    assert_eq!(
        [&flows["flows/a.flow [phone]"]["status"], &flows["flows/a.flow [night]"]["status"]],
        ["passed", "failed"]
    );
    let again = project.yam(&["run", "--last-failed", "--json"]).exits(1).json();
    assert_eq!(again["flows"].as_object().unwrap().keys().collect::<Vec<_>>(), ["flows/a.flow [night]"]);
    assert!(project.results().last().unwrap().to_string().contains("dark=true"));
    project.succeeds(&["run", "--profile", "phone"]);
    project.yam(&["run", "--profile", "phon"]).exits(64).says("did you mean `phone`?");
}

#[test]
fn a_resumed_run_is_on_the_same_device_at_the_same_time() {
    let site = Site::of_pages(&[("/", MIRROR)]);
    let project = Project::new("");
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{checkpoints: true}}", site.url));
    project.set_steps(&format!("{FAR_AWAY}GET /waiting\nWait 1 second\n{IS_FAR_AWAY}"));
    interrupted(&project, &site, "GET /waiting", Signal::KILL);
    project.succeeds(&["run", "--resume", "first"]);
}

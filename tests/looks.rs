//! Pictures against their baselines.

use crate::support::Project;

/// Has a spinner, a caret, a late image and a clock.
fn page(colour: &str) -> String {
    format!(
        "<style>@keyframes turn {{ to {{ rotate: 1turn }} }}</style><p style='animation: turn 1s infinite; width: 1em'>|</p>\
         <label>City <input autofocus></label><span role=timer aria-label=Clock id=time></span>\
         <section aria-label=Basket style='background: {colour}; width: 200px; height: 900px'>Two rooms</section>\
         <script>setInterval(() => (time.textContent = 'now ' + Math.random()), 10)</script>"
    )
}

const STEPS: &str =
    "The page should look like \"home\" ignoring the Clock\nThe Basket section should look like \"basket\"";

#[test]
fn only_a_recording_writes_a_baseline_and_only_the_flag_changes_one() {
    let project = Project::on_page(&page("gold"), "The page should look like \"home\"");
    project.yam(&["run", "--update-baselines"]).exits(1).says("there is no baselines/home.png");
    project.fails("The page should look like \"home\"", "keeps changing");
    project.passes(STEPS);
    let basket = || std::fs::read(project.path("baselines/basket.png")).unwrap();
    let first = basket();
    let picture = image::load_from_memory(&first).unwrap().into_rgba8();
    assert_eq!((picture.dimensions(), picture[(100, 890)].0), ((200, 900), [255, 215, 0, 255]));

    project.set_page(&page("orange"));
    project.fails(STEPS, "differs from baselines/home.png");
    project.yam(&["run"]).exits(1).says("home-difference.png");
    let report = project.read(&format!("{}/report.html", project.last_run()));
    assert!(["Baseline", "Seen", "Difference"].iter().all(|caption| report.contains(&format!("alt=\"{caption}\""))));
    assert_eq!(basket(), first);

    project.succeeds(&["run", "--update-baselines"]).says("wrote baselines/basket.png");
    project.succeeds(&["run"]);
    project.set_page(&page("orange; width: 300px !important"));
    project.fails("The Basket section should look like \"basket\"", "is 300 by 900 pixels");
    project.does_not_compile("The page should look like \"../home\"", "cannot name a baseline");
}

#[test]
fn each_profile_has_its_own_baselines() {
    let project = Project::on_page("Rooms", "");
    project.write("yam.config.yaml", "app: {serve: site}\nrun: {profiles: {desk: {}, phone: {device: Pixel 7}}}");
    project.passes("The page should look like \"home\"");
    let width = |path| image::image_dimensions(project.path(path)).unwrap().0;
    assert_eq!([width("baselines/desk/home.png"), width("baselines/phone/home.png")], [1280, 1082]);
}

#[test]
fn a_secret_is_covered_on_a_phone_too() {
    let page = "<p style='margin: 300px 0 0 700px; color: red; font-size: 40px' id=key>harbour-77</p>";
    let project = Project::on_page(page, "").with_env("YAM_INPUT_KEY", "harbour-77");
    project.passes("inputs: key: secret\nEmulate the device \"Pixel 7\"\nThe page should contain {key}\nThe page should look like \"key\"");
    let picture = image::open(project.path("baselines/key.png")).unwrap().into_rgba8();
    assert!(picture.pixels().all(|pixel| pixel[0].abs_diff(pixel[1]) < 50));
}

#[test]
fn a_small_sign_is_not_taken_for_a_smoothed_edge() {
    let page = |total: &str| format!("<p style='font: 12px sans-serif; color: #666'>Total {total}</p>");
    let project = Project::on_page(&page("1.000"), "");
    project.passes("The page should look like \"total\"");
    project.set_page(&page("1,000"));
    project.fails("The page should look like \"total\"", "differs from");
}

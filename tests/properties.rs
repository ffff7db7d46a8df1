//! Promises that must hold on any page, tried on pages made from a seed.

use fastrand::Rng;

use crate::support::{Project, Site};

const QUICK: &str = "app: {serve: site}\nrun: {stepTimeoutMs: 10000, expectTimeoutMs: 0, screenshots: never}";
const WORDS: [&str; 8] = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Oak"];
/// Each of these hides what it is put on.
const HIDING: [&str; 5] = [
    "display: none",
    "visibility: hidden",
    "opacity: 0",
    "position: absolute; left: -9999px",
    "display: block; height: 0; overflow: hidden",
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Markup that has nothing to do with any step.
fn unrelated(random: &mut Rng) -> String {
    let one = |random: &mut Rng| {
        let tag = pick(random, &["p", "h2", "button", "a href=#", "div", "label"]);
        format!("<{tag}>{}</{}>", pick(random, &WORDS), tag.trim_end_matches(" href=#"))
    };
    (0..random.usize(..4)).map(|_| one(random)).collect()
}

/// A story for each case, which opens that case's page and does its step.
fn project_of(steps: &[String], configuration: &str) -> Project {
    let project = Project::empty();
    project.write("yam.config.yaml", configuration);
    let story = |(case, step)| format!("scenario (onFailure=continue): S{case}\nGo to \"/case{case}.html\"\n{step}\n");
    project.write("flows/a.flow", steps.iter().enumerate().map(story).collect::<String>());
    project
}

fn set_page(project: &Project, case: usize, html: &str) {
    project.write(&format!("site/case{case}.html"), format!("<!doctype html><meta charset=utf-8>{html}"));
}

/// Whether each story of the last run passed.
fn passes(project: &Project, stories: usize) -> Vec<bool> {
    let results = project.results();
    let has_passed = |case| {
        let own: Vec<_> = results.iter().filter(|result| result["story"] == format!("S{case}")).collect();
        assert!(own.len() > 1 && own[0]["status"] == "passed", "S{case} did not open its page: {own:?}");
        own.iter().all(|result| result["status"] == "passed")
    };
    (0..stories).map(has_passed).collect()
}

#[test]
fn only_what_has_no_visible_copy_is_absent() {
    let kinds = [
        ("the Retry button", "<button>Retry</button>"),
        ("the \"Retry\" link", "<a href=#>Retry</a>"),
        ("the row containing \"Ann\"", "<table><tr><td>Ann<td>admin</table>"),
        ("the Email field", "<label>Email <input></label>"),
    ];
    let mut random = Rng::with_seed(1);
    let cases: Vec<_> = (0..36).map(|case| (kinds[case % 4], case % 3, random.bool())).collect();
    let claims = ["should be absent", "should be hidden", "should not be visible", "should not be present"];
    let steps: Vec<_> =
        cases.iter().map(|((phrase, _), ..)| format!("{phrase} {}", pick(&mut random, &claims))).collect();
    let project = project_of(&steps, QUICK);
    // The element goes by itself, so the recording sees it first in half of the cases.
    let seeing = |(case, ((phrase, _), ..)): (usize, &((&str, &str), usize, bool))| {
        format!("story: See{case}\nGo to \"/case{case}.html?seen\"\n{phrase} should be visible\n")
    };
    let seen = cases.iter().enumerate().filter(|(_, (.., was_seen))| *was_seen);
    project.write("flows/seen.flow", seen.map(seeing).collect::<String>().replace("story:", "scenario:"));
    for (case, ((_, html), ..)) in cases.iter().enumerate() {
        set_page(&project, case, &format!("<div id=box>{html}</div><script>location.search || box.remove()</script>"));
    }
    project.yam(&["record", "--all"]).exits(0);

    for (case, ((_, html), copies, _)) in cases.iter().enumerate() {
        let mut parts = vec![format!("<div>{html}</div>"); *copies];
        parts.extend(
            (0..random.usize(..2)).map(|_| format!("<div style='{}'>{html}</div>", pick(&mut random, &HIDING))),
        );
        parts.push(unrelated(&mut random));
        random.shuffle(&mut parts);
        set_page(&project, case, &parts.concat());
    }
    let done = project.yam(&["run", "--flow", "flows/a.flow"]).exits(1);
    let expected: Vec<bool> = cases.iter().map(|(_, copies, _)| *copies == 0).collect();
    assert_eq!(passes(&project, cases.len()), expected, "{}", done.stderr);
}

#[test]
fn every_and_no_agree_with_the_check_of_each_member() {
    let predicates =
        ["be enabled", "be disabled", "be expanded", "contain \"er\"", "have the \"title\" attribute \"\""];
    let marks = ["", "", "disabled", "aria-disabled=true", "aria-expanded=true", "title=''"];
    let mut random = Rng::with_seed(2);
    let (mut steps, mut pages) = (Vec::new(), Vec::new());
    for case in 0..15 {
        let predicate = predicates[case % predicates.len()];
        let names = random.choose_multiple(WORDS, 2);
        let html: String =
            names.iter().map(|name| format!("<button {}>{name}</button>", pick(&mut random, &marks))).collect();
        steps.extend(["Every", "No"].map(|quantifier| format!("{quantifier} button should {predicate}")));
        for not in ["", "not "] {
            steps.extend(names.iter().map(|name| format!("The {name} button should {not}{predicate}")));
        }
        pages.extend(std::iter::repeat_n(html, 6));
    }
    let project = project_of(&steps, QUICK);
    pages.iter().enumerate().for_each(|(case, html)| set_page(&project, case, html));
    project.yam(&["record", "--all"]).exits(5);
    project.yam(&["run"]).exits(1);
    let passed = passes(&project, steps.len());
    assert!(passed.iter().filter(|passed| **passed).count() > steps.len() / 3);
    for (case, outcomes) in passed.chunks(6).enumerate() {
        let [every, no, first, second, not_first, not_second] = outcomes[..] else { panic!() };
        let about = format!("{} on {}", steps[6 * case], pages[6 * case]);
        // Neither holds where the check cannot be judged.
        assert!(![first && not_first, second && not_second].contains(&true), "{about}");
        assert_eq!((every, no), (first && second, not_first && not_second), "{about}");
    }
}

#[test]
fn a_removed_target_is_refused_and_unrelated_nodes_change_nothing() {
    let kinds = [
        ("the Save button", "<button data-is=right>Save</button>", "<button>Save draft</button>"),
        ("the Next link", "<a href=#n data-is=right>Next</a>", "<a href=#p>Previous</a>"),
        (
            "the Terms checkbox",
            "<label>Terms <input type=checkbox data-is=right></label>",
            "<label>News <input type=checkbox></label>",
        ),
        (
            "the Remove button in the item containing \"Ann\"",
            "<ul><li>Ann <button data-is=right>Remove</button></ul>",
            "<ul><li>Anna <button>Remove</button></ul>",
        ),
    ];
    let marking = "<title>nothing</title><script>onclick = (event) => (document.title = event.target.dataset.is ?? 'wrong')</script>";
    let mut random = Rng::with_seed(3);
    let cases: Vec<_> = (0..16).map(|case| (kinds[case % 4], case % 8 < 4)).collect();
    let steps: Vec<_> = cases.iter().map(|((phrase, ..), _)| format!("Click {phrase}")).collect();
    let configuration = QUICK.replace("10000", "1500") + "\nbindings: {ignoreAttributes: [data-is]}";
    let project = project_of(&steps, &configuration);
    let with_titles = |story: &str| {
        format!(
            "scenario (onFailure=continue): S{story}scenario: T{}\nRemember the page title as clicked\n",
            story.split('\n').next().unwrap()
        )
    };
    let flow: String =
        project.read("flows/a.flow").split("scenario (onFailure=continue): S").skip(1).map(with_titles).collect();
    project.write("flows/a.flow", flow);
    for (case, ((_, target, neighbour), _)) in cases.iter().enumerate() {
        set_page(&project, case, &format!("{marking}{target}{neighbour}{}", unrelated(&mut random)));
    }
    project.yam(&["record", "--all"]).exits(0);

    for (case, ((_, target, neighbour), stays)) in cases.iter().enumerate() {
        let [before, between, after] = [(); 3].map(|()| unrelated(&mut random));
        let target = if *stays { target } else { "" };
        set_page(&project, case, &format!("{marking}{before}{target}{between}{neighbour}{after}"));
    }
    let done = project.yam(&["run", "--heal"]).exits(1);
    let results = project.results();
    let clicked: Vec<_> = results.iter().filter_map(|result| result["captured"]["clicked"].as_str()).collect();
    let expected: Vec<_> = cases.iter().map(|(_, stays)| if *stays { "right" } else { "nothing" }).collect();
    assert_eq!(clicked, expected, "{}", done.stderr);
    assert!(results.iter().all(|result| result["status"] != "healed"), "{}", done.stderr);
}

/// Each fault strikes once, at the event that the address names for it.
const UNRULY_PAGE: &str = "<div id=box><button>Order</button></div><script>
    const faults = {
      redraw: () => (box.innerHTML = '<button>Order</button>'),
      move: () => (box.style.marginTop = parseInt(box.style.marginTop || 0) + 60 + 'px'),
      cover: () => { const veil = document.body.appendChild(document.createElement('div'));
        veil.style = 'position: fixed; inset: 0'; setTimeout(() => veil.remove(), 80); },
      disable: () => { const button = box.firstChild; button.disabled = true; setTimeout(() => (button.disabled = false), 80); },
      stall: () => { for (const until = Date.now() + 300; Date.now() < until; ); },
      reload: () => location.replace(location.pathname + '?' + location.search.slice(1).split('&')[0]),
    };
    const [[, story], ...plan] = new URLSearchParams(location.search);
    for (const [type, fault] of plan) addEventListener(type, faults[fault], { once: true });
    for (const type of ['pointerdown', 'click'])
      box.addEventListener(type, (event) => event.target.matches('button') && navigator.sendBeacon(`/got/${story}/${type}`));
    </script>";

#[test]
fn whatever_the_page_does_a_click_arrives_at_most_once() {
    let events = ["load", "pointerover", "pointermove", "pointerdown", "mousedown", "focusin", "pointerup", "click"];
    let faults = ["redraw", "move", "cover", "disable", "stall", "reload"];
    let site = Site::of_pages(&[("/", UNRULY_PAGE)]);
    let project = Project::empty();
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\nrun: {{screenshots: never}}", site.url));
    project.write("flows/a.flow", "scenario: Calm\nGo to \"/?story=calm\"\nClick the Order button");
    project.yam(&["record", "--all"]).exits(0);

    let mut random = Rng::with_seed(4);
    let mut story = |case| {
        let plan: String = (0..random.usize(1..4))
            .map(|_| format!("&{}={}", pick(&mut random, &events), pick(&mut random, &faults)))
            .collect();
        format!("scenario (onFailure=continue): S{case}\nGo to \"/?story={case}{plan}\"\nClick the Order button\n")
    };
    let stories: Vec<String> = (0..40).map(&mut story).collect();
    project.write("flows/a.flow", stories.concat());
    let done = project.yam(&["run"]);
    let mut pressed = 0;
    for (case, passed) in passes(&project, stories.len()).into_iter().enumerate() {
        let [presses, clicks] =
            ["pointerdown", "click"].map(|it| site.requests(&format!("POST /got/{case}/{it}")).len());
        assert!(
            presses <= 1 && clicks <= 1,
            "{presses} presses and {clicks} clicks in\n{}{}",
            stories[case],
            done.stderr
        );
        assert!(!passed || presses == 1, "it passed with no press in\n{}{}", stories[case], done.stderr);
        pressed += presses;
    }
    assert!(pressed > 30, "{}", done.stderr);
}

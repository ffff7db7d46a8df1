//! What the manual shows really works. Each page's blocks go, in order, through a copy of the example project.
//!
//! A `flow` or `yaml` block is a file, named by a comment on its first line. An `sh` block is run, and a line that ends
//! in `# exits N` must.

use crate::support::{Done, Project, repository};

fn pages() -> Vec<String> {
    let manual = std::fs::read_dir(repository("docs")).unwrap().flatten().map(|page| page.path());
    let manual = manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([repository("README.md")]);
    manual.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Building Yam is what runs this test.
fn script(block: &str) -> String {
    let line = |line: &str| match line.split_once("# exits ") {
        Some((command, rest)) => format!("code=0; {command}|| code=$?; test $code = {}\n", &rest[..1]),
        None => format!("{line}\n"),
    };
    block.lines().filter(|line| !line.starts_with("scripts/") && !line.starts_with("cargo ")).map(line).collect()
}

fn check(half: usize) {
    let mut shown = pages();
    shown.retain(|page| blocks(page).any(|(kind, _)| ["flow", "yaml", "sh"].contains(&kind)));
    for page in shown.iter().skip(half).step_by(2) {
        let project = Project::empty().with_env("DESK_PIN", "4711-harbour").with_env("YAM_INPUT_GUEST", "Mira");
        project.yam(&["init", "--example"]).exits(0);
        std::fs::remove_dir_all(project.path("flows")).unwrap();
        project.write("yam.config.yaml", "app: {serve: site}\nrun: {stepTimeoutMs: 4000}");
        for (kind, block) in blocks(page) {
            let path = block.lines().next().and_then(|line| line.strip_prefix("# "));
            match kind {
                "flow" | "yaml" => project.write(path.unwrap_or_else(|| panic!("no path in {block}")), block),
                "csv" => project.write("guests.csv", block),
                "sh" => {
                    drop(Done::of(project.program("bash").args(["-exc", &script(block)]).spawn().unwrap()).exits(0))
                }
                _ => {}
            }
        }
        let has_flows = blocks(page).any(|(kind, _)| kind == "flow");
        project.yam(if has_flows { &["record", "--all"] } else { &["lint"] }).exits(0);
    }
}

#[test]
fn one_half_of_the_pages() {
    check(0);
}

#[test]
fn the_other_half_of_the_pages() {
    check(1);
}

#[test]
fn every_command_and_option_in_the_prose_exists() {
    let (project, pages) = (Project::empty(), pages());
    let prose = pages.iter().flat_map(|page| page.split("```").step_by(2));
    let commands =
        prose.flat_map(|text| text.split('`').skip(1).step_by(2)).filter_map(|code| code.strip_prefix("yam "));
    let commands: std::collections::BTreeSet<&str> = commands.map(|code| code.split(" -- ").next().unwrap()).collect();
    assert!(commands.len() > 40);
    for command in commands {
        let words = command.split([' ', '[', ']', '\n']);
        let is_plain = |word: &&str| word.starts_with(char::is_lowercase) && word.chars().all(char::is_alphabetic);
        let name: Vec<&str> = words.clone().take_while(is_plain).chain(["--help"]).collect();
        let help = project.yam(&name).exits(0).stdout;
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(help.contains(option), "yam {command}");
        }
    }
}

#[test]
fn the_sentences_for_playwrights_calls_compile() {
    let page = std::fs::read_to_string(repository("docs/playwright.md")).unwrap();
    let table = page.split("| Playwright | Yam |").nth(1).unwrap();
    let cells = table.lines().filter_map(|row| row.split(" | ").nth(1));
    let sentences: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    assert!(sentences.len() > 40);
    Project::on_page("", &sentences.join("\n")).yam(&["compile"]).exits(0);
}

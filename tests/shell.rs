//! Yam among other programs: help, completions, colours, pipes and schemas.

use crate::support::{Done, Project, repository};

#[track_caller]
fn bash(project: &Project, script: &str) -> Done {
    Done::of(project.program("bash").args(["-c", script]).spawn().unwrap())
}

#[test]
fn every_command_has_help_with_an_example() {
    let (project, mut pending, mut seen) = (Project::empty(), vec![String::new()], 0);
    while let Some(command) = pending.pop() {
        let help = bash(&project, &format!("yam {command} --help")).exits(0).says("Example").stdout;
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        pending.extend(listed.map(|line| format!("{command} {}", line.split_whitespace().next().unwrap())));
        seen += 1;
    }
    assert!(seen > 30);
}

#[test]
fn bash_completes_commands_and_options() {
    let complete = |words: &str, last: &str, before: &str| {
        let call =
            format!("COMP_WORDS=({words} {last}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _yam yam {last} {before}");
        bash(&Project::empty(), &format!("source <(yam completions bash); {call}; echo ${{COMPREPLY[@]}}"))
            .exits(0)
            .stdout
    };
    assert_eq!(
        (complete("yam", "b", "yam"), complete("yam run", "--sha", "run")),
        ("bindings\n".into(), "--shard\n".into())
    );
}

#[test]
fn colours_are_for_terminals_and_a_reader_may_leave() {
    let project = Project::new("//- flows/a.flow\nstory: A\n  Clik the pen").with_env("TERM", "xterm");
    let on_a_terminal =
        |prefix: &str| bash(&project, &format!("{prefix} script -qec 'yam lint' /dev/null")).exits(2).stdout;
    assert!(on_a_terminal("env -u NO_COLOR").contains("\x1b[") && !on_a_terminal("NO_COLOR=1").contains('\x1b'));
    assert!(!project.yam(&["lint"]).stderr.contains('\x1b'));
    for command in ["lint --json", "help flows", "completions zsh", "--help", "status"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut yam = project.command(&command.split(' ').collect::<Vec<_>>());
        let done = Done::of(yam.stdout(writer).spawn().unwrap());
        assert!([0, 2].contains(&done.code) && !done.stderr.contains("panicked"), "{command}: {}", done.stderr);
        bash(&project, &format!("yam {command} >&- 2>&-")).exits(done.code);
    }
}

#[test]
fn the_schemas_take_what_yam_takes_and_refuse_a_misspelt_key() {
    let project = Project::empty();
    project.yam(&["init", "--example"]).exits(0);
    let project = project.recorded();
    project.write("api/a.yaml", "method: POST\nurl: /a\nheaders: {X-Count: 2}\njson: [1]");
    project.write("wrong.yaml", "run: {wokers: 2}");
    let validate = |schema: &str, files: &str| {
        bash(
            &project,
            &format!("node {} schemas/yam-{schema}.json {files}", repository("tests/support/validate.mjs").display()),
        )
    };
    validate("config", "yam.config.yaml").exits(0);
    validate("request", "api/a.yaml").exits(0);
    validate("binding", "bindings/*.yaml").exits(0);
    validate("config", "wrong.yaml").exits(1).says("wokers");
}

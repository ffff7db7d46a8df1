//! A project in a temporary folder, and the binary run in it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const HASTY: &str = "app: {serve: site}\nrun: {stepTimeoutMs: 2000, screenshots: never}";
const PATIENT: &str = "app: {serve: site}\nrun: {stepTimeoutMs: 30000, screenshots: never}";

pub(crate) struct Project {
    folder: TempDir,
    environment: Vec<(String, String)>,
}

pub(crate) struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// Each file of the fixture starts with a line `//- path`. An empty configuration is added if it has none.
    pub(crate) fn new(fixture: &str) -> Self {
        let project = Self::empty();
        project.write("yam.config.yaml", "");
        for (path, text) in fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            project.write(path.trim(), text);
        }
        project
    }

    pub(crate) fn empty() -> Self {
        let project =
            Self { folder: tempfile::Builder::new().prefix("yt").tempdir().unwrap(), environment: Vec::new() };
        std::fs::create_dir(project.temporary()).unwrap();
        std::fs::create_dir(project.path("")).unwrap();
        project
    }

    /// One page, served by Yam, and one scenario on it. Steps that are meant to fail do so in two seconds.
    pub(crate) fn on_page(html: &str, steps: &str) -> Self {
        let project = Self::new(&format!("//- flows/a.flow\nscenario: A\n{steps}"));
        project.write("yam.config.yaml", HASTY);
        project.set_page(html);
        project
    }

    /// For a client's script that serves the application itself, with `serve`.
    pub(crate) fn for_an_agent() -> Self {
        Self::new(
            "//- yam.config.yaml\napp: {baseUrl: 'http://127.0.0.1:8123'}\nrun: {stepTimeoutMs: 4000, screenshots: never}",
        )
    }

    pub(crate) fn set_page(&self, html: &str) {
        self.write("site/index.html", format!("<!doctype html><meta charset=utf-8><title>Start</title>{html}"));
    }

    pub(crate) fn with_env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Holds the project and its `TMPDIR`.
    pub(crate) fn home(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn temporary(&self) -> PathBuf {
        self.home().join("t")
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.home().join("desk").join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub(crate) fn json_lines(&self, path: &str) -> Vec<Value> {
        self.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The folder of the last run.
    pub(crate) fn last_run(&self) -> String {
        self.json(".yam/last-run")["directory"].as_str().unwrap().to_owned()
    }

    pub(crate) fn results(&self) -> Vec<Value> {
        self.json_lines(&format!("{}/results.jsonl", self.last_run()))
    }

    /// The last run's results, each as `step id: status`, with the class of a failure.
    pub(crate) fn statuses(&self) -> Vec<String> {
        let line = |result: &Value| {
            let class = result["failure"]["class"].as_str().map(|class| format!(" {class}")).unwrap_or_default();
            format!("{}: {}{class}", result["stepId"].as_str().unwrap(), result["status"].as_str().unwrap())
        };
        self.results().iter().map(line).collect()
    }

    /// The paths, from the project, of the files that hold the text.
    pub(crate) fn files_containing(&self, text: &str) -> Vec<String> {
        let files =
            walkdir::WalkDir::new(self.path("")).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let holding = files.filter(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains(text));
        holding.map(|file| file.path().strip_prefix(self.path("")).unwrap().display().to_string()).collect()
    }

    /// Another program, in the project's folder and with its environment.
    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("YAM_") || name == "GITHUB_ACTIONS") {
            command.env_remove(name);
        }
        // This tries any test in another browser, as in `TEST_BROWSER=firefox-esr scripts/test mocks`.
        command.envs(std::env::var_os("TEST_BROWSER").map(|browser| ("YAM_BROWSER", browser)));
        command.current_dir(self.path("")).env("TMPDIR", self.temporary());
        let binaries = Path::new(env!("CARGO_BIN_EXE_yam")).parent().unwrap().display();
        command.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())).envs(self.environment.clone());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_yam"));
        command.args(arguments);
        command
    }

    pub(crate) fn yam(&self, arguments: &[&str]) -> Done {
        Done::of(self.command(arguments).spawn().unwrap())
    }

    /// What a script returns that drives `yam <arguments>` with the official SDK. Only loopback can be reached.
    #[track_caller]
    pub(crate) fn as_mcp_client(&self, arguments: &[&str], script: &str) -> Value {
        let mut command = self.program("timeout");
        command.args([
            "120",
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            "ip link set lo up && exec node \"$@\"",
            "sh",
        ]);
        command.arg(super::repository("tests/support/mcp_client.mjs")).args([script, "yam"]).args(arguments);
        Done::of(command.spawn().unwrap()).exits(0).json()
    }

    /// Leaves a copy of the last recording's pictures in the folder that `SCREENS` names, for a person to look at.
    pub(crate) fn keep_pictures(&self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENS") else { return };
        for file in std::fs::read_dir(self.path(".yam/record/screenshots")).into_iter().flatten().flatten() {
            let copy = Path::new(&folder).join(format!("{name}-{}", file.file_name().display()));
            std::fs::copy(file.path(), copy).unwrap();
        }
    }

    /// Makes these steps the project's one scenario.
    pub(crate) fn set_steps(&self, steps: &str) {
        self.write("flows/a.flow", format!("scenario: A\n{steps}"));
    }

    /// Runs a command that must pass. The limit that keeps failures short is lifted, so a busy machine cannot fail it.
    #[track_caller]
    pub(crate) fn succeeds(&self, arguments: &[&str]) -> Done {
        if !std::fs::read(self.path("yam.config.yaml")).is_ok_and(|config| config == HASTY.as_bytes()) {
            return self.yam(arguments).exits(0);
        }
        self.write("yam.config.yaml", PATIENT);
        let done = self.yam(arguments).exits(0);
        self.write("yam.config.yaml", HASTY);
        done
    }

    /// The steps pass when they are recorded, and again when they are replayed.
    #[track_caller]
    pub(crate) fn passes(&self, steps: &str) -> Done {
        self.set_steps(steps);
        self.succeeds(&["record", "--all"]);
        self.succeeds(&["run"])
    }

    /// The steps fail for this reason. They are recorded, since that performs them without needing their bindings.
    #[track_caller]
    pub(crate) fn fails(&self, steps: &str, reason: &str) -> Done {
        self.set_steps(steps);
        let done = self.yam(&["record", "--all"]);
        assert!(matches!(done.code, 4 | 5), "exit {}\n{}", done.code, done.stderr);
        done.says(reason)
    }

    #[track_caller]
    pub(crate) fn does_not_compile(&self, steps: &str, reason: &str) -> Done {
        self.set_steps(steps);
        self.yam(&["compile"]).exits(2).says(reason)
    }

    #[track_caller]
    pub(crate) fn recorded(self) -> Self {
        self.succeeds(&["record", "--all"]);
        self
    }
}

impl Done {
    pub(crate) fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text) || self.stdout.contains(text),
            "no {text:?} in\n{}{}",
            self.stderr,
            self.stdout
        );
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}{}", self.stdout, self.stderr))
    }
}

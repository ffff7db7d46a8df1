//! The files that Playwright Test is given: a spec with a test for each flow, and the project's configuration pointed at it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use yam_executor::{Flow, Project};
use yam_formats::Problem;
use yam_formats::plan::step::{Setting, StepKind};

const MODULES: [(&str, &str); 7] = [
    ("messages.ts", include_str!("messages.js")),
    ("bridge.ts", include_str!("bridge.js")),
    ("browser.ts", include_str!("browser.js")),
    ("configure.ts", include_str!("configure.js")),
    ("reporter.ts", include_str!("reporter.js")),
    ("requests.ts", include_str!("requests.js")),
    ("steps.ts", include_str!("steps.js")),
];

/// The endings of a configuration file, in the order in which Playwright looks for them.
const ENDINGS: [&str; 6] = ["ts", "js", "mts", "mjs", "cts", "cjs"];

/// The generated files. Dropping it removes them.
pub(super) struct Spec {
    /// The generated configuration. It lies beside the project's own, so that the paths in that keep their meaning.
    pub config: PathBuf,
    pub reporter: PathBuf,
    _files: (NamedTempFile, TempDir),
}

fn quoted(path: &Path) -> Value {
    path.to_string_lossy().into()
}

impl Spec {
    pub(super) fn write(project: &Project, flows: &[Flow]) -> Result<Self, Problem> {
        let root = &project.root;
        let fixtures = project.config.run.fixtures.as_ref().map(|path| root.join(path));
        if let Some(missing) = fixtures.as_ref().filter(|path| !path.is_file()) {
            let message = format!("`run.fixtures` names {}, which is not a file", missing.display());
            return Err(Problem::usage("host-not-ready", message, "name the module that exports the project's `test`"));
        }
        let candidates =
            root.ancestors().flat_map(|folder| ENDINGS.map(|it| folder.join(format!("playwright.config.{it}"))));
        let own = candidates.into_iter().find(|path| path.is_file());
        let write = || {
            std::fs::create_dir_all(root.join(".yam"))?;
            let folder = tempfile::Builder::new().prefix("playwright-").tempdir_in(root.join(".yam"))?;
            for (name, source) in MODULES {
                std::fs::write(folder.path().join(name), source)?;
            }
            let test = fixtures.as_deref().map_or("@playwright/test".into(), quoted);
            std::fs::write(folder.path().join("flows.spec.ts"), spec(project, flows, &test))?;
            let ending = format!(".config.{}", own.as_ref().and_then(|own| own.extension()?.to_str()).unwrap_or("ts"));
            let beside = own.as_deref().and_then(Path::parent).unwrap_or(root);
            let config = tempfile::Builder::new().prefix(".yam-").suffix(&ending).tempfile_in(beside)?;
            let lines = [
                own.as_deref().map_or("const own = {};".to_owned(), |own| format!("import own from {};", quoted(own))),
                format!("import {{ configure }} from {};", quoted(&folder.path().join("configure.ts"))),
                format!("export default configure(own, {});\n", quoted(folder.path())),
            ];
            std::fs::write(config.path(), lines.join("\n"))?;
            let reporter = folder.path().join("reporter.ts");
            Ok(Self { config: config.path().to_owned(), reporter, _files: (config, folder) })
        };
        write().map_err(|error| Problem::cannot_write(root, &error))
    }
}

/// The source of the spec. Names go in as JSON, so that none can be read as code.
fn spec(project: &Project, flows: &[Flow], test: &Value) -> String {
    let stories = project.stories();
    let one = |(index, flow): (usize, &Flow)| {
        let tags = flow.stories.iter().filter_map(|name| stories.get(name.as_str())).flat_map(|story| &story.meta.tags);
        let tags: std::collections::BTreeSet<String> = tags.map(|tag| format!("@{tag}")).collect();
        format!(
            "test({}, {}, flow(test, {}, {index}));\n",
            json!(flow.name),
            json!({"tag": tags}),
            quoted(&project.root)
        )
    };
    let tests: String = flows.iter().enumerate().map(one).collect();
    // The browser takes a language from only one client, and Playwright always gives it one.
    let language = if sets_the_language(project) { "test.use({ locale: \"\" });\n" } else { "" };
    format!(
        "import {{ test }} from {test};\nimport {{ flow }} from \"./bridge.js\";\n\n\
         test.skip(({{ browserName }}) => browserName !== \"chromium\", \"Yam drives Chromium only\");\n{language}{tests}"
    )
}

fn sets_the_language(project: &Project) -> bool {
    let run = &project.config.run;
    let mut steps = project.plan.stories.iter().flat_map(|story| story.all_steps());
    run.profiles.values().chain([&run.emulate]).any(|profile| profile.language.is_some())
        || steps
            .any(|step| matches!(&step.kind, StepKind::Emulate(setting) if matches!(**setting, Setting::Language(_))))
}

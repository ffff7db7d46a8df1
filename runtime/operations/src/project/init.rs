//! `yam init`.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};
use yam_formats::config::{AdapterName, Environment, FILE_NAMES, schema};
use yam_formats::disk::Keep;
use yam_formats::{Problem, canonical, disk, near};

use super::agents;

const EXAMPLE_FLOWS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples/booking/flows");
const EXAMPLE_SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples/booking/site");
const EXAMPLE_CONFIG: &str = include_str!("../../../../examples/booking/yam.config.yaml");
const EXAMPLE_DATA: &str = include_str!("../../../../examples/booking/data.yaml");

const FOLDERS: [&str; 5] = ["flows", "bindings", "api", "steps", "runs"];
const IGNORED: &str = ".yam/\nruns/\nrecord-report.json\n";
const FIRST_FLOW: &str = r#"# One sentence is one step. `yam help flows` lists them all.
scenario: The front page opens
  Go to "/"
  There should be at least 1 element
"#;
const FIRST_REQUEST_FLOW: &str = "scenario: The front page answers\n  Call the \"front-page\" API\n";
const FIRST_TERMINAL_FLOW: &str = "scenario: The shell can count\n  Type \"expr 40 + 2\" into the terminal\n  Press \"Enter\"\n  The terminal should contain \"42\"\n";
const FIRST_DATA: &str = r#"# Values that flows read as {data.user.email}. "${NAME}" is taken from the environment.
# user:
#   email: mira@example.com
#   password: "${APP_PASSWORD}"
# secrets: [user.password]
"#;

#[derive(Clone, Debug, Default)]
pub struct InitRequest {
    pub folder: PathBuf,
    pub example: bool,
    pub name: Option<String>,
    pub adapter: Option<String>,
    pub url: Option<String>,
    /// The endpoints, each as `name=url` or `name=url@kind`.
    pub endpoints: Vec<String>,
    pub force: bool,
    pub only_schemas: bool,
    /// Coding agents are set up too. In a project that exists, nothing else is written.
    pub for_agents: bool,
}

/// Creates a project, and gives the paths of the files that it wrote.
pub fn init(request: &InitRequest) -> Result<Vec<String>, Problem> {
    let root = &request.folder;
    let write =
        |(path, content): (String, Vec<u8>)| disk::replace(&root.join(&path), content, Keep::Shared).map(|()| path);
    if request.only_schemas {
        return schemas(root).into_iter().map(write).collect();
    }
    let for_agents = if request.for_agents { agents::files(root)? } else { Vec::new() };
    if request.for_agents && yam_queries::is_root(root) && !request.force {
        return for_agents.into_iter().map(write).collect();
    }
    let mut files = if request.example { example() } else { fresh(request)? };
    let taken = files.iter().map(|(path, _)| path.as_str()).chain(FILE_NAMES).find(|path| root.join(path).exists());
    if !request.force
        && let Some(path) = taken
    {
        let message = format!("{} exists already", root.join(path).display());
        return Err(Problem::usage("project-exists", message, "choose another folder, or pass --force to overwrite"));
    }
    files.extend((!root.join(".gitignore").exists()).then(|| (".gitignore".to_owned(), IGNORED.into())));
    for folder in FOLDERS.map(|folder| root.join(folder)) {
        std::fs::create_dir_all(&folder).map_err(|error| Problem::cannot_write(&folder, &error))?;
    }
    files[0].1.splice(..0, format!("# yaml-language-server: $schema={}\n", schema_path("config")).bytes());
    files.into_iter().chain(schemas(root)).chain(for_agents).map(write).collect()
}

fn schema_path(name: &str) -> String {
    format!("schemas/yam-{name}.json")
}

/// The JSON schema files, with the settings that make VS Code use them unless the folder has settings of its own.
fn schemas(root: &Path) -> Vec<(String, Vec<u8>)> {
    const SETTINGS: &str = ".vscode/settings.json";
    let globs = [("config", "yam.config.y*ml"), ("request", "api/**/*.yaml"), ("binding", "bindings/**/*.yaml")];
    let by_schema: Value = globs.into_iter().map(|(name, glob)| (format!("./{}", schema_path(name)), glob)).collect();
    let settings = (SETTINGS.to_owned(), canonical::file_text(&json!({"yaml.schemas": by_schema})));
    let all = schema::all().into_iter().map(|(name, text)| (schema_path(name), text));
    all.chain((!root.join(SETTINGS).exists()).then_some(settings)).map(|(path, text)| (path, text.into())).collect()
}

/// The files of the example project. The configuration comes first, here and in [`fresh`].
fn example() -> Vec<(String, Vec<u8>)> {
    let inside = |folder: &'static str, dir: Dir<'static>| {
        dir.files()
            .map(|file| {
                (Path::new(folder).join(file.path()).to_string_lossy().into_owned(), file.contents().to_owned())
            })
            .collect::<Vec<_>>()
    };
    let top = vec![(FILE_NAMES[0].to_owned(), EXAMPLE_CONFIG.into()), ("data.yaml".to_owned(), EXAMPLE_DATA.into())];
    [top, inside("flows", EXAMPLE_FLOWS), inside("site", EXAMPLE_SITE)].concat()
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn with_scheme(url: &str) -> String {
    quoted(&if url.contains("://") { url.to_owned() } else { format!("http://{url}") })
}

fn fresh(request: &InitRequest) -> Result<Vec<(String, Vec<u8>)>, Problem> {
    let folder = std::path::absolute(&request.folder).unwrap_or_default();
    let name =
        request.name.clone().unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let mut probe = yam_formats::config::Config::default();
    let adapter = request.adapter.as_deref().unwrap_or(probe.adapter.as_str());
    probe.adapter = AdapterName::parse(adapter).ok_or_else(|| {
        let next = near::hint(adapter, yam_adapters::ADAPTERS.map(|(name, _)| name.as_str()), "the adapters are")
            .unwrap_or_default();
        Problem::usage("no-adapter", format!("there is no adapter named \"{adapter}\""), next)
    })?;
    let capabilities = crate::running::testbed::capabilities_of(&probe);
    // A terminal has no program until its user names one.
    if !capabilities.runs_a_program {
        yam_adapters::adapter(&request.folder, &probe, &Default::default())?;
    }
    let url = with_scheme(request.url.as_deref().unwrap_or("http://localhost:3000"));
    let mut config = format!(
        "project: {}\nadapter: {adapter}\n\napp:\n  baseUrl: {url}\n  \
         # Yam can start the application for a run, and stop it afterwards:\n  # start: [npm, run, dev]\n",
        quoted(&name)
    );
    let first_files: &[(&str, &str)] = if capabilities.runs_a_program {
        config += "  launch:\n    path: sh\n";
        &[("flows/first.flow", FIRST_TERMINAL_FLOW)]
    } else if capabilities.has_screen {
        &[("flows/front-page.flow", FIRST_FLOW)]
    } else {
        &[("flows/front-page.flow", FIRST_REQUEST_FLOW), ("api/front-page.yaml", "method: GET\nurl: /\n")]
    };
    config += if request.endpoints.is_empty() { "" } else { "\nendpoints:\n" };
    for written in &request.endpoints {
        let malformed = || {
            Problem::usage(
                "bad-endpoint",
                format!("\"{written}\" is not an endpoint"),
                "write it like live=https://example.com@production",
            )
        };
        let (name, address) =
            written.split_once('=').filter(|(name, url)| !name.is_empty() && !url.is_empty()).ok_or_else(malformed)?;
        let (url, kind) = match address.rsplit_once('@').filter(|(_, kind)| kind.chars().all(char::is_alphabetic)) {
            Some((url, kind)) => (url, Environment::parse(kind).ok_or_else(malformed)?),
            None => (address, Environment::Test),
        };
        config += &format!("  {}:\n    baseUrl: {}\n    environment: {kind}\n", quoted(name), with_scheme(url));
    }
    let files = [(FILE_NAMES[0], config.as_str()), ("data.yaml", FIRST_DATA)];
    Ok(files.iter().chain(first_files).map(|(path, text)| ((*path).to_owned(), (*text).into())).collect())
}

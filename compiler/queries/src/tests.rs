//! What the queries promise beyond their answers: a canonical plan, and little work after an edit.

use std::sync::{Arc, Mutex};

use salsa::Database as _;
use salsa::plumbing::AsId;
use yam_formats::canonical;

use crate::db::{Database, Project};
use crate::stories::stories;
use crate::{Compiler, Strictness};

pub(crate) struct TestProject {
    folder: tempfile::TempDir,
    pub compiler: Compiler,
    executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

impl TestProject {
    /// Each file of the fixture starts with a line `//- path`.
    pub(crate) fn compiled(fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = executed.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        })));
        let compiler = Compiler::unread(Database { storage }, folder.path(), Default::default()).synced();
        assert_eq!(compiler.diagnostics(Strictness::Lint), []);
        Self { folder, compiler, executed }
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) {
        let path = self.folder.path().join(path);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(old));
        std::fs::write(path, text.replacen(old, new, 1)).unwrap();
        self.executed.lock().unwrap().clear();
        self.compiler.sync();
        self.compiler.diagnostics(Strictness::Lint);
    }

    /// The names of the stories for which the query ran again.
    fn reruns_of(&self, query: &str) -> Vec<&str> {
        let db = &self.compiler.db;
        let executed = self.executed.lock().unwrap().clone();
        let reran = |id| {
            executed
                .iter()
                .any(|key| key.key_index() == id && db.ingredient_debug_name(key.ingredient_index()) == query)
        };
        let all = Project::get(db).flows(db).iter().flat_map(|file| stories(db, *file));
        all.filter(|story| reran(story.as_id())).map(|story| story.name(db)).collect()
    }
}

const BOOKING_CALLS_SIGN_IN: &str = r#"
//- flows/auth.flow
story: Sign in
inputs: user: string
  Click the login link
  Type {user} into the user field
  Remember the page title as title

story: Sign out
  Click the logout link
//- flows/booking.flow
scenario: Book
  Run the "Sign in" story with user="mira"
  The heading should say {Sign in.title}
"#;

#[test]
fn editing_a_step_rechecks_only_its_story() {
    let mut project = TestProject::compiled(BOOKING_CALLS_SIGN_IN);
    project.replace("flows/auth.flow", "Click the login link", "Click the brand new link\n  Go back");
    for query in ["parsed", "check_story", "lint_story"] {
        assert_eq!(project.reruns_of(query), ["Sign in"], "{query}");
    }
}

#[test]
fn editing_a_signature_rechecks_its_callers() {
    let mut project = TestProject::compiled(BOOKING_CALLS_SIGN_IN);
    project.replace("flows/auth.flow", "user: string", "user: string, pin: secret");
    assert_eq!(project.reruns_of("check_story"), ["Sign in", "Book"]);
}

#[test]
fn a_new_story_or_comment_rechecks_no_other() {
    let mut project = TestProject::compiled(BOOKING_CALLS_SIGN_IN);
    project.replace("flows/auth.flow", "story: Sign in", "# Accounts\nstory: Register\n  Go back\n\nstory: Sign in");
    assert_eq!(project.reruns_of("check_story"), ["Register"]);
}

#[test]
fn the_plan_has_the_hash_that_its_format_defines() {
    let project = TestProject::compiled(
        "//- yam.config.yaml\nproject: desk\n//- flows/a.flow\nscenario: Leave\nClick the exit link",
    );
    assert_eq!(project.compiler.plan().hash(), "c50eeefaccf7ad5e9c09439bc49da95dcdc0ef7c29a453f41240f1faa8475add");
}

#[test]
fn every_kind_of_step_serializes_in_canonical_order() {
    let examples = yam_syntax::table::forms().map(|form| format!("Only if the tip is not visible, {}", form.example));
    let claims = yam_syntax::table::PREDICATES.iter().map(|clause| format!("The 7 should not {}", clause.example));
    let steps: Vec<String> = examples.chain(claims).collect();
    let mut project = TestProject::compiled("//- flows/a.flow\nscenario: All\n//- data.yaml\npin: 1\nsecrets: [pin]");
    let header =
        "scenario (idempotent, tags=a, dataProvider=p, filePath=f): All\ninputs: n: number = 1.0\nOpen \"{data.pin}\"";
    project.replace("flows/a.flow", "scenario: All", &format!("{header}\n{}", steps.join("\n")));
    let plan = project.compiler.plan();
    assert_eq!(plan.stories[0].steps.len(), steps.len() + 1);
    let mut written = Vec::new();
    let mut file = tempfile::tempfile().unwrap();
    plan.write(&mut std::io::BufWriter::new(&file)).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    std::io::Read::read_to_end(&mut file, &mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), canonical::file_text(&plan));
}

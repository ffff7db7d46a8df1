//! IndexedDB and partitioned cookies reach a session: from Playwright's files, from `run.signIn` and from a checkpoint.

use serde_json::json;

use crate::support::{Done, Project, Site, repository};

/// `?blob` adds a file, `?key` a database with a `CryptoKey`, `?large` one of 300 KB, and `?pin=` a text.
const SIGN_IN: &str = "<script type=module>
    const asked = new URLSearchParams(location.search);
    const fill = (name, upgrade) => new Promise((done) => {
      const opening = indexedDB.open(name, 3);
      opening.onupgradeneeded = () => upgrade(opening.result);
      opening.onsuccess = () => done(opening.result.close());
    });
    const user = {name: 'mina', since: new Date(86400000), salt: new Uint16Array([1, 513]), raw: new Uint8Array([7]).buffer,
      roles: new Map([['desk', new Set([2n])]]), score: -Infinity, ratio: 0.1 + 0.2, pin: asked.get('pin')};
    user.own = user;
    if (asked.has('blob')) user.photo = new File(['pixels'], 'me.png');
    await fill('auth', (database) => {
      const users = database.createObjectStore('users', {keyPath: 'name'});
      users.createIndex('bySince', ['since', 'name'], {unique: true});
      users.put(user);
      const log = database.createObjectStore('log', {autoIncrement: true});
      for (let at = 0; at < 120; at++) log.put({at});
      log.put(null, new Date(0));
    });
    const key = await crypto.subtle.generateKey({name: 'AES-GCM', length: 128}, false, ['encrypt']);
    if (asked.has('key')) await fill('keys', (database) => database.createObjectStore('all').put(key, 1));
    if (asked.has('large')) await fill('cache', (database) => database.createObjectStore('all').put('x'.repeat(3e5), 1));
    document.cookie = 'chip=1; Secure; SameSite=None; Partitioned';
    document.title = 'ready';
    </script>";

const SHOWS_USER: &str = "<script type=module>
    const result = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
    const database = await result(indexedDB.open('auth'));
    const store = (name) => database.transaction(name).objectStore(name);
    const user = await result(store('users').index('bySince').get([new Date(86400000), 'mina']));
    document.title = [database.version, user.since.getTime(), user.salt[1], user.raw.byteLength, user.roles.get('desk').has(2n),
      user.score, user.ratio, user.own === user, await result(store('log').count()), await result(store('log').get(new Date(0))) === null,
      (await cookieStore.get('chip')).partitioned, user.photo?.name, await user.photo?.text(), user.pin].filter(Boolean).join(' ');
    </script>";

const USER: &str = "3 86400000 513 1 true -Infinity 0.30000000000000004 true 121 true true";

fn project(config: &str, flow: &str) -> (Site, Project) {
    let site = Site::of_pages(&[("/in", SIGN_IN), ("/me", SHOWS_USER)]);
    let project = Project::new(&format!("//- flows/a.flow\n{flow}"));
    project.write("yam.config.yaml", format!("app: {{baseUrl: '{}'}}\n{config}", site.url));
    (site, project)
}

#[test]
fn a_state_that_playwright_saved_is_loaded_whole() {
    let (site, project) = project("", &format!("scenario: A\nGo to \"/me\"\nThe page title should be \"{USER}\""));
    let mut playwright = project.program("sh");
    playwright.args(["-c", "exec node \"$0\" \"$(command -v chromium-headless-shell)\" \"$1/in\" state.json"]);
    Done::of(playwright.arg(repository("tests/support/playwright_state.mjs")).arg(&site.url).spawn().unwrap()).exits(0);
    assert_eq!(project.json("state.json")["cookies"][0]["partitionKey"], "http://127.0.0.1");
    project.yam(&["run", "--storage-state", "state.json"]).exits(0);
}

#[test]
fn a_state_from_an_earlier_playwright_is_loaded_too() {
    let script = "const result = (request) => new Promise((done) => request.onsuccess = () => done(request.result)); \
        const it = await result((await result(indexedDB.open('old'))).transaction('all').objectStore('all').get('k')); \
        return it.own.days[0].getTime()";
    let steps =
        format!("Go to \"/\"\nRun the script \"{script}\" and remember the result as day\n{{day}} should be 86400000");
    let (site, project) = project("", &format!("scenario: A\n{steps}"));
    let days = json!({"a": [{"d": "1970-01-02T00:00:00.000Z"}], "id": 2});
    let value = json!({"o": [{"k": "days", "v": days}, {"k": "own", "v": {"ref": 1}}], "id": 1});
    let store =
        json!({"name": "all", "autoIncrement": false, "indexes": [], "records": [{"key": "k", "valueEncoded": value}]});
    let origin = json!({"origin": site.url, "indexedDB": [{"name": "old", "version": 1, "stores": [store]}]});
    project.write("state.json", json!({"cookies": [], "origins": [origin]}).to_string());
    project.yam(&["run", "--storage-state", "state.json"]).exits(0);
}

#[test]
fn a_sign_in_that_is_kept_in_indexed_db_reaches_every_flow() {
    let flow = format!("scenario: A\nGo to \"/me\"\nThe page title should be \"{USER} me.png pixels\"");
    let (_site, project) = project("run: {signIn: Sign in}", &flow);
    project.write("flows/in.flow", "story: Sign in\nGo to \"/in?blob&key&large\"\nThe page title should be \"ready\"");
    project.yam(&["run"]).exits(0);
}

/// Signs in, stops at a request that fails, and is resumed.
fn resumed(query: &str) -> (Project, Done) {
    let (site, project) = project(
        "",
        &format!(
            "story: A\ninputs: pin: secret\nGo to \"/in?{query}&pin={{pin}}\"\nThe page title should be \"ready\"
            Call the \"gate\" API\nGo to \"/me\"\nThe page title should be \"{USER} {{pin}}\""
        ),
    );
    let project = project.with_env("YAM_INPUT_PIN", "q7hush19");
    project.write("api/gate.yaml", "method: GET\nurl: /\nrequireStatus: 204");
    project.yam(&["workflow", "run", "A", "--run-id", "first"]).exits(1);
    project.write("api/gate.yaml", "method: GET\nurl: /");
    site.forget();
    let done = project.yam(&["workflow", "run", "A", "--resume", "first"]);
    assert_eq!(site.requests("GET /in"), [""; 0]);
    (project, done)
}

#[test]
fn a_checkpoint_keeps_indexed_db_without_its_secrets() {
    let (project, done) = resumed("small");
    done.exits(0);
    assert_eq!(project.files_containing("q7hush19"), [""; 0]);
}

#[test]
fn a_checkpoint_that_lacks_a_database_is_not_resumed() {
    let (project, done) = resumed("large");
    done.exits(12).says("lacks the IndexedDB database \"cache\"");
    assert!(project.read("runs/first/checkpoints/A-2.json").len() < 100_000);
}

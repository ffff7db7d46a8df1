//! Every kind of file, as other systems and programs save it.

use crate::support::Project;

type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;

const FILES: [(&str, &str); 6] = [
    ("yam.config.yaml", "project: desk\napp:\n  serve: site\nflows:\n  dir: mes flux é\n"),
    ("data.yaml", "# Värden\nanswer: no\ncode: 010\nversion: 1.10\n"),
    ("api/home.yaml", "method: GET\nurl: /\n"),
    ("steps/note.yaml", "template: Note {text:string}\nsentences:\n  - Type {text} into the Note field\n"),
    ("gäste 1.csv", "Guests\n\nName;Nights\nZoë;2\n"),
    (
        "mes flux é/a b.flow",
        "scenario (filePath=gäste 1.csv): Für alle\ninputs: name: string, nights: number\n\tCall the \"home\" API\n\
         \tNote \"{name} {nights} {data.answer} {data.code} {data.version}\"\n\tThe Note field should have the value \"Zoë 2 no 010 1.10\"\n",
    ),
];

#[test]
fn each_way_of_saving_gives_the_clean_result_or_names_the_cause() {
    let project = Project::empty();
    FILES.iter().for_each(|(path, text)| project.write(path, text));
    project.set_page("<label>Note <input></label>");
    let project = project.recorded();
    let (plan, binding) = (project.read(".yam/plan.json"), project.read("bindings/note-field.yaml"));
    let files: Vec<_> = FILES.into_iter().chain([("bindings/note-field.yaml", binding.as_str())]).collect();
    let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let ways: [Saving; 3] = [
        &|text| windows(text).into_bytes(),
        &|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        &|text| text.trim_end().replace('\n', "\r").into_bytes(),
    ];
    for saved in ways {
        files.iter().for_each(|(path, text)| project.write(path, saved(text)));
        project.yam(&["run"]).exits(0);
        assert_eq!(project.read(".yam/plan.json"), plan);
    }
    for (path, text) in files {
        project.write(path, format!("{text}# café").chars().map(|character| character as u8).collect::<Vec<_>>());
        let done = project.yam(&["run"]).says(path).says("save it as UTF-8");
        assert_ne!(done.code, 0);
        project.write(path, text);
    }
}

#[test]
fn yaml_from_a_chat_is_told_what_came_with_it() {
    let project = Project::new("//- flows/a.flow\nstory: A\n  Go to \"/\"");
    for (data, cause) in [
        ("name:\u{a0}Ada\nrole: admin\n", "no-break space"),
        ("user:\n\u{a0}\u{a0}name: Ada\n", "no-break space"),
        ("user:\n  name:\u{a0}Ada\n", "no-break space"),
        ("names:\n  -\u{a0}Ada\n", "no-break space"),
        ("```yaml\nname: Ada\n```\n", "code fence"),
    ] {
        project.write("data.yaml", data);
        project.yam(&["lint"]).exits(2).says(cause);
    }
    project.write("data.yaml", "price: Total:\u{a0}5\u{a0}€\nnote: |\n  \u{a0}kept\n  ```\n");
    project.yam(&["lint"]).exits(0);
}

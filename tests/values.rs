//! Generated values, dates, one-time codes, numbers as pages write them, and arithmetic.

use crate::support::Project;

#[test]
fn a_generated_value_is_new_in_each_run_and_row() {
    let project = Project::new(
        "//- rows.csv\nn\n1\n2\n//- flows/a.flow\nscenario (filePath=rows.csv): A\ninputs: n: number\n\
         Generate a unique name as name\nGenerate a unique email as email\nGenerate a unique number as number\n\
         Generate a unique UUID as id\nGenerate a unique name starting with \"qa-\" as own\n\
         Remember \"{name} {email} {number} {id} {own}\" as all\n\
         {all} should match \"^yam[a-z0-9]{10} \\w+@example.com [1-9]\\d{8} [0-9a-f-]{36} qa-\\w{10}$\"",
    );
    project.write("yam.config.yaml", "adapter: http");
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..2 {
        project.succeeds(&["run"]);
        seen.extend(project.results().iter().filter_map(|result| Some(result.get("captured")?.to_string())));
    }
    assert_eq!(seen.len(), 2 * 2 * 6);
    let audit = project.json_lines(&format!("{}/audit.jsonl", project.last_run()));
    assert!(audit.iter().any(|line| line["stepId"] == "A#1" && line["action"] == "compute"));
}

#[test]
fn arithmetic_is_exact_and_refuses_what_is_no_number() {
    let project = Project::new("//- yam.config.yaml\nadapter: http");
    project.passes(
        "Calculate 0.1 + 0.2 as a\n{a} should be \"0.3\"\nCalculate 1 + {a} * 10 - 9 / 2 as b\n{b} should be -0.50\n\
         Calculate 10 / 4 rounded to 2 decimals as c\nRemember \"${c}\" as price\n{price} should be \"$2.50\"",
    );
    project.fails("Remember 0 as none\nCalculate 1 / {none} as a", "nothing can be divided");
    project.fails("Remember \"$5\" as price\nCalculate {price} + 1 as a", "Remember the number in");
    project.fails("Calculate 79228162514264337593543950335 * 2 as a", "more than 28 digits");
    project.does_not_compile("Calculate \"five\" + 1 as a", "this is not a number");
    project.does_not_compile("Remember today in the format \"dd.mm.yyyy\" as day", "the month is `MM`");
}

#[test]
fn a_number_is_read_by_the_language_of_its_page() {
    let html = "<p lang=en>Total <b id=total>$1,200</b><p lang=de>Summe <b id=summe>1.200,50 €</b>\
        <p>Weight <b id=weight>1,200</b>";
    let project = Project::on_page(html, "");
    project.passes(
        "Remember the number in the total as a\nRemember the number in the summe as b\n\
         Calculate {b} - {a} as c\n{c} should be 0.5",
    );
    project.fails("Remember the number in the weight as a", "does not name its language");
}

#[test]
fn a_one_time_code_signs_in_and_is_in_no_file() {
    // The page works the code out for itself, from the bytes of the seed.
    let html = "<label>Code <input></label><output></output><script type=module>
        const key = await crypto.subtle.importKey('raw', new TextEncoder().encode('12345678901234567890'), {name: 'HMAC', hash: 'SHA-1'}, false, ['sign']);
        const code = async (step) => {
          const counter = new DataView(new ArrayBuffer(8)); counter.setUint32(4, step);
          const mac = new DataView(await crypto.subtle.sign('HMAC', key, counter));
          return String((mac.getUint32(mac.getUint8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, 0);
        };
        oninput = async ({target}) => {
          const step = Math.floor(Date.now() / 30000), good = [await code(step), await code(step - 1)];
          if (good.includes(target.value)) document.querySelector('output').append('Welcome');
        };</script>";
    let seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    let project = Project::on_page(html, "").with_env("YAM_INPUT_KEY", seed);
    project.passes(
        "inputs: key: string\nRemember the one-time code for {key} as code\nType {code} into the Code field\n\
         The page should contain \"Welcome\"\nRemember the text of the Code field as the secret shown\n\
         Generate a unique number as the secret pin",
    );
    let captured: Vec<_> = project.results().iter().filter_map(|result| result.get("captured").cloned()).collect();
    assert!(captured.len() == 3 && captured.iter().all(|values| values.to_string().contains("«redacted»")));
    assert_eq!(project.files_containing(seed), [""; 0]);
    project.fails("Remember the one-time code for \"not base32!\" as code", "not base32");
}

//! Data rows: a story runs once for each, with the columns as its inputs.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use yam_formats::plan::value::text_of;
use yam_formats::plan::{Story, Type, phrase};
use yam_formats::{Code, Lines, Problem, disk, near, number, yaml};

use crate::project::Project;
use crate::values::{Values, convert};

/// The name without case or separators, so that `cardNumber`, `CARD_NUMBER` and `Card number` are equal.
pub(crate) fn squeezed(name: &str) -> String {
    phrase::slug(name).replace('-', "")
}

/// How far down a sheet its header is looked for, in rows that are not empty.
const HEADER_WITHIN: usize = 20;

#[derive(Clone)]
pub(crate) struct Row {
    /// The row's number as a spreadsheet or a list counts it, from 1.
    pub number: usize,
    pub values: Values,
}

/// A row as written: its number, and each column's name with its cell.
type Written = (usize, Vec<(String, Value)>);

/// The story's rows, or `None` if it names no source.
pub(crate) fn load(project: &Project, story: &Story, given: &Values) -> Result<Option<Vec<Row>>, Problem> {
    let path = story.meta.file_path.as_deref();
    let provider = story.meta.data_provider.as_deref();
    let (source, written) = match (path, provider) {
        (None, None) => return Ok(None),
        (Some(path), _) => (path.to_owned(), read_file(&project.root.join(path.replace('\\', "/")), provider, story)),
        (None, Some(list)) => {
            let found = project.data.get(list).ok_or("there is no such list; name a file with `filePath=`".to_owned());
            (format!("data.{list}"), found.and_then(|found| listed(found, None)))
        }
    };
    let rows = written.and_then(|rows| {
        if rows.is_empty() {
            Err("it has no rows, so nothing would be tested".to_owned())
        } else {
            rows.into_iter().map(|row| as_inputs(row, story, given)).collect()
        }
    });
    rows.map(Some).map_err(|why| {
        let inputs = near::listed(story.signature.inputs.keys(), "and");
        let next = if inputs.is_empty() {
            format!("declare the columns as `inputs:` of \"{}\"", story.name)
        } else {
            format!("its columns are the inputs of \"{}\": {inputs}", story.name)
        };
        Problem::usage("bad-rows", format!("cannot take rows from {source}: {why}"), next)
    })
}

fn read_file(path: &Path, key: Option<&str>, story: &Story) -> Result<Vec<Written>, String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if matches!(extension.as_str(), "xlsx" | "xls" | "ods" | "numbers") {
        return Err("it is a workbook; save the sheet as CSV".to_owned());
    }
    let text = disk::read_text(path).map_err(|error| error.to_string())?;
    match extension.as_str() {
        "json" => listed(&number::parse_json(&text).map_err(|error| error.to_string())?, key),
        "yaml" | "yml" => {
            let located = |error: Box<yam_formats::Diagnostic>| {
                format!("line {}: {}", yam_formats::Located::new(&error, &Lines::new(&text)).line, error.message)
            };
            listed(&yaml::parse(&text, Code::Data).map_err(located)?.as_written(), key)
        }
        _ => sheet(&text, story),
    }
}

fn listed(root: &Value, key: Option<&str>) -> Result<Vec<Written>, String> {
    let only = root.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    let list = key.and_then(|key| root.get(key)).or(only).unwrap_or(root);
    let row = |(item, number): (&Value, usize)| match item.as_object() {
        Some(cells) => Ok((number, cells.clone().into_iter().collect())),
        None => Err(format!("row {number} is not a set of names with values")),
    };
    let list = list.as_array().ok_or("it is not a list of rows; name the key that holds one with `dataProvider=`")?;
    list.iter().zip(1..).filter(|(item, _)| !item.is_null()).map(row).collect()
}

/// The rows that are not empty, each with the line that it starts on.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let numbered = |record: csv::StringRecord| {
        // A record's position is from before the empty lines above it.
        let (line, byte) = record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        (
            line + text[byte..].bytes().take_while(|byte| *byte == b'\n').count(),
            record.iter().map(str::to_owned).collect::<Vec<_>>(),
        )
    };
    reader.into_records().flatten().map(numbered).filter(|(_, cells)| cells.iter().any(|cell| !cell.trim().is_empty()))
}

/// Reads a sheet. The header row and the separator are whichever name the most of the story's inputs.
fn sheet(text: &str, story: &Story) -> Result<Vec<Written>, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let input = |cell: &str| story.signature.inputs.iter().find(|(name, _)| squeezed(name) == squeezed(cell));
    let headers = b",;\t|"
        .iter()
        .flat_map(|&separator| records(&text, separator).take(HEADER_WITHIN).map(move |row| (separator, row)));
    let (_, separator, (line, header)) = headers
        .map(|(separator, row)| (row.1.iter().filter(|cell| input(cell).is_some()).count(), separator, row))
        .filter(|(named, ..)| *named > 0)
        .min_by_key(|(named, _, (_, cells))| std::cmp::Reverse((*named, cells.len())))
        .ok_or("no row is a header that names an input")?;
    if text.matches('"').count() % 2 == 1
        && records(&text, separator).last().is_some_and(|(_, cells)| cells.iter().any(|cell| cell.contains('\n')))
    {
        return Err("a quote is never closed".to_owned());
    }
    let is_sum = |cell: &String| matches!(squeezed(cell).as_str(), "total" | "totals" | "grandtotal" | "sum");
    let starts_a_sum =
        |(_, cells): &(usize, Vec<String>)| cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_sum);
    if let Some((number, _)) = records(&text, separator).last().filter(|last| last.0 > line).filter(starts_a_sum) {
        return Err(format!(
            "row {number} looks like the sheet's totals; delete it, or move it up if it is meant to run"
        ));
    }
    let row = |(number, mut cells): (usize, Vec<String>)| {
        if cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "row {number} has more cells than the header; put quotes around a value with `{}` in it",
                char::from(separator)
            ));
        }
        cells.resize(header.len(), String::new());
        let cell = |(column, cell): (&String, String)| {
            let text = match input(column).map(|(_, parameter)| parameter.kind) {
                Some(Type::Secret) => cell,
                Some(Type::Number) => with_decimal_point(cell.trim(), separator)
                    .ok_or(format!("row {number}: {cell} could be a decimal or thousands"))?,
                _ => cell.trim().to_owned(),
            };
            Ok((column.clone(), text.into()))
        };
        Ok((number, header.iter().zip(cells).map(cell).collect::<Result<_, String>>()?))
    };
    records(&text, separator).filter(|(number, _)| *number > line).map(row).collect()
}

/// Turns `1,5` into `1.5`, for a sheet whose cells are parted by semicolons. Gives `None` if the sign could as well
/// group thousands. A cell that is no number stays as written, for the message that quotes it.
fn with_decimal_point(cell: &str, separator: u8) -> Option<String> {
    let with_point = cell.replace(',', ".");
    if number::read(&with_point).is_none() {
        return Some(cell.to_owned());
    }
    let foreign = if separator == b';' { '.' } else { ',' };
    let could_group = cell.split_once(foreign).is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3);
    if could_group { None } else { Some(with_point) }
}

fn as_inputs((number, cells): Written, story: &Story, given: &Values) -> Result<Row, String> {
    let mut values = BTreeMap::new();
    let inputs = &story.signature.inputs;
    for (name, parameter) in inputs.iter() {
        let mut own = cells.iter().filter(|(column, _)| squeezed(column) == squeezed(name)).map(|(_, cell)| cell);
        let is_text = matches!(parameter.kind, Type::String | Type::Secret);
        let others = cells
            .iter()
            .map(|(column, _)| column.as_str())
            .filter(|column| !inputs.keys().any(|input| squeezed(input) == squeezed(column)));
        match (own.next(), own.next()) {
            (_, Some(_)) => return Err(format!("two columns are named `{name}`")),
            (Some(cell), _) if is_text || !text_of(cell).is_empty() => {
                let converted = convert(cell, parameter.kind).or_else(|expected| match parameter.kind {
                    Type::Json => Ok(cell.clone()),
                    _ => Err(format!("row {number}: `{name}` must be {expected}, but is {cell}")),
                });
                values.insert(name.to_owned(), converted?);
            }
            (None, _) if let Some(near) = near::nearest(name, others) => {
                return Err(format!("the column `{near}` should probably be `{name}`"));
            }
            _ if parameter.default.is_none() && !given.contains_key(name) => {
                return Err(format!("row {number} has no `{name}`"));
            }
            _ => {}
        }
    }
    Ok(Row { number, values })
}

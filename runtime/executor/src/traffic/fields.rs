//! Finds a value in a request: by a JSON path, or by the name of a key, a form field or a query parameter.

use std::convert::Infallible;

use futures_util::stream;
use serde_json::Value;
use yam_driver::{PageRequest, header};
use yam_formats::config::request::JsonPath;
use yam_formats::number;

/// Every value that the request has under that name, or `None` if its body cannot be read.
pub(crate) async fn values_of_field(request: &PageRequest, name: &str) -> Option<Vec<Value>> {
    let named = |pairs: url::form_urlencoded::Parse| -> Vec<Value> {
        pairs.filter(|(other, _)| other == name).map(|(_, value)| value.into()).collect()
    };
    let mut values = named(request.url.query_pairs());
    let Some(body) = &request.body else { return (!values.is_empty()).then_some(values) };
    let kind = header(&request.headers, "content-type").unwrap_or_default();
    if let Ok(boundary) = multer::parse_boundary(kind) {
        values.extend(in_parts(body.clone(), boundary, name).await?);
    } else if let Ok(json) = number::parse_json(&String::from_utf8_lossy(body)) {
        let path = if name.starts_with('$') { name.to_owned() } else { format!("$.{name}") };
        values.extend(json.get(name).cloned().or_else(|| JsonPath::parse(&path).ok()?.pick(&json)));
    } else {
        values.extend(named(url::form_urlencoded::parse(body)));
    }
    Some(values)
}

/// The value of a file's part is the file's name.
async fn in_parts(body: Vec<u8>, boundary: String, name: &str) -> Option<Vec<Value>> {
    let mut parts = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let mut values = Vec::new();
    while let Some(part) = parts.next_field().await.ok()? {
        match part.file_name() {
            _ if part.name() != Some(name) => {}
            Some(file) => values.push(file.into()),
            None => values.push(String::from_utf8_lossy(&part.bytes().await.ok()?).into()),
        }
    }
    Some(values)
}

//! Checks of a file's text and name.

use yam_formats::plan::step::{FilePart, TextTest};
use yam_formats::plan::value::ValueRef;

use super::verdict::CheckVerdict;
use crate::Failed;
use crate::step::session::Session;
use crate::values::data_failure;
use crate::values::file_texts::texts_of;

impl Session {
    pub(super) async fn judge_file(
        &self,
        written: Option<&ValueRef>,
        part: FilePart,
        test: &TextTest,
    ) -> Result<(String, CheckVerdict), Failed> {
        let path = match written {
            Some(written) => {
                self.values().text(written).and_then(|path| self.permit_upload(written, &path).map(|()| path))?
            }
            None => self.last_download.clone().ok_or_else(|| {
                data_failure("no download has been saved")
                    .next("put this check right after the click that downloads the file")
            })?,
        };
        let file = self.shared.project.root.join(&path);
        if !file.is_file() {
            return Err(data_failure(format!("there is no file {}", self.values().quoted(&path))));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let verdict = match part {
            FilePart::Name => {
                return Ok(("the file".to_owned(), self.values().compare(test, &[name], "is named").await?));
            }
            FilePart::Text => match texts_of(&file).await {
                Ok(texts) => self.values().compare(test, &texts, "says").await?,
                Err(why) => CheckVerdict::cannot_be_judged(format!("has no text that can be read: {why}")),
            },
        };
        Ok((name, verdict))
    }
}

//! Checks of the page as a whole: its text, title, address and status.

use yam_formats::plan::step::{PagePart, TextRelation, TextTest};

use super::verdict::CheckVerdict;
use crate::attempt::Retry;
use crate::step::session::Session;
use crate::values::interpolate::absolute;

impl Session {
    pub(super) async fn judge_page(
        &mut self,
        part: PagePart,
        test: &TextTest,
    ) -> Result<(String, CheckVerdict), Retry> {
        let unknown = |name: &str, why: &str| Ok((name.to_owned(), CheckVerdict::cannot_be_judged(why)));
        let (name, verb, texts) = match part {
            PagePart::Text => ("the page", "says", self.screen()?.page_text().await?),
            PagePart::Title => ("the title", "is", vec![self.screen()?.page().await?.title]),
            PagePart::Status => match self.page_status().await? {
                Some(status) => ("the page's status", "is", vec![status.to_string()]),
                None => return unknown("the page", "has no status, since no server has sent it"),
            },
            PagePart::ExitCode => match self.screen()?.page().await?.exit_code {
                Some(code) => ("the exit code", "is", vec![code.to_string()]),
                None => return unknown("the program", "has not ended"),
            },
            PagePart::Url => {
                let url = self.screen()?.page().await?.url;
                ("the URL", "is", self.spellings_of(url, test.relation))
            }
        };
        Ok((name.to_owned(), self.values().compare(test, &texts, verb).await?))
    }

    async fn page_status(&mut self) -> Result<Option<u16>, Retry> {
        match self.surface()?.documents() {
            Some(documents) => Ok(documents.status().await?),
            None => Ok(None),
        }
    }

    /// The address as the browser has it and as a person would write it: decoded, or from the base URL's root.
    fn spellings_of(&self, url: String, relation: TextRelation) -> Vec<String> {
        let mut encoded = vec![url.clone()];
        if relation == TextRelation::Equals {
            let root = absolute("/", self.shared.project.config.app.base_url.as_deref()).unwrap_or_default();
            let local = url.strip_prefix(root.trim_end_matches('/')).filter(|path| path.starts_with('/'));
            let bare_origin = url.strip_suffix('/').filter(|bare| bare.matches('/').count() == 2);
            encoded.extend([local, bare_origin].into_iter().flatten().map(str::to_owned));
        }
        let decode = |url: &String| percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned();
        encoded.iter().cloned().chain(encoded.iter().map(decode)).collect()
    }
}

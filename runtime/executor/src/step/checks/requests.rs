//! Checks of what the page has sent, and of the errors that it has had.

use serde_json::Value;
use yam_driver::PageRequest;
use yam_formats::config::PageErrorKind;
use yam_formats::plan::step::SentRequests;
use yam_formats::plan::value::text_of;
use yam_formats::{counted, number};

use super::verdict::CheckVerdict;
use crate::Failed;
use crate::attempt::{Memo, Retry};
use crate::secrets::credentials;
use crate::step::session::Session;
use crate::traffic::values_of_field;

fn is_equal(sent: &Value, wanted: &str) -> bool {
    let text = text_of(sent);
    text == wanted || (sent.is_number() && number::compare(&text, wanted).is_some_and(|order| order.is_eq()))
}

impl Session {
    pub(super) async fn judge_sent(&mut self, sent: &SentRequests) -> Result<CheckVerdict, Retry> {
        let filter = self.request_filter(&sent.requests)?;
        let seats = || self.other_seats.iter().chain([&self.seat]);
        let requests: Vec<_> = seats().flat_map(|seat| seat.traffic.state().log.sent(&filter)).collect();
        let mut fitting = 0;
        let mut is_sure = seats().all(|seat| seat.traffic.state().log.is_complete());
        let mut last_difference = None;
        for request in &requests {
            let verdict = self.judge_fields(request, sent).await?;
            is_sure &= !verdict.is_in_doubt();
            if verdict.holds() {
                fitting += 1;
            } else {
                last_difference = Some(verdict.seen);
            }
        }
        let times = sent.times.as_ref().map(|times| self.values().count(times)).transpose()?;
        let has_sent = format!("has sent {} to {}", counted(requests.len(), "such request"), sent.requests.pattern);
        let seen = match last_difference {
            _ if requests.is_empty() => {
                let calls = self.seat.traffic.state().log.latest_calls();
                format!("has sent no such request to {}; its latest are: {calls}", sent.requests.pattern)
            }
            Some(difference) if fitting == 0 => format!("{has_sent}, and the last {difference}"),
            Some(_) => format!("{has_sent}, {fitting} of them with those values"),
            None => has_sent,
        };
        Ok(match times {
            None if fitting > 0 => CheckVerdict::new(true, seen),
            _ if !is_sure => CheckVerdict::cannot_be_judged(format!("{seen}, but not all could be kept and read")),
            _ => CheckVerdict::new(times == Some(fitting), seen),
        })
    }

    async fn judge_fields(&self, request: &PageRequest, sent: &SentRequests) -> Result<CheckVerdict, Failed> {
        let values = self.values();
        for (name, wanted) in &sent.fields {
            let name = values.text(name)?;
            let wanted = values.text(wanted)?;
            let Some(found) = values_of_field(request, &name).await else {
                return Ok(CheckVerdict::cannot_be_judged("has a body that cannot be read"));
            };
            let key = name.rsplit(['.', '[']).next().unwrap_or_default();
            found.iter().flat_map(|value| credentials::under(key, value)).for_each(|it| self.shared.secrets.add(&it));
            if !found.iter().any(|value| is_equal(value, &wanted)) {
                let seen = match found.first() {
                    Some(value) => format!("has \"{name}\" being {}", values.quoted(&text_of(value))),
                    None => format!("has no \"{name}\""),
                };
                return Ok(CheckVerdict::new(false, seen));
            }
        }
        Ok(CheckVerdict::new(true, ""))
    }

    pub(super) fn judge_console(&mut self, memo: &Memo) -> Result<CheckVerdict, Retry> {
        if self.surface()?.monitor().is_none() {
            return Ok(CheckVerdict::cannot_be_judged("has no console"));
        }
        self.hear_incidents(memo)?;
        Ok(match self.page_errors.iter().find(|error| error.kind != PageErrorKind::Server) {
            Some(error) => CheckVerdict::new(false, format!("has had an error: {}", error.message)),
            None => CheckVerdict::new(true, "has had no error"),
        })
    }
}

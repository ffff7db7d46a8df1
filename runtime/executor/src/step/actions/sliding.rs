//! Moves a slider or a rating to a number with the arrow keys, one press for each step that it is seen to take.

use yam_driver::{Act, Acted, Probe, Ref};

use crate::attempt::{Memo, Retry};
use crate::resolve::Sought;
use crate::step::session::Session;
use crate::values::data_failure;

#[derive(Default)]
pub(super) struct Slide {
    /// The slider's value before the last press.
    left: Option<f64>,
}

impl Slide {
    pub(super) async fn towards(
        &mut self,
        wanted: &str,
        slider: Ref,
        sought: &Sought<'_>,
        session: &mut Session,
        memo: &mut Memo,
    ) -> Result<Acted, Retry> {
        let phrase = &sought.target.phrase;
        let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
        let goal = number(wanted).ok_or_else(|| data_failure(format!("{phrase} takes only a number")))?;
        let reading =
            session.read(slider, &Probe { attribute: Some("aria-valuenow".to_owned()), ..Probe::default() }).await?;
        let now = reading.attribute.or(reading.value).as_deref().and_then(number);
        let now = now.ok_or_else(|| Retry::not_yet(format!("{phrase} does not say where it stands")))?;
        match self.left {
            _ if now == goal => return Ok(Acted::Done),
            Some(before) if before == now => {
                return Err(Retry::not_yet(format!("{phrase} stays at {now}{}", range_of(slider, session).await?)));
            }
            Some(before) if (now - before) * (goal - now) < 0.0 => {
                return Err(data_failure(format!("{phrase} went from {before} to {now}, and not to {goal}")).into());
            }
            _ => {}
        }
        // Unlike left and right, these mean more and less in every writing direction.
        let key = if now < goal { "ArrowUp" } else { "ArrowDown" };
        session.send(sought.step, memo, &Act::Press(Some(slider), key.to_owned())).await?;
        self.left = Some(now);
        Err(Retry::Onward)
    }
}

/// The slider's range as the end of a message, or nothing if it does not give one.
async fn range_of(slider: Ref, session: &mut Session) -> Result<String, Retry> {
    for names in [["aria-valuemin", "aria-valuemax"], ["min", "max"]] {
        let mut ends = Vec::new();
        for name in names {
            let probe = Probe { attribute: Some(name.to_owned()), ..Probe::default() };
            ends.extend(session.read(slider, &probe).await?.attribute);
        }
        if let [least, most] = &ends[..] {
            return Ok(format!("; it goes from {least} to {most}"));
        }
    }
    Ok(String::new())
}

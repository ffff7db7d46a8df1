//! Keeps a step from taking an element of a view that the last action is about to replace. After `Click the Bob
//! button`, the Delete button on the page is Ann's until Bob's record has been fetched.

use std::time::Duration;

use yam_driver::{Located, Unfinished};
use yam_matching::ground::Use;

use super::finder::Finder;
use super::sought::Sought;
use crate::attempt::quiet::PAUSE_BETWEEN_LOOKS;
use crate::attempt::{Memo, Retry, Wait};

/// How long a step waits for a view that may be leaving. It may also be staying.
const TIME_TO_CHANGE_VIEW: Duration = Duration::from_secs(3);

impl Finder<'_> {
    /// Asks for another attempt if what was located may belong to the old view.
    pub(super) async fn wait_out_old_view(
        &mut self,
        sought: &Sought<'_>,
        located: &Located,
        memo: &mut Memo,
        wait: Wait,
    ) -> Result<(), Retry> {
        let limit = TIME_TO_CHANGE_VIEW.min(sought.step.limit() / 2);
        // Only once, since a page may rewrite its address all the time.
        if located.may_be_leaving && !memo.has_awaited_view {
            memo.has_awaited_view = true;
            self.wait_for_quiet(limit).await?;
            return Err(Retry::Afresh);
        }
        if !sought.purpose.is_input() || memo.is_delivered || memo.has_awaited_view {
            return Ok(());
        }
        let must_wait = match located.unfinished {
            None => false,
            // Fields are filled one after another while each is still being validated.
            Some(Unfinished::Typing) => sought.purpose != Use::Type,
            Some(Unfinished::Other) => true,
        };
        if must_wait && wait.has_lasted(TIME_TO_CHANGE_VIEW) {
            memo.note("went on while the action before it had not ended".to_owned());
        } else if must_wait {
            memo.is_awaiting_last_action = true;
            tokio::time::sleep(PAUSE_BETWEEN_LOOKS).await;
            return Err(Retry::Onward);
        } else if memo.is_awaiting_last_action {
            // The last answer has come, but may not have been drawn yet.
            memo.is_awaiting_last_action = false;
            self.surface.activity().await?;
            return Err(Retry::Onward);
        }
        Ok(())
    }
}

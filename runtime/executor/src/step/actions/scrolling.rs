//! Scrolling. `Scroll to` also finds what a long list draws only on the way, or an endless one has yet to fetch.

use serde_json::Value;
use tokio::time::Instant;
use yam_driver::{Act, Acted};
use yam_formats::plan::step::{Step, Target};

use crate::Failed;
use crate::attempt::Memo;
use crate::attempt::quiet::Awaited;
use crate::attempt::{Retry, Wait};
use crate::resolve::{Lookup, Sought};
use crate::step::purpose_of;
use crate::step::retry::Attempt;
use crate::step::session::Session;

#[derive(PartialEq)]
enum Search {
    NotBegun,
    UnderWay,
    Over,
}

struct ScrollTo<'a> {
    sought: Sought<'a>,
    search: Search,
    deadline: Instant,
}

impl Attempt for ScrollTo<'_> {
    type Output = Acted;

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Acted, Retry> {
        match session.look_for(&self.sought, memo, wait).await? {
            Lookup::Missing(_) if self.search != Search::Over && !wait.is_last => {
                self.search_on(session).await?;
                Err(Retry::Onward)
            }
            lookup => session.send(self.sought.step, memo, &Act::ScrollIntoView(lookup.into_element()?.handle)).await,
        }
    }
}

impl ScrollTo<'_> {
    async fn search_on(&mut self, session: &mut Session) -> Result<(), Retry> {
        if self.search == Search::NotBegun {
            // The element, or its list, may only be on its way.
            session.wait_for_quiet(Awaited::Everything, self.deadline.duration_since(Instant::now()) / 2).await?;
            if let Some(lists) = session.surface()?.lists() {
                lists.start_sweep(false, None).await?;
            }
            self.search = Search::UnderWay;
        } else if !session.scroll_on(self.deadline).await? {
            self.search = Search::Over;
        }
        Ok(())
    }
}

impl Session {
    pub(super) async fn scroll_to(&mut self, step: &Step, target: &Target, memo: &mut Memo) -> Result<(), Failed> {
        let limit = step.limit();
        let sought = self.seek(step, target, purpose_of(step), false)?;
        let job = ScrollTo { sought, search: Search::NotBegun, deadline: Instant::now() + limit };
        self.retry(step, memo, limit, job).await.map(drop)
    }

    /// Waits after a scroll, which may have begun to load the next page of a list that the next scroll needs.
    pub(super) async fn await_what_it_set_off(&mut self, step: &Step, memo: &mut Memo) -> Result<Value, Failed> {
        self.pause_for_quiet(Awaited::Everything, step.limit(), memo).await?;
        Ok(Value::Null)
    }
}

//! A visible browser for a person to drive.

use url::Url;
use yam_executor::{Project, Secrets, Session};
use yam_formats::{Exit, Problem};

use crate::running::testbed::{Testbed, capabilities_of};

pub(super) struct ByHand {
    pub session: Session,
    /// The address to start at. It has not been loaded yet.
    pub start: String,
    testbed: Testbed,
}

pub(super) fn cannot_open(why: String) -> Problem {
    Problem::new(Exit::FAILED, "cannot-open", why, "check that the application is running")
}

impl ByHand {
    /// `url` may be relative to the base URL, which is the start without one.
    pub(super) async fn open(mut project: Project, url: Option<&str>) -> Result<Self, Problem> {
        if !capabilities_of(&project.config).is_browser {
            let message = "only a browser can be driven by hand";
            return Err(Problem::usage("cannot-pick", message, "write the flow, then run `yam record --all`"));
        }
        let testbed = Testbed::start(&mut project).await?;
        let base = project.config.app.base_url.clone();
        let start = match url {
            Some(url) => {
                let base = base.and_then(|base| Url::parse(&base).ok());
                Url::options().base_url(base.as_ref()).parse(url).ok().map(String::from)
            }
            None => base,
        };
        let nowhere =
            || Problem::usage("bad-url", "there is no address to start at", "set `app.baseUrl`, or pass --base-url");
        let start = start.ok_or_else(nowhere)?;
        let patience = project.config.record.decision_deadline_ms;
        let downloads = project.root.join(".yam/record");
        let secrets = Secrets::default();
        secrets.add_project(&project);
        let opened = Session::open(project, &*testbed.adapter, &crate::environment(), secrets, &downloads).await;
        let mut session = opened.map_err(|failure| cannot_open(failure.message))?;
        session.set_patience(patience.duration());
        Ok(Self { session, start, testbed })
    }

    pub(super) async fn close(mut self) {
        self.session.close().await;
        self.testbed.adapter.stop().await;
    }
}

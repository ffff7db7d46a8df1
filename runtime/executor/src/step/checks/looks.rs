//! `should look like`: compares the view or an element with a picture in `baselines/`.

use std::path::PathBuf;
use std::sync::Arc;

use yam_driver::Fault;
use yam_formats::config::Browser;
use yam_formats::disk::{self, Keep};
use yam_formats::plan::step::{Step, Target, baseline_file};
use yam_formats::plan::value::ValueRef;
use yam_formats::run::{Failure, FailureClass};
use yam_formats::{Problem, counted};
use yam_matching::ground::Use;

use crate::Failed;
use crate::attempt::{Memo, Retry, Wait};
use crate::blocking::off_thread;
use crate::log::journal::file_stem;
use crate::resolve::Sought;
use crate::step::retry::Attempt;
use crate::step::session::Session;
use crate::values::data_failure;
use crate::values::pictures::{self, Comparison};

const FOLDER: &str = "baselines";

fn unwritten(problem: Problem) -> Failed {
    Failure::new(FailureClass::Infrastructure, problem.message).next(problem.next)
}

struct Look<'a> {
    subject: &'a str,
    sought: Option<Sought<'a>>,
    ignored: Vec<Sought<'a>>,
    path: PathBuf,
    /// `None` if the file is missing.
    baseline: Option<Arc<[u8]>>,
    /// A picture that differs becomes the baseline.
    may_write: bool,
    /// What the last attempt saw. A baseline is written only once two attempts agree.
    last_picture: Option<Arc<[u8]>>,
}

impl Attempt for Look<'_> {
    type Output = ();

    async fn attempt(&mut self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<(), Retry> {
        let picture = self.take_picture(session, memo, wait).await?;
        let comparison = match &self.baseline {
            Some(baseline) => Some(self.compare(baseline, &picture).await?),
            None => None,
        };
        match comparison {
            Some(Comparison::Same) => Ok(()),
            Some(comparison) if !self.may_write => {
                Err(Retry::Again(self.mismatch(comparison, &picture, session, wait)?))
            }
            _ => self.write_if_at_rest(picture, session, memo).await,
        }
    }
}

impl Look<'_> {
    async fn take_picture(&self, session: &mut Session, memo: &mut Memo, wait: Wait) -> Result<Arc<[u8]>, Retry> {
        let mut ignored = Vec::new();
        for sought in &self.ignored {
            ignored.push(session.find(sought, memo, wait).await?.handle);
        }
        let element = match &self.sought {
            Some(sought) => Some(session.find(sought, memo, wait).await?.handle),
            None => None,
        };
        let secrets = session.shared.secrets.spelled_out();
        let no_browser = || Fault::Unsupported("only what a browser shows can be compared with a picture".to_owned());
        match session.surface()?.documents().ok_or_else(no_browser)?.still_picture(element, &ignored, &secrets).await {
            Err(Fault::NotYet(why)) => Err(Retry::not_yet(format!("{} is {why}", self.subject))),
            picture => Ok(picture?.bytes.into()),
        }
    }

    async fn compare(&self, baseline: &Arc<[u8]>, picture: &Arc<[u8]>) -> Result<Comparison, Failed> {
        let baseline = baseline.clone();
        let picture = picture.clone();
        let ignores_parts = !self.ignored.is_empty();
        let compared = off_thread(move || pictures::compare(&baseline, &picture, ignores_parts)).await;
        compared.map_err(|why| {
            data_failure(format!("{} is not a PNG: {why}", self.path.display())).next("delete it, and record again")
        })
    }

    async fn write_if_at_rest(&mut self, picture: Arc<[u8]>, session: &Session, memo: &mut Memo) -> Result<(), Retry> {
        let is_at_rest = match self.last_picture.replace(picture.clone()) {
            Some(last) => matches!(self.compare(&last, &picture).await?, Comparison::Same),
            None => return Err(Retry::Onward),
        };
        if !is_at_rest {
            let failure = Failure::new(
                FailureClass::Assertion,
                format!("{} keeps changing, so it has no one picture", self.subject),
            );
            return Err(Retry::Again(failure.next("leave out what moves, with `ignoring` and its element")));
        }
        disk::replace(&self.path, &picture, Keep::Shared).map_err(unwritten)?;
        memo.note(format!("wrote {}; look at it before you commit it", session.shared.shown_path(&self.path)));
        Ok(())
    }

    /// The failure, which only after the last attempt is worth its pictures.
    fn mismatch(
        &self,
        comparison: Comparison,
        picture: &[u8],
        session: &Session,
        wait: Wait,
    ) -> Result<Failed, Failed> {
        let shown = session.shared.shown_path(&self.path);
        let (message, marked) = match comparison {
            Comparison::Differs { pixels, marked } => {
                (format!("differs from {shown} in {}", counted(pixels, "pixel")), Some(marked))
            }
            Comparison::OtherSize([(width, height), (own_width, own_height)]) => {
                (format!("is {own_width} by {own_height} pixels, and {shown} is {width} by {height}"), None)
            }
            Comparison::Same => (format!("looks like {shown}"), None),
        };
        let mut failure = Failure::new(FailureClass::Assertion, format!("{} {message}", self.subject))
            .next("if the change is meant, run again with --update-baselines");
        if !wait.is_last {
            return Ok(failure);
        }
        let difference = marked.as_ref().map(pictures::encoded);
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        for (about, png) in
            [("baseline", self.baseline.as_deref()), ("seen", Some(picture)), ("difference", difference.as_deref())]
        {
            let Some(png) = png else { continue };
            let path = session
                .shared
                .journal
                .attach("screenshots", &format!("{name}-{about}"), "png", png)
                .map_err(unwritten)?;
            failure = failure.picture(about, session.shared.shown_path(&path));
        }
        Ok(failure)
    }
}

impl Session {
    pub(super) async fn expect_looks(
        &mut self,
        step: &Step,
        baseline: &ValueRef,
        ignoring: &[Target],
        memo: &mut Memo,
    ) -> Result<(), Failed> {
        let path = self.baseline_path(baseline)?;
        let baseline: Option<Arc<[u8]>> = std::fs::read(&path).ok().map(Arc::from);
        let hooks = &self.shared.hooks;
        let may_write = if baseline.is_some() { hooks.updates_baselines } else { hooks.writes_missing_baselines };
        if baseline.is_none() && !may_write {
            let missing =
                Failure::new(FailureClass::Assertion, format!("there is no {}", self.shared.shown_path(&path)));
            return Err(missing.next("write it with `yam record --all`"));
        }
        if may_write {
            self.require_quiet(step.limit(), memo).await?;
        }
        let seek = |target| self.seek(step, target, Use::Look, false);
        let look = Look {
            subject: step.target().map_or("the page", |target| &target.phrase),
            sought: step.target().map(seek).transpose()?,
            // What is ignored is what changes, so its text must be no part of its binding.
            ignored: ignoring
                .iter()
                .map(|target| self.seek(step, target, Use::Read, false))
                .collect::<Result<_, _>>()?,
            path,
            baseline,
            may_write,
            last_picture: None,
        };
        self.retry(step, memo, self.expect_limit(step), look).await
    }

    fn baseline_path(&self, written: &ValueRef) -> Result<PathBuf, Failed> {
        let name = self.shared.secrets.text(&self.values().text(written)?);
        let file =
            baseline_file(&name).map_err(|why| data_failure(format!("\"{name}\" cannot name a baseline: {why}")))?;
        let mut path = self.shared.project.root.join(FOLDER);
        path.extend(self.profile.as_deref().map(file_stem));
        // Each browser draws text and controls in its own way.
        path.extend(self.browser.filter(|browser| *browser != Browser::Chromium).map(Browser::as_str));
        Ok(path.join(file))
    }
}

//! One call: who makes it, and what may end it early.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::answer::{Answer, Code, Refusal};
use crate::caller::Caller;

/// How long a call that was told to stop has to get to the end of its step.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

pub(crate) struct Call {
    pub caller: Caller,
    /// Cancelled by the caller, by its deadline, or when it has gone.
    pub stop: CancellationToken,
    /// Cancelled when the session is closed.
    pub closing: CancellationToken,
}

impl Call {
    /// Runs the job to its end, so that no action is left half done. Only a job that is stuck is given up.
    pub(super) async fn finish<T>(&self, job: impl Future<Output = Answer<T>>) -> Answer<T> {
        self.until_given_up(job, TIME_TO_STOP).await
    }

    pub(crate) async fn unless_stopped<T>(&self, job: impl Future<Output = Answer<T>>) -> Answer<T> {
        self.until_given_up(job, Duration::ZERO).await
    }

    async fn until_given_up<T>(&self, job: impl Future<Output = Answer<T>>, grace: Duration) -> Answer<T> {
        let given_up = async {
            self.stop.cancelled().await;
            tokio::time::sleep(grace).await;
        };
        tokio::select! {
            biased;
            () = self.closing.cancelled() => Err(Refusal::failed(Code::SessionClosed, "the session was closed during the call")),
            answer = Box::pin(job) => answer,
            () = given_up => Err(Refusal::failed(Code::Timeout, "the call ran out of time or was cancelled, and may have happened")),
        }
    }
}

//! The thread that owns the [`World`]. Between messages it catches up with the disk and publishes diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};

use crate::world::World;

type Job = Box<dyn FnOnce(&mut World) + Send>;

#[derive(Clone)]
pub(crate) struct Worker(Sender<Job>);

impl Worker {
    pub(crate) fn start(world: impl FnOnce(Self) -> World + Send + 'static) -> Self {
        let (sender, jobs) = channel();
        let own = Self(sender.clone());
        std::thread::spawn(move || work(world(own), &jobs));
        Self(sender)
    }

    /// Handlers finish in any order, so each calls this or [`ask`](Self::ask) before it first waits.
    pub(crate) fn tell(&self, job: impl FnOnce(&mut World) + Send + 'static) {
        let _ = self.0.send(Box::new(job));
    }

    /// A question that is cancelled while it waits its turn is dropped.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(|world| {
            if !reply.is_closed() {
                let _ = reply.send(question(world));
            }
        });
        answer.await.map_err(|_| Error::internal_error())
    }
}

fn work(mut world: World, jobs: &Receiver<Job>) {
    loop {
        let next = match world.time_to_spare() {
            Some(time) => jobs.recv_timeout(time),
            None => jobs.recv().map_err(RecvTimeoutError::from),
        };
        let job: Job = match next {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => Box::new(World::catch_up),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        // A panic is printed to the editor's log and fails one request.
        let _ = catch_unwind(AssertUnwindSafe(|| job(&mut world)));
    }
}

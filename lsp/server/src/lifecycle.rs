//! Ends the session as the protocol says. tower-lsp alone waits for the end of input after `exit`, and refuses a
//! `shutdown` whose parameters are `null`.

use std::task::{Context, Poll};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower_lsp::jsonrpc::Request;
use tower_service::Service;
use yam_formats::Exit;

pub(crate) struct Lifecycle<S> {
    inner: S,
    was_shut_down: bool,
    exit: UnboundedSender<Exit>,
}

impl<S> Lifecycle<S> {
    pub(crate) fn around(inner: S) -> (Self, UnboundedReceiver<Exit>) {
        let (exit, exited) = unbounded_channel();
        (Self { inner, was_shut_down: false, exit }, exited)
    }
}

impl<S: Service<Request>> Service<Request> for Lifecycle<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request) -> S::Future {
        match (request.method(), request.id().cloned()) {
            ("exit", _) => drop(self.exit.send(if self.was_shut_down { Exit::SUCCESS } else { Exit::FAILED })),
            ("shutdown", Some(id)) => {
                self.was_shut_down = true;
                request = Request::build("shutdown").id(id).finish();
            }
            _ => {}
        }
        self.inner.call(request)
    }
}
